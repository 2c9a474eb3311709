"""The rows of a CSV or TSV file, and which of a table's rows is the header."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise, takewhile

from disco_ner.core import DiscoError, limits
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

DELIMITERS = ",\t;|"
_IF_UNQUOTED = " If the marks are part of the notes, pass --from unquoted-tsv."
_UNCLOSED = (
    "a quotation mark is not closed, or is not doubled within its cell, or the cell passes the limit of "
    f"{limits.CHARACTERS:,} characters. Close it, and double any inside."
)
_JOINED = "quotation marks join {:,} lines that each look like a row. Close each, and double any inside."
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_TITLE_ROWS = 20  # the header is looked for among this many


@dataclass(frozen=True)
class Row:
    """A row that could not be parsed has no cells, and a `problem` that is raised when it is used."""

    place: str
    cells: Sequence[str]
    problem: str = ""

    def check(self) -> None:
        if self.problem:
            raise DiscoError(f"{self.place}: {self.problem}")

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def width(self) -> int:
        """As far as its last filled cell."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell.strip()), default=0)

    def cell(self, column: int | None) -> str:
        self.check()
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
    """After a stray quotation mark, reading goes on with the next line."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CHARACTERS))
    stream, tabs = source.stream(notices), delimiter == "\t"
    taken: list[str] = []  # the lines of the current row
    again: deque[str] = deque()  # those that a stray mark swallowed

    def next_line() -> str:
        taken.append(again.popleft() if again else next(stream, ""))
        return taken[-1]

    reader, number = csv.reader(iter(next_line, ""), delimiter=delimiter, strict=True), 1
    while True:
        taken.clear()
        try:
            if (cells := next(reader, None)) is None:
                return
            problem = _JOINED.format(len(taken)) if _are_rows(taken, cells, delimiter) else ""
        except csv.Error:
            cells = taken[0].rstrip("\r\n").split("\t")  # databases write tabs, and quote nothing
            problem = "" if tabs and len(taken) == 1 and len(cells) > 1 else _UNCLOSED
        if problem:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = csv.reader(iter(next_line, ""), delimiter=delimiter, strict=True)
            yield Row(f"{source}:{number}", (), problem + _IF_UNQUOTED * tabs)
        elif (row := Row(f"{source}:{number}", cells)).filled:
            yield row
        number += len(taken)


def _are_rows(lines: Sequence[str], cells: Sequence[str], delimiter: str) -> bool:
    """Whether two stray marks have made one row of several. With commas, only rising ids show it."""
    if len(lines) < 2 or len(cells) < 2:
        return False
    if delimiter == "\t":
        return all(line.count("\t") == len(cells) - 1 for line in lines)
    starts = [re.match(rf"([A-Za-z_-]*)(\d{{1,18}}){re.escape(delimiter)}(?![\s\d])", line) for line in lines]
    ids = [(match[1], int(match[2])) for match in starts if match]
    return len(ids) == len(lines) and all(a[0] == b[0] and a[1] < b[1] for a, b in pairwise(ids))


def _opening(rows: Rows) -> Iterator[Row]:
    """A problem here may only mean that the wrong delimiter is being tried."""
    return takewhile(lambda row: not row.problem, islice(rows(), _TITLE_ROWS))


def no_wider(header: Row, rows: Iterable[Row], notices: Notices) -> Iterator[Row]:
    """Refuse a row with more cells than the header: an unquoted delimiter has cut one of its cells in two."""
    for row in rows:
        with notices.one_document(row.place):
            row.check()
            if any(cell.strip() for cell in row.cells[len(header.cells) :]):
                raise DiscoError(
                    f"{row.place}: this row has {len(row.cells)} cells, and the header {len(header.cells)}. "
                    "Name every column, and put quotation marks round any cell that holds the delimiter."
                )
            yield row


def unbroken(header: Row, rows: Iterable[Row], text: int, id: int | None, notices: Notices) -> Iterator[Row]:
    """Refuse both halves of a row that an unquoted line break has cut in two.

    So each row is held back until the next is seen. The signs are a row too short to have the text or the id,
    two rows whose cells add up to one, or words where the row above has an id.
    """
    held, last_id, after_a_fault, unfinished = None, "", False, False
    for row in rows:
        size, short = len(row.cells), len(row.cells) < header.width
        own = "" if row.problem else row.cell(id).strip().lstrip("\ufeff")
        wordy = (
            id is not None and own != header.cell(id).strip() and _is_prose(row, id, last_id, after_a_fault)
        )
        adds_up = (
            short and held is not None and len(held.cells) + size - 1 == len(header.cells) > len(held.cells)
        )
        is_end = unfinished or wordy or adds_up or 0 < size <= text
        unfinished = id is not None and text < size <= id
        if held and not is_end:
            yield held
        after_a_fault = bool(row.problem or is_end or unfinished)
        if row.problem:
            notices.refuse(f"{row.place}: {row.problem}")
        elif after_a_fault:
            sign = (
                f"column {id + 1} holds words, and no id"
                if wordy and not short and id is not None
                else "this row has too few cells"
            )
            above = f", so it may be the end of {held.place}" if held and is_end else ""
            notices.refuse(
                f"{row.place}: {sign}{above}. Put quotation marks round any cell that holds a line break, "
                "and give each row all its cells."
            )
        else:
            notices.add("rows with fewer cells than the header", row.place, short)
            last_id = own or last_id
        held = None if after_a_fault else row
    yield from filter(None, [held])


def _is_prose(row: Row, id: int, last_id: str, suspect: bool) -> bool:
    """An odd id is not enough. It must be several words, or have a comma and a space after it."""
    cell = "" if row.problem else row.cell(id)
    words, numbered = len(cell.split()), any(map(str.isdigit, cell))
    odd = words > len(last_id.split()) or (words > 0 and not numbered and any(map(str.isdigit, last_id)))
    return bool(last_id) and odd and (suspect or words > 2 or row.cell(id + 1).startswith(" "))


def tabbed(line: str) -> list[str]:
    """The cells of a line of some other format, less the padding and quoting that a spreadsheet adds."""
    cells = line.rstrip("\t").split("\t")
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]
