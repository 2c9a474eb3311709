"""Writing documents in the format that a path asks for."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from tqdm import tqdm

from disco_ner.core import DiscoError, Document, each_document
from disco_ner.formats.catalogue import FORMATS, WRITERS, imported
from disco_ner.formats.reading import Corpus
from disco_ner.io.atomic import is_vacant, locked, output_stream, staged, tidy
from disco_ner.io.notices import Notices

_BY_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}


def write(
    documents: Iterable[Document] | Document,
    path: str | Path,
    format: str | None = None,
    *,
    on_error: Callable[[DiscoError], object] | None = None,
) -> None:
    """Write documents as they come. Nothing appears at `path` until the last one is written.

    Unless a format is given, `.jsonl` means JSONL, no extension means a brat folder, and `-` means
    JSONL on standard output. A file is replaced; a folder must be new or empty. With `on_error`, a document
    that the format cannot hold is left out, and its error is passed to that function.
    """
    if isinstance(documents, Corpus):
        documents.guard_against(path)
    target, to_stdout = Path(path), str(path) == "-"
    # The bar shows only on a terminal that is not the output, and only once a run proves long.
    hidden = (to_stdout and sys.stdout.isatty()) or None
    documents = tqdm(each_document(documents), unit=" notes", delay=2, smoothing=0, disable=hidden)
    format = format or ("jsonl" if to_stdout else _BY_SUFFIX.get(target.suffix.lower()))
    if format is None or format not in WRITERS:
        problem = f"There is no output format {format!r}" if format else f"{path}: unknown extension"
        raise DiscoError(f"{problem}. Choose one with --to: {', '.join(WRITERS)}.")
    folder, writer = FORMATS[format].folder, partial(imported(WRITERS[format]), **FORMATS[format].options)
    if not folder and format != "jsonl" and _BY_SUFFIX.get(target.suffix.lower()) == "jsonl":
        raise DiscoError(f"{path} would hold {format}, and be taken for JSONL. Give it another extension.")
    notices = Notices(on_error)
    if not folder:
        with output_stream(None if to_stdout else target) as stream:
            writer(documents, stream, notices)
    elif to_stdout:
        raise DiscoError(f"{format} is a folder of files. Name a new folder with -o.")
    else:
        with locked(target):
            tidy(target)
            if not is_vacant(target):
                raise DiscoError(
                    f"{target} is already there. Name a new or empty folder, so that nothing is lost."
                )
            with staged(target) as draft:
                draft.mkdir()
                writer(documents, draft, notices)
    notices.report(f"{format} cannot hold everything (JSONL can). Not written as they were")
