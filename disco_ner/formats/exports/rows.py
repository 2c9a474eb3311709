"""Tables with a row for each entity: CSV, TSV, and the rows of a DataFrame."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from disco_ner.core import Document, id_of
from disco_ner.io.notices import Notices

_PLACE = ("id", "label", "text", "start", "end", "fragments")
COLUMNS = (*_PLACE, "score", "concept_id", "concept_name", "attributes")
_FORMULA = ("=", "+", "-", "@")


def entity_rows(document: Document) -> Iterator[dict[str, Any]]:
    """A row for each entity, with the document's other fields. Several concepts have | between them."""
    for entity in document.entities:
        concepts = entity.chosen_concepts
        values = (
            *(document.id, entity.label, entity.text, entity.start, entity.end),
            [list(fragment) for fragment in entity.fragments],
            entity.score,
            "|".join(id_of(concept) for concept in concepts) or None,
            "|".join(str(concept.get("name") or "") for concept in concepts) or None,
            dict(entity.attributes),
        )
        yield {**other_fields(document), **dict(zip(COLUMNS, values, strict=True))}


def other_fields(document: Document) -> dict[str, Any]:
    return {f"document_{name}" if name in COLUMNS else name: value for name, value in document.extra.items()}


def inert(value: Any) -> Any:
    """Put an apostrophe before a value that a spreadsheet would otherwise run as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices, *, delimiter: str) -> None:
    """Write a row for each entity, after a byte-order mark for Excel.

    The first document's other fields become further columns.
    """
    documents = iter(documents)
    first = list(islice(documents, 1))
    header = [*COLUMNS, *(name for document in first for name in other_fields(document))]
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    writer.writerow(map(_cell, header))
    stream.write(buffer.getvalue().encode("utf-8-sig", "replace"))
    for document in chain(first, documents):
        notices.add("documents with no entities, which have no row", document.id, not document.entities)
        for name in other_fields(document).keys() - header[len(COLUMNS) :]:
            notices.add(f'documents with the field "{name}"', document.id)
        for entity in document.entities:
            notices.add("entities with other fields", document.id, bool(entity.extra))
            notices.add(
                "runners-up among concepts, and any with no id",
                document.id,
                len(entity.concepts) - len(entity.chosen_concepts),
            )
        buffer.seek(0)
        buffer.truncate()
        writer.writerows([_cell(row.get(name)) for name in header] for row in entity_rows(document))
        stream.write(buffer.getvalue().encode(errors="replace"))


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return inert(value)
