"""The tokeniser."""

import re

from disco_ner.core import Fragment

# Annotators mark parts of "hip/knee", "non-tender" and "Grade3", so a token is small: a run of
# letters with their accents, a number, or any other single character. Words that have run
# together ("painNo fever") part at the capital.
_TOKEN = re.compile(r"[A-Z]?[a-z]{3,}(?=[A-Z])|[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*|\d+(?:\.\d+)?|\S")


def token_ranges(text: str, start: int = 0, end: int | None = None) -> list[Fragment]:
    """The tokens of `text[start:end]`, as offsets into `text`. They cover all but its white space."""
    return list(map(re.Match.span, _TOKEN.finditer(text, start, len(text) if end is None else end)))


def words_of(text: str) -> list[str]:
    return _TOKEN.findall(text)
