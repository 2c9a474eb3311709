"""Tables of concepts: a terminology of ids and names, or a mapping from ids to ids."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from disco_ner.core import DiscoError
from disco_ner.io import tables, workbooks
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.io.tables import Row
from disco_ner.linking.terminology import Terminology

SUFFIXES = (".tsv", ".csv", ".tab", ".txt", *workbooks.SUFFIXES)

_CODES = ("cui", "code", "codes", "icd10cm", "icd10", "concept code", "snomed cid", "sctid")
_ID = ("id", "concept id", *_CODES, "class id", "term id", "identifier")
_PREFERRED = ("preferred name", "preferred term", "preferred label")
_NAME = (*_PREFERRED, "name", "names", "concept name", "term", "str", "snomed fsn", "synonym", "synonyms")
_NAME_AT_NEED = ("wording", "label", "description", "display", "title", "text", "concept")
_FURTHER_NAMES = re.compile(r"(?:name|term|synonym)\d+|(?:abbreviation|acronym|alias)(?:e?s|\d*)")
_TYPE = ("type", "types", "semantic type", "semantic types", "tui", "sty", "category")
_PARENT = ("parent", "parents", "parent id")
_FROM, _TO = ("from", "source", "from id", "source id"), ("to", "target", "to id", "target id")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d+")


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    """Add each table's concepts. With no header, the columns are id and name, and then any type."""
    for source in sources:
        tables_here = list(_tables(source, notices, _heads_names, "id and name"))
        if not sum(_add_rows(header, rows, terminology, notices) for header, rows in tables_here):
            raise DiscoError(f"{source}: the table has no rows. Write an id and a name on each.")


def _heads_names(row: Row) -> bool:
    return bool(row.columns(*_ID) and row.columns(*_NAME, *_NAME_AT_NEED))


def _add_rows(header: Row | None, rows: Iterator[Row], terminology: Terminology, notices: Notices) -> int:
    id, names, types, parents = 0, [1], [2], []
    if header:
        id, names = min(header.columns(*_ID)), header.columns(*_NAME) or header.columns(*_NAME_AT_NEED)[:1]
        names += [at for at, cell in enumerate(header.cells) if _FURTHER_NAMES.fullmatch(tables.plain(cell))]
        types, parents = header.columns(*_TYPE), header.columns(*_PARENT)
        for at, cell in enumerate(header.cells):
            unused = bool(cell.strip()) and at not in (id, *names, *types, *parents)
            notices.add(
                "columns not headed id, name, synonym, type or parent, unused",
                f"{header.place} {cell.strip()}",
                unused,
            )
    count = 0
    for count, row in enumerate(rows, 1):  # noqa: B007
        concept = terminology.concept(own := _id(row, id, header))
        found = _items(row, names)
        if not found or (not header and not any(map(str.isalpha, found[0])) and row.cell(id).isalpha()):
            raise DiscoError(
                f"{row.place}: this row has no name after its id. Add one, or head the columns id and name."
            )
        for name in found:
            concept.add_name(name)
            terminology.tabled.append((name, own))
        concept.add_types(_items(row, types))
        concept.add_parents(_items(row, parents))
    return count


def read_mapping(source: Source, notices: Notices) -> dict[str, str]:
    """Read a mapping from ids to ids. A single column is a subset, in which each id maps to itself."""
    (header, rows), *later = _tables(
        source, notices, lambda row: bool(row.columns(*_ID, *_FROM)), "from and to, or id for a subset"
    )
    for _, more in later:
        notices.add("rows on a mapping's later sheets, left out", source, sum(1 for _ in more))
    first, second = (
        (min(header.columns(*_FROM) or header.columns(*_ID)), header.column(*_TO)) if header else (0, 1)
    )
    if header and second is None and header.filled > 1:
        notices.add("tables taken as a list of ids, since no columns are headed from and to", header.place)
    mapping: dict[str, str] = {}
    for row in rows:
        id = _id(row, first, header)
        target = _id(row, second, header) if row.cell(second).strip() else id
        if mapping.setdefault(id, target) != target:
            raise DiscoError(f"{row.place}: an earlier row maps this id to another. Keep one of the two.")
    if not mapping:
        raise DiscoError(f"{source}: the mapping is empty. Write an id, or two ids, on each row.")
    if chained := [target for target in mapping.values() if mapping.get(target, target) != target]:
        raise DiscoError(
            f"{source}: ids are mapped both to and from {chained[0]}. Map each to its final target."
        )
    return mapping


def _tables(
    source: Source, notices: Notices, is_header: Callable[[Row], bool], columns: str
) -> Iterator[tuple[Row | None, Iterator[Row]]]:
    """Each sheet that has such a header, or else the first, as a table with none."""
    if source.suffix in workbooks.SUFFIXES:
        choices = {name: [rows] for name, rows in workbooks.sheets(source).items()}
        bare = next(iter(choices.values()))[0]
    else:
        by_delimiter = tables.delimited(source, notices)
        # With no header, the first delimiter shows itself after the first id.
        first = next((character for character in source.head() if character in by_delimiter), ",")
        choices, bare = {"": list(by_delimiter.values())}, by_delimiter[first]
    found = {name: tables.under_header(ways, is_header, notices) for name, ways in choices.items()}
    for at, (name, table) in enumerate(found.items()):
        if table:
            yield table[0], tables.no_wider(*table, notices)
        elif at or any(found.values()):
            notices.add(f"sheets with no columns headed {columns}, skipped", f"{source}[{name}]")
        else:
            yield None, _headless(bare, columns, notices)


def _headless(bare: tables.Rows, columns: str, notices: Notices) -> Iterator[Row]:
    opening = list(islice(bare(), 2))
    has_digit = [any(map(str.isdigit, row.cell(0))) for row in opening]
    if has_digit == [False, True] or any(len(row.cells) > 3 for row in opening):
        raise DiscoError(f"{opening[0].place}: cannot tell which column is which. Head them {columns}.")
    return tables.no_wider(opening[0], bare(), notices) if opening else iter(())


def _id(row: Row, column: int | None, header: Row | None) -> str:
    id = row.cell(column).strip()
    if _ROUNDED.fullmatch(id):
        raise DiscoError(f"{row.place}: a spreadsheet has rounded this id. Export the ids again, as text.")
    if len(id.split()) != 1:
        remedy = "Correct it" if header else "Correct it, or add a header that names the columns"
        raise DiscoError(f"{row.place}: the id is empty or holds a space. {remedy}.")
    return id


def _items(row: Row, columns: Sequence[int]) -> list[str]:
    """The values in these columns of a row. A cell may hold several, with | between them."""
    cells = [row.cell(column) for column in columns]
    if any("\n" in cell.strip() for cell in cells):
        raise DiscoError(
            f"{row.place}: a cell runs over a line end. Put | between names, or close its quotation mark."
        )
    return [item for cell in cells for item in map(str.strip, cell.split("|")) if item]
