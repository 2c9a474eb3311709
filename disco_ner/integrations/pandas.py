"""Entities as a DataFrame."""

from collections.abc import Iterable
from typing import Any

from disco_ner.core import Document, each_document, import_extra
from disco_ner.formats.exports.rows import COLUMNS, Further, entity_rows, inert, other_fields


def to_dataframe(documents: Iterable[Document] | Document, *, escape_formulas: bool = True) -> Any:
    """A row for each entity, with the columns of a CSV file.

    Text that `to_excel` or `to_csv` would hand a spreadsheet as a formula gets an apostrophe before it.
    """
    pandas = import_extra("pandas", "pandas", "to_dataframe")
    having = [document for document in each_document(documents) if document.entities]
    taken = list(dict.fromkeys([*COLUMNS, *(name for document in having for name in other_fields(document))]))
    further = Further.of(having, taken)
    rows = [row for document in having for row in entity_rows(document, further)]
    columns = [*taken, *further.header]
    if escape_formulas:
        rows = [{inert(name): inert(value) for name, value in row.items()} for row in rows]
    return pandas.DataFrame(rows, columns=list(map(inert, columns)) if escape_formulas else columns)
