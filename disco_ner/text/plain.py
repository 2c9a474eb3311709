"""A note as a person reads it, and the way back to the note as it is stored.

Record systems export notes with markup, and text from a PDF has soft hyphens and ligatures. Models and
linkers read the plain text, while entities keep offsets into the stored one.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from disco_ner.core import Document, Entity, Fragment, quote
from disco_ner.text.abbreviations import idle_stops
from disco_ner.text.markup import Edit, markup_edits

_UNSEEN = r"\xad(?:\r\n?|\n)?|[\u200b-\u200f\u2060\ufeff]"  # a soft hyphen at a line's end parts no word
_TYPESET = re.compile(rf"{_UNSEEN}|(?P<seen>[\ufb00-\ufb06œŒæÆ\xa0\u202f\u2010\u2011])")
_EXPORTED = re.compile(r"\s*(?:\{\\rtf|<(?:!doctype|\?xml|html|head|body|div|p|h\d|table)\b)", re.IGNORECASE)
_SPELT = {"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "\u2010": "-", "\u2011": "-"}


@dataclass(frozen=True)
class Plain:
    """Character n of `text` stands for the stored characters from `starts[n]` to `ends[n]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def verbatim(cls, stored: str) -> Self:
        return cls(stored, range(len(stored)), range(1, len(stored) + 1))

    @classmethod
    def of(cls, stored: str) -> Self:
        plain = cls.verbatim(stored)
        for edits in (markup_edits, _typesetting, idle_stops):
            plain = plain._edited(edits(plain.text))
        return plain

    @property
    def is_verbatim(self) -> bool:
        return isinstance(self.starts, range)

    def stored(self, ranges: Iterable[Fragment]) -> list[Fragment]:
        """Where ranges of the plain text lie in the stored one."""
        if self.is_verbatim:
            return list(ranges)
        return [(self.starts[start], self.ends[end - 1]) for start, end in ranges]

    def plain(self, ranges: Iterable[Fragment]) -> list[Fragment]:
        """Where ranges of the stored text lie in the plain one. A range of nothing but markup is empty."""
        if self.is_verbatim:
            return list(ranges)
        return [(bisect_right(self.ends, start), bisect_left(self.starts, end)) for start, end in ranges]

    def quote(self, fragments: Iterable[Fragment]) -> str:
        """The plain words of an entity."""
        return quote(self.text, self.plain(fragments))

    def _edited(self, edits: Iterable[Edit]) -> Self:
        pieces: list[str] = []
        starts, ends, at = array("i"), array("i"), 0
        for start, end, reading in edits:
            pieces += self.text[at:start], reading
            starts.extend(self.starts[at:start])
            ends.extend(self.ends[at:start])
            for _ in reading:
                starts.append(self.starts[start])
                ends.append(self.ends[end - 1])
            at = end
        if not pieces:
            return self
        starts.extend(self.starts[at:])
        ends.extend(self.ends[at:])
        return type(self)("".join(pieces) + self.text[at:], starts, ends)


def plain_mentions(document: Document) -> list[tuple[Entity, str]]:
    """Each entity with its plain words."""
    plain = Plain.of(document.text if document.entities else "")
    return [(entity, plain.quote(entity.fragments)) for entity in document.entities]


def shown(document: Document) -> Plain:
    """What to draw: a whole HTML or RTF note as its plain text, unless that would hide an entity.

    Any other note stays as stored, with whatever stray markup it has.
    """
    if _EXPORTED.match(document.text):
        plain = Plain.verbatim(document.text)._edited(markup_edits(document.text))
        if all(plain.quote(entity.fragments).strip() for entity in document.entities):
            return plain
    return Plain.verbatim(document.text)


def readable(document: Document) -> Document:
    """The document with the text that is `shown`."""
    if (plain := shown(document)).text == document.text:
        return document
    entities = [replace(entity, fragments=plain.plain(entity.fragments)) for entity in document.entities]
    return replace(document, text=plain.text, entities=entities)


def _typesetting(text: str) -> Iterator[Edit]:
    for match in () if text.isascii() else _TYPESET.finditer(text):
        seen = match["seen"] or ""
        yield *match.span(), _SPELT.get(seen) or unicodedata.normalize("NFKC", seen)
