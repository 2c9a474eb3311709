"""The native format: one JSON document a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from disco_ner.core import DiscoError, Document, Entity, id_of
from disco_ner.formats.corpora import span_tools
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.io.notices import Notices
from disco_ner.io.records import LINE_SUFFIXES, SUFFIXES, parsed
from disco_ner.io.sources import Source

PROBABILITIES = "attribute_probabilities"


def recognises(source: Source) -> bool:
    if source.suffix in LINE_SUFFIXES:
        return True
    return source.suffix in ("", ".json") and source.head().lstrip().startswith(("{", "[{"))


def uses(source: Source) -> bool:
    return source.suffix in SUFFIXES


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        doccano = span_tools.is_doccanos(source.head())
        for place, line in source.lines(notices):
            with notices.one_document(place):
                if isinstance(record := parsed(line, place), dict):
                    span_tools.adopt(record, place, notices, doccano=doccano)
                yield document_of(record, f"{source.id}:{place.rpartition(':')[2]}", place, notices)


def document_of(record: Any, fallback_id: str, place: str, notices: Notices) -> Document:
    _require(isinstance(record, dict), place, "each line must be one JSON object")
    id, text, entities = record.pop("id", None), record.pop("text", None), record.pop("entities", None)
    # Any other use of the field "annotated" is the user's own, and passes through.
    annotated = (
        record.pop("annotated") if record.get("annotated") is False and not entities else entities is not None
    )
    _require(isinstance(text, str), place, 'the field "text" must be there, and be a string')
    _require(id is None or type(id) in (str, int), place, '"id" must be a string or a whole number')
    _require(entities is None or isinstance(entities, list), place, '"entities" must be a list')
    annotations = [_annotation(entity, place) for entity in entities or ()]
    for concept in (concept for annotation in annotations for concept in annotation.entity.concepts):
        if not id_of(concept):
            notices.add("concepts whose id is not one string or number, which count as no concept", place)
        elif isinstance(concept["id"], float):
            notices.add("concept ids that are decimal numbers, taken as spelt (101.0 is not 101)", place)
    id = fallback_id if id is None else str(id)
    document = document_from(id, text, annotations, notices, extra=record, counting_is_known=True)
    return document if annotated else replace(document, annotated=False)


def _annotation(record: Any, place: str) -> Annotation:
    _require(isinstance(record, dict), place, "each entity must be an object")
    label, fragments, quote = (
        record.pop("label", None),
        record.pop("fragments", None),
        record.pop("text", None),
    )
    score = record.pop("score", None)
    concepts, attributes = record.pop("concepts", None) or [], record.pop("attributes", None) or {}
    _require(isinstance(label, str) and bool(label.strip()), place, 'each entity needs a "label" string')
    _require(
        isinstance(fragments, list)
        and all(isinstance(f, list) and [type(offset) for offset in f] == [int, int] for f in fragments),
        place,
        'each entity needs "fragments", a list of [start, end] pairs of whole numbers',
    )
    _require(quote is None or isinstance(quote, str), place, 'an entity\'s "text" must be a string')
    _require(score is None or type(score) in (int, float), place, '"score" must be a number')
    _require(
        isinstance(concepts, list) and all(isinstance(c, dict) and "id" in c for c in concepts),
        place,
        '"concepts" must be a list of objects that each have an "id"',
    )
    _require(isinstance(attributes, dict), place, '"attributes" must be an object')
    # Any other use of this field is the user's own, and passes through.
    chances = record.pop(PROBABILITIES) if _are_probabilities(record.get(PROBABILITIES), attributes) else {}
    entity = Entity(label.strip(), fragments, "", score, concepts, attributes, record, chances)
    return Annotation(place, entity, quote)


def _are_probabilities(value: Any, attributes: dict[str, Any]) -> bool:
    items = value.items() if isinstance(value, dict) else ()
    return bool(items) and all(
        name in attributes and type(p) in (int, float) and 0 <= p <= 1 for name, p in items
    )


def _require(holds: bool, place: str, rule: str) -> None:
    if not holds:
        raise DiscoError(f"{place}: {rule}. Correct the line.")


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    for document in documents:
        record: dict[str, Any] = {"id": document.id, "text": document.text}
        record["entities"] = [entity_record(entity) for entity in document.entities]
        if not document.annotated:
            record["annotated"] = False
        line = json.dumps(
            record | {k: v for k, v in document.extra.items() if k not in record},
            ensure_ascii=False,
            default=str,
        )
        # Some tools end a line at these characters. Escaping a lone surrogate gives valid JSON too.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        stream.write(line.encode("utf-8", "backslashreplace") + b"\n")


def entity_record(entity: Entity) -> dict[str, Any]:
    record: dict[str, Any] = {"label": entity.label, "fragments": entity.fragments, "text": entity.text}
    if entity.score is not None:
        record["score"] = entity.score
    if entity.concepts:
        record["concepts"] = entity.concepts
    if entity.attributes:
        record["attributes"] = entity.attributes
    if entity.attribute_probabilities:
        record[PROBABILITIES] = entity.attribute_probabilities
    return record | {key: value for key, value in entity.extra.items() if key not in record}
