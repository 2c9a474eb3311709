"""The rows of an Excel workbook."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from zipfile import ZipFile

from disco_ner.core import DiscoError, import_extra
from disco_ner.io.archives import check_expansion
from disco_ner.io.sources import Source
from disco_ner.io.tables import Row, Rows

SUFFIXES = (".xlsx", ".xlsm")


def sheets(source: Source) -> dict[str, Rows]:
    """A workbook's sheets by name."""
    library, data = import_extra("openpyxl", "excel", f"Reading {source}"), source.data()
    from openpyxl.utils.escape import unescape

    load = partial(library.load_workbook, read_only=True)
    with _damage_reported(source):
        check_expansion(
            source.name, len(data), sum(m.file_size for m in ZipFile(io.BytesIO(data)).infolist())
        )
        workbook = load(io.BytesIO(data))

    def computed(name: str) -> Iterator[tuple[int, Any]]:
        yield from _numbered(load(io.BytesIO(data), data_only=True)[name])

    def rows(name: str) -> Iterator[Row]:
        results = computed(name)
        with _damage_reported(source):
            for number, cells in _numbered(workbook[name]):
                if any(cell.data_type == "f" for cell in cells):
                    # Some programs store a note that opens with = as a formula, which then has no result.
                    pairs = zip(cells, next(row for at, row in results if at == number), strict=True)
                    cells = [a if (b.value, b.data_type) == (None, "n") else b for a, b in pairs]
                texts = ("" if cell.value is None else str(cell.value) for cell in cells)
                row = Row(f"{source}[{name}]:{number}", list(map(unescape, texts)))
                if row.filled:
                    yield row

    return {sheet.title: partial(rows, sheet.title) for sheet in workbook.worksheets}


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs record too small a size, which would cut the sheet short
    return enumerate(sheet.iter_rows(), 1)


@contextmanager
def _damage_reported(source: Source) -> Iterator[None]:
    try:
        yield
    except DiscoError:
        raise
    except Exception:  # a damaged workbook raises whatever its zip or XML parser does
        raise DiscoError(f"{source}: this is not an Excel workbook. Save it again as .xlsx or CSV.") from None
