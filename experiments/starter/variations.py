"""Notes as other hospitals would store them: in one letter case, or wrapped."""

import random
import re
import textwrap
from collections.abc import Callable
from dataclasses import replace

from disco_ner import Document

_STRESSED = 0.03


def recased(document: Document, case: Callable[[str], str]) -> Document:
    """A character that would become two stays as it is, so that no offset moves."""
    return replace(document, text="".join(new if len(new := case(c)) == 1 else c for c in document.text))


def stressed(document: Document, rng: random.Random) -> Document:
    """With a few entities and other words in capitals or Title Case, which mark no boundary in real notes."""
    text = document.text
    phrases = [
        match.span() for match in re.finditer(r"\S+(?: \S+){0,2}", text) if rng.random() < _STRESSED / 8
    ]
    phrases += [(entity.start, entity.end) for entity in document.entities if rng.random() < _STRESSED]
    for start, end in phrases:
        if len(new := rng.choice((str.upper, str.title))(text[start:end])) == end - start:
            text = text[:start] + new + text[end:]
    return replace(document, text=text)


def wrapped(document: Document, columns: int) -> Document:
    """With a line break in place of the last space of each full line."""

    def broken(paragraph: re.Match[str]) -> str:
        text, at = list(paragraph[0]), 0
        lines = textwrap.wrap(
            paragraph[0],
            columns,
            expand_tabs=False,
            break_long_words=False,
            break_on_hyphens=False,
            replace_whitespace=False,
        )
        for line in lines[:-1]:
            at = paragraph[0].index(line, at) + len(line)
            text[at] = "\n"
        return "".join(text)

    return replace(document, text=re.sub(r"[^\r\n]+", broken, document.text))
