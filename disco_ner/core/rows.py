"""Entities as flat rows, for tables."""

from collections.abc import Iterator
from typing import Any

from disco_ner.core.concepts import id_of
from disco_ner.core.document import Document

COLUMNS = (
    "id",
    "label",
    "text",
    "start",
    "end",
    "fragments",
    "score",
    "concept_id",
    "concept_name",
    "attributes",
)
_FORMULA = ("=", "+", "-", "@")


def entity_rows(document: Document) -> Iterator[dict[str, Any]]:
    """Each row also has the document's other fields. Several concepts have | between them."""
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
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value
