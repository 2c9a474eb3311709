"""From annotations as a file wrote them to a document, settling how their offsets were counted."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product
from typing import Any

from disco_ner.core import DiscoError, Document, Entity, Fragment, fragment_problem
from disco_ner.io.notices import Notices
from disco_ner.text.tokens import token_ranges

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CR_OF_CRLF = "\ufffe"  # not a character, so no text holds it


@dataclass(frozen=True)
class Annotation:
    """An entity as written, where it was written, and the text that the file quotes for it."""

    place: str
    entity: Entity
    quote: str | None = None


def document_from(
    id: str,
    text: str,
    annotations: Sequence[Annotation],
    notices: Notices,
    *,
    extra: Mapping[str, Any] | None = None,
    counting_is_known: bool = False,
) -> Document:
    """Make a document from a file's annotations, checking their offsets and repairing miscounted ones.

    Other tools skip CRs, count a byte-order mark, or count in UTF-16 units or bytes. The counting that fits
    most annotations is taken for the whole document. Quotes decide; a format without them has only token
    edges to go by. `counting_is_known` turns that guess off, for a format that defines its counting.
    """
    entities = [annotation.entity for annotation in annotations]
    quoted = any(annotation.quote for annotation in annotations)
    if quoted or (annotations and not counting_is_known and "\r\n" in text):
        entities = _recounted(text, annotations, quoted, notices)
    for annotation, entity in zip(annotations, entities, strict=True):
        if problem := fragment_problem(text, entity.fragments):
            raise DiscoError(
                f"{annotation.place}: {problem}. Correct the offsets, or check that the text is the "
                "one that was annotated."
            )
        if annotation.quote and not _quotes(text, entity.fragments, annotation.quote):
            notices.add("quotes that differ from the text at their offsets, which stand", annotation.place)
        if not annotation.quote and any(_splits_word(text, at) for f in entity.fragments for at in f):
            notices.add(
                "entities that start or end inside a word, as shifted offsets would", annotation.place
            )
    document = Document(id, text, entities, extra=extra or {})
    notices.add("repeated annotations, merged", id, len(entities) - len(document.entities))
    return document


def from_utf16(text: str) -> Callable[[Sequence[Fragment]], Sequence[Fragment]]:
    """Turns offsets as Java and JavaScript count them, with two for an emoji, into ours."""
    seconds = [match.start() + number for number, match in enumerate(_ASTRAL.finditer(text), 1)]
    return lambda fragments: [
        (a - bisect_left(seconds, a), b - bisect_left(seconds, b)) for a, b in fragments
    ]


def _splits_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalpha()


def _recounted(text: str, annotations: Sequence[Annotation], quoted: bool, notices: Notices) -> list[Entity]:
    starts, ends = (set(), set()) if quoted else _token_edges(text)

    def fit(entities: Sequence[Entity]) -> int:
        if quoted:
            pairs = zip(entities, annotations, strict=True)
            return sum(not a.quote or _quotes(text, e.fragments, a.quote) for e, a in pairs)
        return sum(all(start in starts and end in ends for start, end in e.fragments) for e in entities)

    best, repair = [annotation.entity for annotation in annotations], None
    best_fit = fit(best)
    if best_fit < len(annotations):
        written = best
        for name, counted in _countings(text, quoted):
            moved = [replace(e, fragments=_moved(e.fragments, counted)) for e in written]
            if (moved_fit := fit(moved)) > best_fit and moved_fit * 2 >= len(annotations):
                best, best_fit, repair = moved, moved_fit, name
    if repair:
        notices.add(f"documents whose offsets were counted {repair}, repaired", annotations[0].place)
    return best


def _token_edges(text: str) -> tuple[set[int], set[int]]:
    tokens = token_ranges(text)
    return {start for start, _ in tokens}, {end for _, end in tokens}


def _countings(text: str, quoted: bool) -> Iterator[tuple[str, list[int]]]:
    """Each other way to count, as a name and the offset that it gives each position in the text."""
    units = {"": ""}
    if quoted and not text.isascii():
        units |= {"in UTF-16 units": "utf-16-le", "in UTF-8 bytes": "utf-8"}
    line_ends = ["", "without CR"] if "\r\n" in text else ["", "with CR"]
    marked = text.replace("\r\n", _CR_OF_CRLF + "\n")
    marks = [0, 1, 3] if quoted else [0]
    for mark, line_end, (unit, codec) in product(marks, line_ends, units.items()):
        if not (mark or line_end or unit):
            continue
        widths = {
            c: len(c.encode(codec, "replace")) // len(" ".encode(codec)) if codec else 1 for c in set(text)
        }
        widths |= {_CR_OF_CRLF: int(not line_end), "\n": 1 + (line_end == "with CR")}
        name = " and ".join(filter(None, [unit, line_end, "with a byte-order mark" if mark else ""]))
        yield name, list(accumulate(map(widths.__getitem__, marked), initial=mark))


def _moved(fragments: Sequence[Fragment], counted: list[int]) -> Sequence[Fragment]:
    return [(bisect_left(counted, start), bisect_left(counted, end)) for start, end in fragments]


def _quotes(text: str, fragments: Sequence[Fragment], quote: str) -> bool:
    """Whether the quote is the fragments' words, in any order."""
    if any(end > len(text) for _, end in fragments):
        return False
    pieces = [text[start:end] for start, end in fragments]
    if sorted(" ".join(pieces).split()) == sorted(quote.split()):
        return True
    return "".join(pieces) == quote
