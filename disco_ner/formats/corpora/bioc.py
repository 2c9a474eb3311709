"""Reading BioC, in XML and in JSON. An annotation's locations are its fragments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from pydantic import AliasChoices, Field

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora.offsets import Annotation
from disco_ner.formats.corpora.passages import Passage, concepts_in, joined
from disco_ner.io import records, xml
from disco_ner.io.notices import Notices
from disco_ner.io.records import Shape, shaped
from disco_ner.io.sources import Source

_CONCEPT_KEYS = ("identifier", "concept_id", "MESH", "CUI")
_SCORE = re.compile(r"[01](\.\d+)?(e-\d+)?")
_LISTS = ("passage", "sentence", "annotation", "location", "relation")


class _Location(Shape):
    offset: int
    length: int


class _Annotation(Shape):
    infons: Mapping[str, Any] = {}
    locations: list[_Location]
    text: str | None = None


class _Part(Shape):
    """A document, passage or sentence."""

    id: str | None = None
    offset: int = 0
    text: str | None = None
    infons: Mapping[str, Any] = {}
    passages: Sequence["_Part"] = ()
    sentences: Sequence["_Part"] = ()
    annotations: Sequence[_Annotation] = ()
    relations: Sequence[Any] = ()


class _Collection(Shape):
    documents: list[Any] = Field(validation_alias=AliasChoices("documents", "PubTator3"))


def recognises(source: Source) -> bool:
    if source.suffix in ("", ".xml", ".bioc") and re.search(r"<collection[\s>]", source.head()):
        return True
    keys = records.first_keys(source)
    return bool(keys & {"documents", "passages", "PubTator3"}) and not keys & {"text", "entities"}


def uses(source: Source) -> bool:
    return source.suffix in (".xml", ".bioc", *records.SUFFIXES)


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        with notices.one_document(source):
            for number, (place, record) in enumerate(_documents(source, notices), 1):
                with notices.one_document(place):
                    yield _document(shaped(_Part, record, place), f"{source.id}:{number}", place, notices)


def _documents(source: Source, notices: Notices) -> Iterator[tuple[str, Any]]:
    if source.head().lstrip().startswith("<"):
        if (root := xml.parse(source, notices)).tag != "collection":
            raise DiscoError(f"{source}: a BioC file is a <collection>. Move this one out of the corpus.")
        yield from ((element.attrib[xml.PLACE], _as_json(element)) for element in root.findall("document"))
        return
    for place, record in records.records(source, notices):
        if isinstance(record, dict) and "passages" in record:
            yield place, record
        else:
            documents = shaped(_Collection, record, place).documents
            yield from ((f"{place}, document {number}", one) for number, one in enumerate(documents, 1))


def _as_json(element: Element) -> dict[str, Any]:
    return {
        **element.attrib,
        **{child.tag: child.text or "" for child in element if child.tag in ("id", "offset", "text")},
        **{f"{tag}s": [_as_json(child) for child in element.findall(tag)] for tag in _LISTS},
        "infons": {infon.get("key", ""): infon.text or "" for infon in element.findall("infon")},
    }


def _document(record: _Part, fallback_id: str, place: str, notices: Notices) -> Document:
    def annotations(part: _Part) -> list[Annotation]:
        notices.add("relations, left out", place, len(part.relations))
        notices.add(
            "annotations with no location, left out", place, sum(not a.locations for a in part.annotations)
        )
        return [Annotation(place, _entity(a, place), a.text) for a in part.annotations if a.locations]

    passages, loose = [], annotations(record)
    for passage in record.passages:
        notices.add("passages' infons, left out", place, len(passage.infons))
        for part in (passage, *passage.sentences):
            if part.text and (part is passage or not passage.text):
                passages.append(Passage(part.offset, part.text, annotations(part)))
            else:
                loose += annotations(part)
    return joined(record.id or fallback_id, passages, loose, place, notices, record.infons)


def _entity(annotation: _Annotation, place: str) -> Entity:
    infons = dict(annotation.infons)
    if not (label := str(infons.pop("type", None) or "").strip()):
        raise DiscoError(f'{place}: an annotation has no infon "type", which is its label. Add it.')
    ids = str(next((infons.pop(key) for key in _CONCEPT_KEYS if key in infons), None) or "")
    chances = {
        name: float(infons.pop(f"{name}_probability"))
        for name in list(infons)
        if name in infons and _SCORE.fullmatch(str(infons.get(f"{name}_probability")))
    }
    return Entity(
        label,
        [(location.offset, location.offset + location.length) for location in annotation.locations],
        score=float(infons.pop("score")) if _SCORE.fullmatch(str(infons.get("score"))) else None,
        concepts=concepts_in(ids),
        attributes=infons,
        attribute_probabilities=chances,
    )
