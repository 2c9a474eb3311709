"""Which columns of a table hold a note's text and its id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from disco_ner.core import DiscoError, some_of
from disco_ner.io.tables import Row

_TEXT = ("text", "note text", "note", "notes", "report text", "report", "body", "content", "narrative")
_ID = ("id", "note id", "row id", "doc id", "document id", "report id")
_HEADER_WORD = re.compile(r"(?<![a-z])(id|mrn|date|accession|text)(?![a-z])", re.IGNORECASE)
_SHORT_NAME = re.compile(r"(?=.{1,50}$)(?=.*[^\W\d])\S+( \S+){0,3}(?<!\.)")
_PLAIN_NAME = re.compile(r"[^\W\d]{1,40}( [^\W\d]{1,20})?")


@dataclass(frozen=True)
class Columns:
    """The names that the user gave for the columns of text and ids, if any.

    `relation` is the name of the relation that joins fragments in Label Studio.
    """

    text: str | None = None
    id: str | None = None
    relation: str | None = None

    def head(self, row: Row) -> bool:
        """Whether this row is surely the header."""
        if self.text:
            return bool(row.columns(self.text))
        return bool(row.columns(*_TEXT) and (row.columns(self.id) if self.id else row.columns(*_ID)))

    def may_head(self, row: Row) -> bool:
        """Whether this row could be the header. "Report" may also be data, and "Report:" is a title."""
        return not self.text and any(not row.cells[at].rstrip().endswith(":") for at in row.columns(*_TEXT))

    def find(self, header: Row) -> tuple[int, int | None]:
        text = _column(header, self.text, _TEXT, "--text-column")
        if text is None:
            raise DiscoError(
                f"{header.place}: cannot tell which column holds the text. {_choose(header, '--text-column')}"
            )
        return text, _column(header, self.id, _ID, "--id-column")


def _column(header: Row, given: str | None, usual: Sequence[str], flag: str) -> int | None:
    """Find the column that the user named, or else one with a usual name. The first usual name wins."""
    if given:
        found = [at for at, cell in enumerate(header.cells) if cell.strip() == given] or header.columns(given)
        if not found:
            raise DiscoError(f"{header.place}: there is no column {given!r}. {_choose(header, flag)}")
    else:
        found = header.columns(usual[0]) or header.columns(*usual)
    if len(found) > 1:
        names = [header.cells[at].strip() for at in found]
        remedy = f"Choose with {flag}" if len(set(names)) > 1 else "Rename all but one"
        raise DiscoError(f"{header.place}: several columns would fit: {', '.join(names)}. {remedy}.")
    return found[0] if found else None


def _choose(header: Row, flag: str) -> str:
    names = [cell.strip() for cell in header.cells if cell.strip()]
    # A table with no header has a note in its place, which no message may quote.
    shape = _SHORT_NAME if any(map(_HEADER_WORD.search, names)) else _PLAIN_NAME
    if not all(map(shape.fullmatch, names)):
        return f"This row does not look like a header. Add one, or if it is one, name the column with {flag}."
    return f"Name it with {flag}: {some_of(names, 50)}."
