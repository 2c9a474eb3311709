"""Anafora XML, as of cTAKES and THYME: NOTE.Schema.annotator.status.xml, beside a text called NOTE."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora.offsets import Annotation, document_from, from_utf16
from disco_ner.io import xml
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

_ROOT = re.compile(r"<data\b[^>]*>.*?<(?:info|schema|annotations)\b", re.DOTALL)
_SPAN = re.compile(r"\d{1,12},\d{1,12}(?:;\d{1,12},\d{1,12})*")
_CONCEPTS = ("associatedcode", "associatedcui", "cui")
_REFERENCE = re.compile(r"\d+@[er]@")


def recognises(source: Source) -> bool:
    return source.suffix == ".xml" and bool(_ROOT.search(source.head()[:5000]))


def uses(source: Source) -> bool:
    return source.suffix in (".txt", "") or recognises(source)


def text_names(name: str) -> Iterator[str]:
    """What the text of an annotation file may be called, the likeliest first."""
    parts = name.split(".")
    for count in range(len(parts) - 1, 0, -1):
        yield from (".".join(parts[:count]) + ending for ending in ("", ".txt"))


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    texts = {source.path: source for source in sources if source.suffix != ".xml"}
    annotations: dict[Source, list[Source]] = defaultdict(list)
    for source in (source for source in sources if source.suffix == ".xml"):
        beside = (source.path.with_name(name) for name in text_names(source.path.name))
        if own := next((texts[path] for path in beside if path in texts), None):
            annotations[own].append(source)
        else:
            notices.refuse(
                f"{source}: its text is missing. Put it beside this file, named as this one begins."
            )
    for source in texts.values():
        with notices.one_document(source):
            text, path = source.text(notices), source.path
            id = source.id if source.suffix == ".txt" else str(path)
            id = str(path.parent) if id.endswith(f"{path.parent.name}/{path.parent.name}") else id
            ours = from_utf16(text)
            found = [
                replace(one, entity=replace(one.entity, fragments=ours(one.entity.fragments)))
                for file in _final(annotations[source], notices)
                for one in _annotations(file, notices)
            ]
            yield document_from(id, text, found, notices) if annotations[source] else Document(id, text)


def _final(files: Sequence[Source], notices: Notices) -> Iterator[Source]:
    """One file for each schema: the gold, or else the one that is completed."""
    schemas: dict[str, list[Source]] = defaultdict(list)
    for file in files:
        schemas[".".join(file.path.name.split(".")[:-3]).removesuffix("-Adjudication")].append(file)
    for own in schemas.values():
        for sign in (".gold.", "-Adjudication.", ".completed."):
            kept = [file for file in own if sign in file.path.name] or own
            notices.add(
                "annotation files that a gold or completed one replaces", own[0], len(own) - len(kept)
            )
            own = kept
        if len(own) > 1:
            raise DiscoError(f"{own[0]}: {own[1]} annotates the same note. Adjudicate them, or keep one.")
        yield own[0]


def _annotations(source: Source, notices: Notices) -> Iterator[Annotation]:
    root = xml.parse(source, notices)
    notices.add("relations, left out", source, len(root.findall("annotations/relation")))
    notices.add("annotation files that are still in progress", source, ".inprogress." in source.path.name)
    for element in root.iterfind("annotations/entity"):
        place, span = element.attrib[xml.PLACE], "".join(element.findtext("span", "").split())
        if not _SPAN.fullmatch(span) or not (label := element.findtext("type", "").strip()):
            raise DiscoError(
                f"{place}: an <entity> needs a <type>, and a <span> such as 0,4;9,13. Correct it."
            )
        fragments = [(int(a), int(b)) for a, b in (part.split(",") for part in span.split(";"))]
        concepts, attributes = _properties(element, place, notices)
        yield Annotation(place, Entity(label, fragments, concepts=concepts, attributes=attributes))


def _properties(
    element: Element, place: str, notices: Notices
) -> tuple[list[dict[str, str]], dict[str, str]]:
    concepts, attributes = [], dict[str, str]()
    for one in element.iterfind("properties/*"):
        if _REFERENCE.match(value := (one.text or "").strip()):
            notices.add("properties that point to another annotation, left out", place)
        elif value and one.tag.lower() in _CONCEPTS:
            concepts.append({"id": value})
        elif value and attributes.setdefault(one.tag, value) != value:
            notices.add("second values of an attribute, left out", place)
    return concepts, attributes
