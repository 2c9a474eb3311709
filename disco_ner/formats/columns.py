"""Which columns of a table hold a note's text and its id."""

from collections.abc import Sequence
from dataclasses import dataclass

from disco_ner.core.errors import DiscoError, some_of
from disco_ner.formats.tables import Row, plain

_TEXT = ("text", "note text", "note", "notes", "report text", "report", "body", "content", "narrative")
_ID = ("id", "note id", "row id", "doc id", "document id", "report id")


@dataclass(frozen=True)
class Columns:
    """What the user named, if anything. `relation` is the one that joins fragments in Label Studio."""

    text: str | None = None
    id: str | None = None
    relation: str | None = None

    def head(self, row: Row) -> bool:
        """Whether this row names the text's column."""
        return bool(row.columns(self.text) if self.text else row.columns(*_TEXT))

    def find(self, header: Row) -> tuple[int, int | None]:
        text = _column(header, self.text, _TEXT, "--text-column")
        if text is None:
            raise DiscoError(
                f"{header.place}: cannot tell which column holds the text. {_choose(header, '--text-column')}"
            )
        return text, _column(header, self.id, _ID, "--id-column")


def _column(header: Row, given: str | None, usual: Sequence[str], flag: str) -> int | None:
    """The plainest of the usual names beats the others."""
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
    if any(len(name.split()) > 3 or len(plain(name)) > 40 or name.endswith(".") for name in names):
        return "This row does not look like a header. Add one that calls the notes' column text."
    return f"Name it with {flag}: {some_of(names, 50)}."
