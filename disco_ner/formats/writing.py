"""Writing documents in the format that a path asks for."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from disco_ner.core.atomic import staged, tidy
from disco_ner.core.document import Document, each_document
from disco_ner.core.errors import DiscoError
from disco_ner.formats import bioc_writing, brat, cadec, conll, html, jsonl, parquet, share, sheets
from disco_ner.formats.notices import Notices
from disco_ner.formats.reading import Corpus

_FOLDER_WRITERS: Mapping[str, Callable[[Iterable[Document], Path, Notices], None]] = {
    "brat": brat.write,
    "share": share.write,
    "share-single": partial(share.write, single=True),
    "cadec": cadec.SNOMED.write,
    "cadec-meddra": cadec.MEDDRA.write,
}
_FILE_WRITERS: Mapping[str, Callable[[Iterable[Document], IO[bytes], Notices], None]] = {
    "jsonl": lambda documents, stream, notices: jsonl.write(documents, stream),
    "csv": partial(sheets.write, delimiter=","),
    "tsv": partial(sheets.write, delimiter="\t"),
    "parquet": parquet.write,
    "html": html.write,
    "bioc": bioc_writing.write_xml,
    "bioc-json": bioc_writing.write_json,
    **{scheme: partial(conll.write, scheme=scheme) for scheme in conll.SCHEMES},
}
WRITERS = (*_FILE_WRITERS, *_FOLDER_WRITERS)
_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    "": "brat",
    ".brat": "brat",
    ".pipe": "share",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".html": "html",
    ".htm": "html",
    ".xml": "bioc",
    ".bioc": "bioc",
    ".conll": "bio",
    ".bio": "bio",
}


def write(documents: Iterable[Document] | Document, path: str | Path, format: str | None = None) -> None:
    """Write documents as they come. Nothing appears at `path` until the last one is written.

    Unless a format is given, `.jsonl` means JSONL, no extension means a brat folder, and `-` means
    JSONL on standard output. A file is replaced; a folder must be new or empty.
    """
    if isinstance(documents, Corpus):
        documents.guard_against(path)
    documents = each_document(documents)
    target, to_stdout = Path(path), str(path) == "-"
    format = format or ("jsonl" if to_stdout else _BY_SUFFIX.get(target.suffix.lower()))
    if format not in WRITERS:
        problem = f"There is no output format {format!r}" if format else f"{path}: unknown extension"
        raise DiscoError(f"{problem}. Choose one with --to: {', '.join(WRITERS)}.")
    if format in _FILE_WRITERS and format != "jsonl" and _BY_SUFFIX.get(target.suffix.lower()) == "jsonl":
        raise DiscoError(f"{path} would hold {format}, and be taken for JSONL. Give it another extension.")
    notices = Notices()
    if format in _FILE_WRITERS:
        with output_stream(None if to_stdout else target) as stream:
            _FILE_WRITERS[format](documents, stream, notices)
    elif to_stdout:
        raise DiscoError(f"{format} is a folder of files. Name a new folder with -o.")
    else:
        tidy(target)
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise DiscoError(
                f"{target} is already there. Name a new or empty folder, so that nothing is lost."
            )
        with staged(target) as draft:
            draft.mkdir()
            _FOLDER_WRITERS[format](documents, draft, notices)
    notices.report(f"{format} cannot hold everything (JSONL can). Not written as they were")


@contextmanager
def output_stream(target: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears once it is whole, or else standard output."""
    if target is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif target.is_dir():
        raise DiscoError(f"{target} is a folder. Name a file, such as {target / 'out.jsonl'}.")
    elif is_stream(target):
        with target.open("wb") as stream:
            yield stream
    else:
        with staged(target) as draft, draft.open("wb") as stream:
            yield stream


def is_stream(target: Path) -> bool:
    """Whether this is a device or a named pipe, which must not be replaced."""
    return target.exists() and not target.is_file() and not target.is_dir()
