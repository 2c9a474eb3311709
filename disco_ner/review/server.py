"""The web server. The page holds patients' text, so it answers only this machine, and only with the token."""

import json
import re
import socket
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from secrets import compare_digest
from typing import Any

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route

from disco_ner.core import DiscoError
from disco_ner.display.picture import STYLE
from disco_ner.review.note import Edit
from disco_ner.review.session import Session, StaleError

_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")  # any port, as through an SSH tunnel
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listening(wanted: int | None, earlier: int | None) -> socket.socket:
    """A socket on the `wanted` port; else on the `earlier` one, so that an open tab goes on; else on any."""
    for port in [earlier or 0, 0] if wanted is None else [wanted]:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
    raise DiscoError(f"Port {wanted} is taken. Choose another, or leave out --port.")


def serve(session: Session, token: str, listener: socket.socket) -> None:
    """Until Ctrl-C. Requests are not logged, since an address holds the token and a search holds text."""
    configuration = uvicorn.Config(
        application(session, token), log_level="critical", access_log=False, lifespan="off"
    )
    uvicorn.Server(configuration).run([listener])


def application(session: Session, token: str) -> Starlette:
    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        host, given = request.headers.get("host", ""), f"{request.scope['path']}/".split("/")[1]
        local = (
            _LOOPBACK.fullmatch(host) and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        )
        if local and compare_digest(given.encode(errors="replace"), token.encode()):
            response = await answer(request)
        else:
            response = PlainTextResponse("Open the whole address that disco-ner review printed.", 403)
        response.headers.update(_HEADERS)
        return response

    async def file(request: Request) -> Response:
        files = {path.name: path for path in _PAGE.iterdir()}
        if (name := request.path_params.get("name", "index.html")) not in files:
            return PlainTextResponse("There is no such file.", 404)
        content = files[name].read_text(encoding="utf-8")
        return Response(STYLE * name.endswith(".css") + content, media_type=_TYPES[files[name].suffix])

    routes = [
        Route("/", file),
        Route("/api/overview", _api(lambda *_: session.overview())),
        Route("/api/score", _api(lambda *_: session.score())),
        Route("/api/doubts", _api(lambda *_: session.doubts())),
        Route(
            "/api/concepts",
            _api(lambda _, body: session.concepts(body.decode(errors="replace"))),
            methods=["POST"],
        ),
        Route("/api/notes/{number:int}", _api(lambda number, _: session.view(number))),
        Route(
            "/api/notes/{number:int}",
            _api(lambda n, body: session.edit(n, Edit.model_validate_json(body))),
            methods=["POST"],
        ),
        Route("/{name}", file),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
    )


def _api(work: Callable[[int, bytes], Any]) -> Callable[[Request], Awaitable[Response]]:
    """The work runs on the server's one thread, so requests never overlap."""

    async def endpoint(request: Request) -> Response:
        body, status = await request.body(), 200
        try:
            result = work(request.path_params.get("number", 0), body)
        except DiscoError as error:
            result, status = {"error": str(error)}, 409 if isinstance(error, StaleError) else 400
        except (ValidationError, IndexError):
            result, status = {"error": "There is no such note or edit."}, 400
        except (OSError, sqlite3.Error):
            result, status = {"error": "That could not be saved. Is the disk full?"}, 507
        return Response(json.dumps(result, default=str), status, media_type="application/json")

    return endpoint
