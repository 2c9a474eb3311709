"""The XML of the TAC 2017 adverse reaction task. Each section of a drug label is a document."""

from collections.abc import Iterator, Sequence

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.io import xml
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source


def recognises(source: Source) -> bool:
    return source.suffix in ("", ".xml") and "<Label" in source.head()


def uses(source: Source) -> bool:
    return source.suffix == ".xml"


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        with notices.one_document(source):
            yield from list(_sections(source, notices))


def _sections(source: Source, notices: Notices) -> Iterator[Document]:
    root = xml.parse(source, notices)
    sections = {xml.attribute(section, "id"): section for section in root.iter("Section")}
    if root.tag != "Label" or not sections or len(sections) < len(root.findall(".//Section")):
        raise DiscoError(
            f"{source}: a TAC file is a <Label> with <Section>s that each have their own id. "
            "Correct it, or move it out of the corpus."
        )
    annotations: dict[str, list[Annotation]] = {id: [] for id in sections}
    for mention in root.iter("Mention"):
        place, section = mention.attrib[xml.PLACE], xml.attribute(mention, "section")
        starts, lengths = xml.numbers(mention, "start"), xml.numbers(mention, "len")
        if section not in sections or len(starts) != len(lengths):
            raise DiscoError(
                f"{place}: a mention needs a section that exists and one len for each start. Correct it."
            )
        fragments = [(start, start + length) for start, length in zip(starts, lengths, strict=True)]
        entity = Entity(xml.attribute(mention, "type"), fragments)
        annotations[section].append(Annotation(place, entity, mention.get("str")))
    unread = len(root.findall(".//Relation")) + len(root.findall(".//Reaction"))
    notices.add("relations and normalised reactions, left out", source, unread)
    # The task's unannotated labels have the same shape, with nothing under <Mentions>.
    annotated = any(annotations.values())
    for id, section_element in sections.items():
        name, text = f"{source.id}.{id}", "".join(section_element.itertext())
        extra = {"drug": root.get("drug", source.path.stem), "section": section_element.get("name", id)}
        if annotated:
            yield document_from(name, text, annotations[id], notices, extra=extra)
        else:
            yield Document(name, text, annotated=False, extra=extra)
