"""The sentence splitter."""

import re

import sentencex

from disco_ner.core import Fragment
from disco_ner.text.lines import blocks

# sentencex gets plain spaces for line breaks, and no lone surrogate, which it cannot encode.
_BLANKED = re.compile(r"[\s\ud800-\udfff]")
_NO_WORD = re.compile(r"[\W\d]*|\W*[a-zA-Z][.)]\s*")  # such as the number of a list item


def sentence_ranges(text: str) -> list[Fragment]:
    """The sentences of a text, trimmed. Together they cover all but its white space."""
    ranges = []
    for start, end in blocks(text):
        block = _BLANKED.sub(" ", text[start:end])
        cuts, seen = [0], 0
        for boundary in sentencex.get_sentence_boundaries("en", block)[:-1]:
            if not _NO_WORD.fullmatch(block, seen, boundary["end_index"]):
                cuts.append(boundary["end_index"])
            seen = boundary["end_index"]
        for left, right in zip(cuts, [*cuts[1:], len(block)], strict=True):
            piece = text[start + left : start + right]
            if piece.strip():
                ranges.append((start + right - len(piece.lstrip()), start + left + len(piece.rstrip())))
    return ranges
