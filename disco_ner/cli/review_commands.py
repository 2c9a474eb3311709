"""The command that serves the page for correcting notes."""

import sys
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from disco_ner.cli import options
from disco_ner.cli.documents import check_output, read_all
from disco_ner.cli.loading import load_linker, load_recognizer
from disco_ner.core import DiscoError, counted, import_extra, log
from disco_ner.io.atomic import locked


def review(
    reading: options.Reading,
    notes: Annotated[list[str], Argument(help=options.CORPUS_HELP, show_default=False)],
    output: Annotated[Path, Option("--output", "-o", help="The JSONL file of the notes that you accept.")],
    model: options.Models = None,
    terminology: options.Terminologies = None,
    under: options.Under = None,
    add_labels: Annotated[
        str, Option(metavar="A,B", help="Labels to offer besides the model's and the notes'.")
    ] = "",
    port: Annotated[int | None, Option(min=0, max=65535, help="Else the last review's, or any.")] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    device: options.Device = "auto",
) -> None:
    """Correct the model's entities in a browser, to check it and to make training data."""
    for module in ("starlette", "uvicorn"):
        import_extra(module, "review", "review")
    from disco_ner.review import server
    from disco_ner.review.session import Session
    from disco_ner.review.store import Store

    if output.suffix.lower() != ".jsonl" or output.is_dir():
        raise DiscoError(f"{output}: a review writes JSONL. Name a file that ends in .jsonl.")
    check_output(output, [*notes, *(terminology or ()), *(model or ())])
    if not (documents := list(read_all(notes, reading, output))):
        raise DiscoError("There are no notes to review. Check the input.")
    with locked(output), closing(Store(output)) as store:
        linker = load_linker(terminology, None, device, reading.encoding, under=under)
        labels = [label.strip() for label in add_labels.split(",") if label.strip()]
        session = Session(documents, store, load_recognizer(model, device), linker, labels)
        with server.listening(port, int(store.fact("port") or 0)) as listener:
            address = (
                f"http://127.0.0.1:{store.remember('port', str(listener.getsockname()[1]))}/{store.token}/"
            )
            log.info("Open this address. Every edit is saved as you go, and Ctrl-C stops.")
            print(address, flush=True)
            if browser and sys.stdout.isatty():
                webbrowser.open(address)
            with suppress(KeyboardInterrupt):
                server.serve(session, store.token, listener)
        log.info("%s holds %s.", output, counted(len(store.accepted), "accepted note"))
