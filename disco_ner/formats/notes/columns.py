"""Which columns of a table hold a note's text and its id."""

from collections.abc import Sequence
from dataclasses import dataclass

from disco_ner.core import DiscoError, some_of
from disco_ner.io.tables import Row

_TEXT = ("text", "note text", "note", "notes", "report text", "report", "body", "content", "narrative")
_ID = ("id", "note id", "row id", "doc id", "document id", "report id")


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

    def find(self, header: Row, *, of_schema: bool = False) -> tuple[int, int | None]:
        """Messages list the names only if they are `of_schema`: a table's first row may be a note."""
        text = _column(header, self.text, _TEXT, "--text-column", of_schema)
        if text is None:
            raise DiscoError(
                f"{header.place}: cannot tell which column holds the text. "
                + _choose(header, "--text-column", of_schema)
            )
        return text, _column(header, self.id, _ID, "--id-column", of_schema)


def _column(header: Row, given: str | None, usual: Sequence[str], flag: str, of_schema: bool) -> int | None:
    """Find the column that the user named, or else one with a usual name. The first usual name wins."""
    if given:
        found = [at for at, cell in enumerate(header.cells) if cell.strip() == given] or header.columns(given)
        if not found:
            raise DiscoError(
                f"{header.place}: there is no column {given!r}. {_choose(header, flag, of_schema)}"
            )
    else:
        found = header.columns(usual[0]) or header.columns(*usual)
    if len(found) > 1:
        names = [header.cells[at].strip() for at in found]
        remedy = f"Choose with {flag}" if len(set(names)) > 1 else "Rename all but one"
        raise DiscoError(f"{header.place}: several columns would fit: {', '.join(names)}. {remedy}.")
    return found[0] if found else None


def _choose(header: Row, flag: str, of_schema: bool) -> str:
    if of_schema:
        return f"Name it with {flag}: {some_of(header.cells, 50)}."
    return f"If this row is the header, name one of its columns with {flag}. If it is not, add one."
