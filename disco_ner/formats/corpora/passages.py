"""A document that comes as passages at offsets, as in BioC and BigBio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from disco_ner.core import DiscoError, Document, Entity, limits, quote
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.io.notices import Notices


@dataclass(frozen=True)
class Passage:
    """A piece of a document's text. Its offset and its annotations count from the start of the document."""

    offset: int
    text: str
    annotations: Sequence[Annotation] = ()


def concepts_in(ids: str) -> list[dict[str, str]]:
    """Several ids have | between them, and -1 or - stands for none."""
    return [{"id": id} for id in map(str.strip, ids.split("|")) if id not in ("", "-", "-1")]


def joined(
    id: str,
    passages: Sequence[Passage],
    annotations: Sequence[Annotation],
    place: str,
    notices: Notices,
    extra: Mapping[str, Any],
) -> Document:
    """Make one document of passages, each at its offset, with line breaks filling the space between.

    A passage that would overlap an earlier one is moved after it.
    """
    pieces: list[str] = []
    placed, length = list(annotations), 0
    for passage in sorted(passages, key=lambda passage: passage.offset):
        if not 0 <= passage.offset <= limits.CHARACTERS:
            raise DiscoError(
                f"{place}: a passage's offset must be from 0 to {limits.CHARACTERS:,}. Correct it."
            )
        if (
            length
            and passage.offset != length + 1
            and _fit(passage, length + 1) > _fit(passage, passage.offset)
        ):
            notices.add("passages whose offset disagrees with their annotations, put where those say", place)
            passage = replace(passage, offset=length + 1)
        start = passage.offset if passage.offset >= length else length + 1
        notices.add("passages that overlap an earlier one, moved after it", place, start != passage.offset)
        pieces += ["\n" * (start - length), passage.text]
        length, room = start + len(passage.text), len(passage.text.encode(errors="replace"))
        # A passage's own annotations are counted within it, since offsets in bytes start afresh at each.
        own = []
        for annotation in passage.annotations:
            entity = _moved(annotation.entity, -passage.offset)
            if all(a >= 0 and b <= room for a, b in entity.fragments):
                own.append(replace(annotation, entity=entity))
            else:
                placed.append(annotation)
        settled = document_from(id, passage.text, own, notices).entities
        placed += (Annotation(place, _moved(entity, start), entity.text) for entity in settled)
    return document_from(id, "".join(pieces), placed, notices, extra=extra)


def _fit(passage: Passage, offset: int) -> int:
    """How many of its annotations quote its text, if it is at this offset. BC5CDR's offsets count &apos;."""
    moved = ((_moved(one.entity, -offset).fragments, one.quote) for one in passage.annotations)
    return sum(fragments[0][0] >= 0 and quote(passage.text, fragments) == said for fragments, said in moved)


def _moved(entity: Entity, by: int) -> Entity:
    return replace(entity, fragments=[(start + by, end + by) for start, end in entity.fragments])
