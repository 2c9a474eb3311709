"""brat standoff: a .txt file and an .ann file for each document."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from disco_ner.core import DiscoError, Document, Entity, id_of, quote
from disco_ner.formats.corpora.folder import create, note_lost_fields
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.formats.corpora.schema import Schema
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

_ENTITY = re.compile(
    r"(T\S*)\s+(\S+) +(\d{1,12} +\d{1,12}(?: *; *\d{1,12} +\d{1,12})*)(?: *\t(.*)| +([^;\t][^\t]*))?"
)
_EVENT = re.compile(r"(E\d\S*)\s+\S+?:(\S+).*")
_ATTRIBUTE = re.compile(r"[AM]\d\S*\s+(\S+)\s+(\S+)(?:\s+(.*))?")
_CONCEPT = re.compile(r"N\d\S*\s+\S+\s+(\S+)\s+(\S+)(?:\s+(.*))?")
_UNREAD = re.compile(r"(?:R\d\S*|\*|#\S*)(?:\s.*)?")
_ONE_LINE = re.compile(r"\S(?:[^\r\n\f\v\x1c-\x1e\x85\u2028\u2029]*\S)?")
CONFIGURATION = "annotation.conf"
_NO_DATABASE = "Concept:"  # brat wants DATABASE:ID, so a bare id is written behind this


def recognises(source: Source) -> bool:
    return source.suffix == ".ann"


def uses(source: Source) -> bool:
    return source.suffix in (".ann", ".txt")


def read(
    sources: Sequence[Source],
    notices: Notices,
    amend: Callable[[str, dict[str, Annotation]], dict[str, Annotation]] = lambda id, found: found,
) -> Iterator[Document]:
    """Pair each text with its .ann file. `amend` takes a document's id and annotations, to add to them."""
    texts: dict[str, Source] = {}
    annotations: dict[str, Source] = {}
    for source in sources:
        if (
            twin := (annotations if source.suffix == ".ann" else texts).setdefault(source.id, source)
        ) != source:
            raise DiscoError(f"{source}: {twin} has the same name. Rename or remove one.")
    for id in sorted(annotations.keys() - texts.keys()):
        with notices.one_document(source := annotations[id]):
            raise DiscoError(
                f"{source}: its text, {source.path.stem}.txt, is missing. Put it beside this file."
            )
    for id, source in texts.items():
        with notices.one_document(source):
            text = source.text(notices)
            if id in annotations:
                found = amend(id, _annotations(annotations[id], notices))
                yield document_from(id, text, list(found.values()), notices)
            else:
                yield Document(id, text, annotated=False)


def _annotations(source: Source, notices: Notices) -> dict[str, Annotation]:
    found: dict[str, Annotation] = {}
    triggers: dict[str, str] = {}
    attributes: list[tuple[str, str, str, Any]] = []
    concepts: list[tuple[str, str, str]] = []
    lines = list(source.lines(notices))
    notices.add("empty annotation files, taken to mean no entities", source, not lines)
    for place, line in lines:
        line = line.strip()
        if match := _ENTITY.fullmatch(line):
            if match[1] in found:
                raise DiscoError(f"{place}: the id {match[1]} is used twice. Give each entity its own.")
            offsets = [int(offset) for offset in re.findall(r"\d+", match[3])]
            entity = Entity(match[2], list(zip(offsets[::2], offsets[1::2], strict=True)))
            found[match[1]] = Annotation(place, entity, match[4] or match[5])
        elif match := _ATTRIBUTE.fullmatch(line):
            attributes.append((place, match[2], match[1], match[3] or True))
        elif match := _CONCEPT.fullmatch(line):
            concepts.append((place, match[1], match[2].removeprefix(_NO_DATABASE)))
            notices.add("names of concepts, left out (their ids are kept)", place, bool(match[3]))
        elif (match := _EVENT.fullmatch(line)) or _UNREAD.fullmatch(line):
            if match:
                triggers[match[1]] = match[2]
            notices.add("relations, events and notes, left out", place)
        else:
            raise DiscoError(
                f"{place}: this is not a brat annotation. An entity is written on one line as "
                "T1<tab>Label 0 6;14 21<tab>text."
            )

    # An event's attributes and concepts go to the entity that triggers it.
    attributes_of: dict[str, dict[str, Any]] = defaultdict(dict)
    concepts_of: dict[str, list[dict[str, str]]] = defaultdict(list)
    for place, target, *_ in (*attributes, *concepts):
        if triggers.get(target, target) not in found:
            notices.add("attributes and concepts that belong to no entity, left out", place)
    for place, target, name, value in attributes:
        if attributes_of[triggers.get(target, target)].setdefault(name, value) != value:
            notices.add("second values of an attribute, left out", place)
    for _, target, concept in concepts:
        concepts_of[triggers.get(target, target)].append({"id": concept})
    return {
        id: replace(a, entity=replace(a.entity, attributes=attributes_of[id], concepts=concepts_of[id]))
        for id, a in found.items()
    }


def write(documents: Iterable[Document], folder: Path, notices: Notices) -> None:
    schema = Schema()
    for document in documents:
        with notices.one_document(document.id):
            note_lost_fields(document, notices, concept_fields=["name"])
            marks = {f"{document.id}.ann": "".join(lines(document, notices))} if document.annotated else {}
            create(folder, document, {f"{document.id}.txt": document.text} | marks)
            schema.add(document)
    if schema.labels:
        (folder / CONFIGURATION).write_bytes(_configuration(schema).encode(errors="replace"))


def _configuration(schema: Schema) -> str:
    """Without it brat offers no label, and flags entities that share words as errors."""
    attributes = [
        f"{name}\tArg:<ENTITY>" + f", Value:{'|'.join(filter(_is_word, values))}" * any(map(_is_word, values))
        for name, values in schema.attributes.items()
        if _is_word(name)
    ]
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    sections = {"entities": [*schema.labels], "relations": [overlap], "events": [], "attributes": attributes}
    return "\n".join("\n".join([f"[{name}]", *entries, ""]) for name, entries in sections.items())


def lines(document: Document, notices: Notices) -> Iterator[str]:
    attribute_ids, concept_ids = count(1), count(1)
    for number, entity in enumerate(document.entities, 1):
        if not _is_word(entity.label):
            raise DiscoError(
                f"brat cannot hold the white space in the label {entity.label!r}. Rename it with "
                "--labels OLD=NEW."
            )
        yield f"T{number}\t{entity.label} {located(document.text, entity)}\n"
        for name, value in entity.attributes.items():
            if _is_word(name) and (value is True or _is_word(value)):
                yield f"A{next(attribute_ids)}\t{name} T{number}{'' if value is True else ' ' + value}\n"
            else:
                notices.add("attributes that are neither true nor one word", document.id)
        for concept in entity.chosen_concepts:
            if _is_word(id := id_of(concept)):
                bare = ":" not in id or id.startswith(_NO_DATABASE)
                id, name = _NO_DATABASE * bare + id, " ".join(str(concept.get("name", "")).split())
                yield f"N{next(concept_ids)}\tReference T{number} {id}\t{name}\n"
            else:
                notices.add("concepts whose id is not one word", document.id)


def _is_word(value: object) -> bool:
    return isinstance(value, str) and value.split() == [value]


def located(text: str, entity: Entity) -> str:
    """The end of an entity's line: its offsets, cut at line breaks, a tab, and its words."""
    pieces = [
        match.span() for start, end in entity.fragments for match in _ONE_LINE.finditer(text, start, end)
    ]
    return ";".join(f"{start} {end}" for start, end in pieces) + "\t" + quote(text, pieces)
