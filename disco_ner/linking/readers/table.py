"""Tables of concepts: a terminology of ids and names, or a mapping from ids to ids."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from disco_ner.core.errors import DiscoError
from disco_ner.formats import tables
from disco_ner.formats.notices import Notices
from disco_ner.formats.sources import Source
from disco_ner.formats.tables import Row
from disco_ner.linking.terminology import Terminology

SUFFIXES = (".tsv", ".csv", ".tab", ".txt", *tables.WORKBOOKS)

_ID = (
    "id",
    "concept id",
    "cui",
    "code",
    "concept code",
    "snomed cid",
    "sctid",
    "class id",
    "term id",
    "identifier",
)
_NAME = (
    *(
        "preferred name",
        "preferred term",
        "preferred label",
        "name",
        "names",
        "concept name",
        "term",
        "label",
    ),
    *("str", "snomed fsn", "synonym", "synonyms"),
)
_NAME_AT_NEED = ("description", "display", "title", "text", "concept")
_TYPE = ("type", "types", "semantic type", "semantic types", "tui", "sty", "category")
_PARENT = ("parent", "parents", "parent id")
_FROM, _TO = ("from", "source", "from id", "source id"), ("to", "target", "to id", "target id")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d+")


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    """With no header, the columns are id and name, and then type if there is a third."""
    for source in sources:
        header, rows = _table(
            source,
            notices,
            lambda row: bool(row.columns(*_ID) and row.columns(*_NAME, *_NAME_AT_NEED)),
            "id and name",
        )
        if header:
            id, names = (
                min(header.columns(*_ID)),
                header.columns(*_NAME) or header.columns(*_NAME_AT_NEED)[:1],
            )
            types, parents = header.columns(*_TYPE), header.columns(*_PARENT)
        else:
            id, names, types, parents = 0, [1], [2], []
        for row in rows:
            concept = terminology.concept(_id(row, id))
            if not (found := _items(row, names)):
                raise DiscoError(f"{row.place}: this row has no name. Write an id and a name on each row.")
            for name in found:
                concept.add_name(name)
            concept.add_types(_items(row, types))
            concept.add_parents(_items(row, parents))


def read_mapping(source: Source, notices: Notices) -> dict[str, str]:
    """Two columns map ids to ids. A list of ids is a subset, which maps each to itself."""
    header, rows = _table(
        source, notices, lambda row: bool(row.columns(*_ID, *_FROM)), "from and to, or id for a subset"
    )
    first, second = (
        (min(header.columns(*_FROM) or header.columns(*_ID)), header.column(*_TO)) if header else (0, 1)
    )
    mapping: dict[str, str] = {}
    for row in rows:
        id = _id(row, first)
        target = _id(row, second) if row.cell(second).strip() else id
        if mapping.setdefault(id, target) != target:
            raise DiscoError(f"{row.place}: an earlier row maps this id to another. Keep one of the two.")
    if not mapping:
        raise DiscoError(f"{source}: the mapping is empty. Write an id, or two ids, on each row.")
    return mapping


def _table(
    source: Source, notices: Notices, is_header: Callable[[Row], bool], columns: str
) -> tuple[Row | None, Iterator[Row]]:
    if source.suffix in tables.WORKBOOKS:
        readings = list(tables.sheets(source).values())
        bare = readings[0]
    else:
        by_delimiter = tables.delimited(source, notices)
        # With no header, the first delimiter shows itself after the first id.
        first = next((character for character in source.head() if character in by_delimiter), ",")
        readings, bare = list(by_delimiter.values()), by_delimiter[first]
    if found := tables.under_header(readings, is_header, notices):
        return found[0], tables.no_wider(*found)
    opening = list(islice(bare(), 2))
    has_digit = [any(map(str.isdigit, row.cell(0))) for row in opening]
    if has_digit == [False, True] or any(len(row.cells) > 3 for row in opening):
        raise DiscoError(f"{opening[0].place}: cannot tell which column is which. Head them {columns}.")
    return None, tables.no_wider(opening[0], bare()) if opening else iter(())


def _id(row: Row, column: int | None) -> str:
    id = row.cell(column).strip()
    if _ROUNDED.fullmatch(id):
        raise DiscoError(f"{row.place}: a spreadsheet has rounded this id. Export the ids again, as text.")
    if len(id.split()) != 1:
        raise DiscoError(
            f"{row.place}: the id is empty or holds a space. Correct it, or add a header that "
            "names the columns."
        )
    return id


def _items(row: Row, columns: Sequence[int]) -> list[str]:
    """A cell may hold several, with | between them."""
    cells = [row.cell(column) for column in columns]
    if any("\n" in cell.strip() for cell in cells):
        raise DiscoError(
            f"{row.place}: a cell runs over a line end. Close its quotation mark, or join its lines."
        )
    return [item for cell in cells for item in map(str.strip, cell.split("|")) if item]
