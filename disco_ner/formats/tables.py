"""The rows of a CSV, TSV or Excel file, and which of them is the header."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any
from zipfile import ZipFile

from disco_ner.core import limits
from disco_ner.core.errors import DiscoError, import_extra
from disco_ner.formats.archives import check_expansion
from disco_ner.formats.notices import Notices
from disco_ner.formats.sources import Source

WORKBOOKS = (".xlsx", ".xlsm")
_DELIMITERS = ",\t;|"
_TITLE_ROWS = 20  # the header is looked for among this many


@dataclass(frozen=True)
class Row:
    place: str
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def columns(self, *names: str) -> list[int]:
        """Where this header has these names, in their order. Case and punctuation do not count."""
        own = [plain(cell) for cell in self.cells]
        return [at for name in map(plain, names) for at, cell in enumerate(own) if cell == name]

    def column(self, *names: str) -> int | None:
        return next(iter(self.columns(*names)), None)


Rows = Callable[[], Iterator[Row]]
"""Each call reads the rows that are not empty from the start."""


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def _workbook(source: Source) -> Any:
    library = import_extra("openpyxl", "excel", f"Reading {source}")
    data = source.data()
    with _damage_reported(source):
        check_expansion(
            source.name, len(data), sum(m.file_size for m in ZipFile(io.BytesIO(data)).infolist())
        )
        return library.load_workbook(io.BytesIO(data), read_only=True, data_only=True)


@contextmanager
def _damage_reported(source: Source) -> Iterator[None]:
    try:
        yield
    except DiscoError:
        raise
    except Exception:  # a damaged workbook raises whatever its zip or XML parser does
        raise DiscoError(f"{source}: this is not an Excel workbook. Save it again as .xlsx or CSV.") from None


def sheets(source: Source) -> dict[str, Rows]:
    """A workbook's sheets by name."""
    workbook = _workbook(source)
    from openpyxl.utils.escape import unescape

    def rows(name: str) -> Iterator[Row]:
        sheet = workbook[name]
        sheet.reset_dimensions()  # some programs record too small a size, which would cut the sheet short
        with _damage_reported(source):
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                cells = ["" if value is None else unescape(str(value)) for value in values]
                if (row := Row(f"{source}[{name}]:{number}", cells)).filled:
                    yield row

    return {sheet.title: partial(rows, sheet.title) for sheet in workbook.worksheets}


def under_header(
    readings: Iterable[Rows], is_header: Callable[[Row], bool], notices: Notices
) -> tuple[Row, Iterator[Row]] | None:
    """Of several ways to read a table, that with the fullest header: the header, and the rows below."""
    found = [(row, at, rows) for rows in readings for at, row in enumerate(_opening(rows)) if is_header(row)]
    if not found:
        return None
    header, at, rows = max(found, key=lambda one: (one[0].filled, -one[1]))
    notices.add("rows above the header, skipped", header.place, at)
    return header, islice(rows(), at + 1, None)


def delimited(source: Source, notices: Notices) -> dict[str, Rows]:
    """The file as read with each delimiter, the likeliest first."""
    order = sorted(_DELIMITERS, key=lambda delimiter: (delimiter == "\t") != (source.suffix != ".csv"))
    return {delimiter: partial(_rows, source, delimiter, notices) for delimiter in order}


def _rows(source: Source, delimiter: str, notices: Notices) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CHARACTERS))
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from source.stream(notices)
        ended = True

    reader, number = csv.reader(lines(), delimiter=delimiter), 1
    try:
        for cells in reader:
            if ended:
                raise csv.Error
            if (row := Row(f"{source}:{number}", cells)).filled:
                yield row
            number = reader.line_num + 1
    except csv.Error:
        raise _Unclosed(
            f"{source}:{number}: a quotation mark opens a cell and is never closed, or the cell passes the "
            f"limit of {limits.CHARACTERS:,} characters. Close it."
        ) from None


class _Unclosed(DiscoError):
    """This may only mean that the delimiter is another."""


def _opening(rows: Rows) -> Iterator[Row]:
    try:
        yield from islice(rows(), _TITLE_ROWS)
    except _Unclosed:
        return


def no_wider(header: Row, rows: Iterable[Row], notices: Notices) -> Iterator[Row]:
    """A cell with no header is the sign of a delimiter inside a cell, which has cut that cell short."""
    for row in rows:
        with notices.one_document(row.place):
            if any(cell.strip() for cell in row.cells[len(header.cells) :]):
                raise DiscoError(
                    f"{row.place}: this row has {len(row.cells)} cells, and the header {len(header.cells)}. "
                    "Name every column, and put quotation marks round any cell that holds the delimiter."
                )
            yield row
