"""Knowtator XML, which holds the annotations of ShARe's 2013 training set."""

from disco_ner.core import DiscoError, Entity
from disco_ner.formats.corpora import pipes
from disco_ner.formats.corpora.offsets import Annotation
from disco_ner.io import xml
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source


def recognises(source: Source) -> bool:
    return source.suffix == ".xml" and "textSource" in source.head()


def parse(source: Source, notices: Notices) -> tuple[str, list[Annotation]]:
    """The report that the file names, and its annotations."""
    root = xml.parse(source, notices)
    classes = {element.get("id"): element for element in root.iter("classMention")}
    values = {
        slot.get("id"): value.get("value", "")
        for slot in root.iter("stringSlotMention")
        for value in slot.findall("stringSlotMentionValue")[:1]
    }
    annotations = []
    for element in root.iter("annotation"):
        place, mention = element.attrib[xml.PLACE], element.find("mention")
        described = None if mention is None else classes.get(mention.get("id"))
        kind = None if described is None else described.find("mentionClass")
        if described is None or kind is None:
            raise DiscoError(f"{place}: no <classMention> gives this annotation's type. Add one.")
        slots = [values[id] for s in described.iter("hasSlotMention") if (id := s.get("id")) in values]
        notices.add("Knowtator slots after the concept, left out", place, len(slots[1:]))
        spans = [(xml.numbers(s, "start")[0], xml.numbers(s, "end")[0]) for s in element.iter("span")]
        entity = Entity(xml.attribute(kind, "id"), spans, concepts=pipes.concepts_from("".join(slots[:1])))
        quote = element.findtext("spannedText", "").replace(" ... ", " ")
        annotations.append(Annotation(place, entity, quote or None))
    return xml.attribute(root, "textSource"), annotations
