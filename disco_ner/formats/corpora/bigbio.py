"""BigBio's knowledge-base records, as the datasets library saves them in JSON or Parquet."""

from collections.abc import Iterator, Sequence
from typing import Any

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora import parquet
from disco_ner.formats.corpora.offsets import Annotation
from disco_ner.formats.corpora.passages import Passage, concepts_in, joined
from disco_ner.io import records
from disco_ner.io.notices import Notices
from disco_ner.io.records import Shape, shaped
from disco_ner.io.sources import Source


class _Passage(Shape):
    text: list[str]
    offsets: list[tuple[int, int]]


class _Concept(Shape):
    db_name: str | None = None
    db_id: str


class _Entity(_Passage):
    type: str
    normalized: Sequence[_Concept] = ()


class _Record(Shape):
    id: str | None = None
    document_id: str | None = None
    passages: list[_Passage]
    entities: list[_Entity]
    events: Sequence[Any] = ()
    coreferences: Sequence[Any] = ()
    relations: Sequence[Any] = ()


def recognises(source: Source) -> bool:
    keys = set(next(parquet.rows_of(source))) if parquet.READER.uses(source) else records.first_keys(source)
    return {"passages", "entities"} <= keys and "text" not in keys


def uses(source: Source) -> bool:
    return source.suffix in (*records.SUFFIXES, *parquet.SUFFIXES)


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        for number, (place, record) in enumerate(_records(source, notices), 1):
            with notices.one_document(place):
                yield _document(shaped(_Record, record, place), f"{source.id}:{number}", place, notices)


def _records(source: Source, notices: Notices) -> Iterator[tuple[str, Any]]:
    if source.suffix not in parquet.SUFFIXES:
        return records.records(source, notices)
    return ((f"{source}:{number}", row) for number, row in enumerate(parquet.rows_of(source)) if number)


def _document(record: _Record, fallback_id: str, place: str, notices: Notices) -> Document:
    if any(len(p.text) != len(p.offsets) for p in record.passages) or not all(
        e.type for e in record.entities
    ):
        raise DiscoError(f"{place}: a passage needs offsets for each text, and an entity a type. Correct it.")
    unread = len(record.events) + len(record.coreferences) + len(record.relations)
    notices.add("events, coreferences and relations, left out", place, unread)
    passages = [
        Passage(start, text)
        for p in record.passages
        for text, (start, _) in zip(p.text, p.offsets, strict=True)
    ]
    annotations = [
        Annotation(
            place,
            Entity(e.type, e.offsets, concepts=[c for one in e.normalized for c in _concepts(one)]),
            " ".join(e.text),
        )
        for e in record.entities
    ]
    return joined(record.document_id or record.id or fallback_id, passages, annotations, place, notices, {})


def _concepts(given: _Concept) -> list[dict[str, str]]:
    return [
        concept | ({"database": given.db_name} if given.db_name else {})
        for concept in concepts_in(given.db_id)
    ]
