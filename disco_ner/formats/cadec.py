"""CADEC's release: brat, with the texts in text/ and their annotations in original/."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from disco_ner.core.document import Document
from disco_ner.formats import brat
from disco_ner.formats.notices import Notices
from disco_ner.formats.sources import Source

_FOLDERS = {("text", ".txt"), ("original", ".ann")}


def is_release(sources: Sequence[Source]) -> bool:
    found = {_place(source) for source in sources}
    return found >= _FOLDERS and ("original", ".txt") not in found


def uses(source: Source) -> bool:
    return _place(source) in _FOLDERS


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    return brat.read([replace(s, path=PurePosixPath(s.path.name)) for s in sources], notices)


def _place(source: Source) -> tuple[str, str]:
    return source.path.parent.name, source.suffix
