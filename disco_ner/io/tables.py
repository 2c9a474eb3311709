"""The rows of a CSV or TSV file, and which of a table's rows is the header."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from disco_ner.core import DiscoError, limits
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

DELIMITERS = ",\t;|"
_IF_UNQUOTED = " If the marks are part of the notes, pass --from unquoted-tsv."
_TITLE_ROWS = 20  # the header is looked for among this many


@dataclass(frozen=True)
class Row:
    place: str
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def width(self) -> int:
        """As far as its last filled cell."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell.strip()), default=0)

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def columns(self, *names: str) -> list[int]:
        """Where this header has these names, in their order. Case and punctuation do not count."""
        own = [plain(cell) for cell in self.cells]
        return [at for name in map(plain, names) for at, cell in enumerate(own) if cell == name]

    def column(self, *names: str) -> int | None:
        return next(iter(self.columns(*names)), None)


Rows = Callable[[], Iterator[Row]]
"""A function that reads a table's rows from the start each time that it is called, less the empty ones."""


def plain(name: str) -> str:
    """A column's name without case or punctuation, for comparing names."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def under_header(
    readings: Iterable[Rows],
    is_header: Callable[[Row], bool],
    notices: Notices,
    may_be_header: Callable[[Row], bool] = lambda row: False,
) -> tuple[Row, Iterator[Row]] | None:
    """Find a table's header, and give it with the rows below it, or None if there is no header.

    `readings` are the ways to read the table, such as one for each delimiter. The surest and widest header
    wins. A row that only `may_be_header` is passed over below one as wide, where it is more likely data.
    """
    found = []
    for rows in readings:
        widest = 0
        for at, row in enumerate(_opening(rows)):
            if is_header(row) or (may_be_header(row) and widest < max(2, row.width)):
                found.append((row, at, rows))
            widest = max(widest, row.width)
    if not found:
        return None
    header, at, rows = max(found, key=lambda one: (is_header(one[0]), one[0].width, -one[1]))
    notices.add("rows above the header, skipped", header.place, at)
    return header, islice(rows(), at + 1, None)


def delimited(source: Source, notices: Notices) -> dict[str, Rows]:
    """The file as read with each delimiter, the likeliest first."""
    order = sorted(DELIMITERS, key=lambda delimiter: (delimiter == "\t") != (source.suffix != ".csv"))
    return {delimiter: partial(_rows, source, delimiter, notices) for delimiter in order}


def unquoted(source: Source, notices: Notices) -> Iterator[Row]:
    """Tab-separated rows in which a quotation mark is only a character."""
    rows = (Row(place, line.split("\t")) for place, line in source.lines(notices))
    return (row for row in rows if row.filled)


def _rows(source: Source, delimiter: str, notices: Notices) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CHARACTERS))
    taken: list[str] = []  # the lines of the current row

    def lines() -> Iterator[str]:
        for line in source.stream(notices):
            taken.append(line)
            yield line

    reader, tabs = csv.reader(lines(), delimiter=delimiter, strict=True), delimiter == "\t"
    while True:
        place = f"{source}:{reader.line_num + 1}"
        taken.clear()
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error:
            if not (tabs and len(taken) == 1 and "\t" in taken[0]):
                raise _Unclosed(
                    f"{place}: a quotation mark opens a cell and does not close it, or the cell passes the "
                    f"limit of {limits.CHARACTERS:,} characters. Close it, and double any inside."
                    + _IF_UNQUOTED
                    * tabs
                ) from None
            cells = taken[0].rstrip("\r\n").split("\t")  # databases write tabs, and quote nothing
        if tabs and len(taken) > 1 and all(line.count("\t") == len(cells) - 1 > 0 for line in taken):
            raise _Unclosed(
                f"{place}: quotation marks join {len(taken):,} lines that each look like a row. If they are "
                f"one row, save the table as CSV.{_IF_UNQUOTED}"
            )
        if (row := Row(place, cells)).filled:
            yield row


class _Unclosed(DiscoError):
    """A quotation mark that does not close, which may only mean that the wrong delimiter is being tried."""


def _opening(rows: Rows) -> Iterator[Row]:
    try:
        yield from islice(rows(), _TITLE_ROWS)
    except _Unclosed:
        return


def no_wider(header: Row, rows: Iterable[Row], notices: Notices) -> Iterator[Row]:
    """Refuse a row with more cells than the header: an unquoted delimiter has cut one of its cells in two."""
    for row in rows:
        with notices.one_document(row.place):
            if any(cell.strip() for cell in row.cells[len(header.cells) :]):
                raise DiscoError(
                    f"{row.place}: this row has {len(row.cells)} cells, and the header {len(header.cells)}. "
                    "Name every column, and put quotation marks round any cell that holds the delimiter."
                )
            yield row


def unbroken(header: Row, rows: Iterable[Row], needed: int, notices: Notices) -> Iterator[Row]:
    """Refuse a row that an unquoted line break has cut in two.

    The signs are a row too short to have the `needed` column, or two rows whose cells add up to one.
    """
    earlier = 0
    for row in rows:
        size, short = len(row.cells), len(row.cells) < header.width
        with notices.one_document(row.place):
            if short and (size <= needed or earlier + size - 1 == len(header.cells)):
                raise DiscoError(
                    f"{row.place}: this row has too few cells, and may be the end of the one above. Put "
                    "quotation marks round any cell that holds a line break, and give each row all its cells."
                )
            notices.add("rows with fewer cells than the header", row.place, short)
            yield row
        earlier = size
