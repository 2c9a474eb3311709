"""Large terminologies are indexed once, and kept in the user's cache folder."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from zlib import crc32

from platformdirs import user_cache_path

from disco_ner.core import DiscoError, log
from disco_ner.io.atomic import locked
from disco_ner.linking import ready, shipped
from disco_ner.linking.loading import Origin, files_of, load_terminology
from disco_ner.linking.search import Search
from disco_ner.storage.linker_folder import is_linker, load_linker, save_linker

_WORTH_KEEPING, _KEPT = 5000, 6  # names, and indexes


def cached_search(
    origins: Sequence[Origin], mapping: str | Path | None, encoding: str | None, under: Sequence[str]
) -> Search:
    """An index of the terminology. One that holds the mentions of someone's notes is never cached."""
    home = Path(os.environ.get("DISCO_NER_CACHE") or user_cache_path("disco-ner")) / "indexes"
    key = _key([*origins, *([mapping] if mapping else [])], [len(origins), encoding, under])
    if key and is_linker(home / key):
        with suppress(DiscoError, OSError):  # a damaged one is built again
            if isinstance(index := load_linker(home / key, "cpu")[0], Search):
                with suppress(OSError):
                    (home / key).touch()  # those in use are the last to go
                return index
    terminology, folds = load_terminology(origins, mapping, encoding, under)
    index = Search.of(terminology, folds)
    if key and len(index.names.texts) >= _WORTH_KEEPING and not terminology.mentions:
        try:
            home.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(DiscoError), locked(home / key):  # another run may be storing the same
                shutil.rmtree(home / key, ignore_errors=True)
                save_linker(index, {}, home / key)
            for old in sorted(home.glob("[!.]*"), key=lambda folder: folder.stat().st_mtime)[:-_KEPT]:
                shutil.rmtree(old)
        except OSError:
            log.warning("The index could not be kept in %s. DISCO_NER_CACHE names another folder.", home)
    return index


def _key(origins: Sequence[object], choices: object) -> str | None:
    """A digest of the files, the choices, and our own code and tables. Only regular files have one."""
    parts = [choices, *map(ready.ready_name, origins)]
    for origin in origins:
        path = ready.located(origin) if isinstance(origin, str | os.PathLike) else None
        if not path or not (path.is_file() or path.is_dir()):
            return None
        for source in files_of(path):
            with source.reading() as stream:
                parts += source.path.name, *map(crc32, iter(partial(stream.read, 1 << 22), b""))
    ours = sorted([*shipped.DATA.parent.rglob("*.py"), *shipped.DATA.iterdir()])
    return sha256(ascii([parts, [crc32(file.read_bytes()) for file in ours]]).encode()).hexdigest()[:24]
