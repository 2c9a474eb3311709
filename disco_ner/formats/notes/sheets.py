"""CSV, TSV and Excel: a note on each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from disco_ner.core import DiscoError, Document
from disco_ner.formats.exports.rows import COLUMNS
from disco_ner.formats.notes.columns import Columns
from disco_ner.io import tables, workbooks
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.io.tables import Row

_SUFFIXES = (".csv", ".tsv", ".tab", *workbooks.SUFFIXES)


def opens_with_header(source: Source) -> bool:
    """Whether the first line is a table's header. This detects a stream, which has no extension."""
    line = source.head().partition("\n")[0]
    return any(Columns().head(Row("", line.split(delimiter))) for delimiter in tables.DELIMITERS)


@dataclass(frozen=True)
class NoteTable:
    columns: Columns = field(default_factory=Columns)
    quoted: bool = True

    def uses(self, source: Source) -> bool:
        return source.suffix in _SUFFIXES

    def read(self, sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
        for source in sources:
            for name, header, rows in self._tables(source, notices):
                text, id = self.columns.find(header)
                if all(map(header.columns, COLUMNS[:5])):
                    raise DiscoError(
                        f"{source} is a table of entities, without their notes. Use JSONL or Parquet."
                    )
                fields = _field_names(header, {text, id})
                if source.suffix not in workbooks.SUFFIXES:
                    rows = tables.unbroken(header, rows, text, id, notices)
                for row in tables.no_wider(header, rows, notices):
                    if header.width > 1 and [cell.lstrip("\ufeff") for cell in row.cells] == header.cells:
                        notices.add("repeats of the header, skipped", row.place)
                        continue
                    own = row.cell(id).strip()
                    notices.add("rows with no text, taken as empty notes", row.place, not row.cell(text))
                    notices.add(
                        "rows with no id, named by their place", row.place, id is not None and not own
                    )
                    extra = {
                        key: row.cell(at)
                        for at, key in fields.items()
                        if header.cells[at].strip() or row.cell(at)
                    }
                    with notices.one_document(row.place):
                        yield Document(
                            own or f"{name}:{row.place.rpartition(':')[2]}", row.cell(text), extra=extra
                        )

    def _tables(self, source: Source, notices: Notices) -> Iterator[tuple[str, Row, Iterator[Row]]]:
        """The name, header and rows of each table that has a text column.

        If none has one, this gives the likeliest table, so that the error can list its columns.
        """
        if source.suffix in workbooks.SUFFIXES:
            choices = {f"{source.id}[{name}]": [rows] for name, rows in workbooks.sheets(source).items()}
        elif self.quoted:
            choices = {source.id: list(tables.delimited(source, notices).values())}
        else:
            choices = {source.id: [partial(tables.unquoted, source, notices)]}
        found = {
            name: tables.under_header(ways, self.columns.head, notices, self.columns.may_head)
            for name, ways in choices.items()
        }
        if not any(found.values()):
            if not (table := tables.under_header(chain.from_iterable(choices.values()), bool, notices)):
                raise DiscoError(f"{source}: the table is empty. Add a header and a row for each note.")
            yield source.id, *table
        for name, table in found.items():
            if table:
                yield name, *table
            else:
                notices.add("sheets with no text column, skipped", name)


QUOTED, UNQUOTED = NoteTable(), NoteTable(quoted=False)


def _field_names(header: Row, taken: set[int | None]) -> dict[int, str]:
    """A distinct name for each other column, and none that JSONL has a use for."""
    names: dict[int, str] = {}
    for at, cell in enumerate(header.cells):
        if at not in taken:
            clash = cell.strip() in ("", "id", "text", "entities", "annotated", *names.values())
            names[at] = f"{cell.strip() or 'column'}_{at + 1}" if clash else cell.strip()
    return names
