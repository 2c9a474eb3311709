"""The sentence splitter."""

import re
from itertools import pairwise

import sentencex

from disco_ner.core import Fragment
from disco_ner.text.abbreviations import goes_on, lettered_ends
from disco_ner.text.lines import blocks, cell_starts
from disco_ner.text.plain import Plain

# sentencex gets plain spaces for line breaks, and no lone surrogate, which it cannot encode.
_BLANKED = re.compile(r"[^\S ]|[\ud800-\udfff]")
_NO_WORD = re.compile(r"[\W\d]*|\W*[a-zA-Z][.)]\s*")  # such as the number of a list item


def plain_sentences(text: str) -> list[Fragment]:
    """The sentences of a plain text, trimmed. Together they cover all but its white space."""
    cuts: list[int] = []
    for start, end in blocks(text):
        block, seen = own if (own := text[start:end]).isprintable() else _BLANKED.sub(" ", own), 0
        cuts += start, *(start + at for at in lettered_ends(block))
        cuts += (start + at for at in cell_starts(own))
        for boundary in sentencex.get_sentence_boundaries("en", block)[:-1]:
            at = boundary["end_index"]
            if not (_NO_WORD.fullmatch(block, seen, at) or goes_on(block, at)):
                cuts.append(start + at)
            seen = at
    return _between(text, sorted(cuts))


def sentence_ranges(stored: str) -> list[Fragment]:
    """The same for a text as it is stored. Any markup goes with the sentence before it."""
    plain = Plain.of(stored)
    return _between(stored, [0, *(start for start, _ in plain.stored(plain_sentences(plain.text)[1:]))])


def _between(text: str, cuts: list[int]) -> list[Fragment]:
    pieces = ((start, end, text[start:end]) for start, end in pairwise([*cuts, len(text)]))
    return [(end - len(one.lstrip()), start + len(one.rstrip())) for start, end, one in pieces if one.strip()]
