"""Entities on a terminal: each on a row of its own under its sentence, with dots for its gaps."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from disco_ner.core import Document, Entity, Fragment, assertion_of, each_document
from disco_ner.display.console import console
from disco_ner.text.plain import readable
from disco_ner.text.sentences import sentence_ranges

# A note must not be able to move the cursor or reorder a line.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
_ASSERTIONS = {  # a sign before the caption, and a style for the words
    "present": ("", ""),
    "absent": ("× ", "strike"),
    "possible": ("? ", "italic"),
    "hypothetical": ("~ ", "italic"),
}
_NARROWEST = 20


def show(documents: Document | Iterable[Document]) -> None:
    """Print documents so that the gaps and shared words of their entities are plain to see."""
    screen = console(soft_wrap=True)
    for document in map(readable, each_document(documents)):
        for line in render(document, screen.width):
            screen.print(line)


def render(document: Document, width: int) -> Iterator[Text]:
    text, count = printable(document.text), len(document.entities)
    yield Text(f"{printable(document.id)}: {count} {'entity' if count == 1 else 'entities'}", "bold")
    room = max(_NARROWEST, width - max((cell_len(_caption(e)) for e in document.entities), default=0) - 8)
    upcoming = [(entity, number) for number, entity in enumerate(document.entities, 1)][::-1]
    active: list[tuple[Entity, int]] = []
    for start, end in _lines(text, sentence_ranges(document.text), room):
        while upcoming and upcoming[-1][0].start < end:
            active.append(upcoming.pop())
        line = Text(text[start:end])
        rows = []
        for entity, number in active:
            if parts := [(max(a, start), min(b, end)) for a, b in entity.fragments if a < end and b > start]:
                for left, right in parts:
                    line.stylize("bold underline", left - start, right - start)
                rows.append(_row(text, (start, end), entity, parts, number))
        yield line
        yield from rows
        active = [(entity, number) for entity, number in active if entity.end > end]
    yield Text()


def _row(text: str, line: Fragment, entity: Entity, parts: Sequence[Fragment], number: int) -> Text:
    """Draw an entity's part of one line. One that spreads over several lines has its number on each row."""
    colour = _COLOURS[(number - 1) % len(_COLOURS)]
    _, style = _ASSERTIONS[assertion_of(entity.attributes)]
    start, end = line
    at = max(start, entity.start)
    row = Text(" " * cell_len(text[start:at]))
    for left, right in parts:
        row.append(_dots(text[at:left]), "dim").append(text[left:right], f"{colour} {style}")
        at = right
    if entity.end > end:
        row.append(_dots(text[at:end]) + "…", "dim")
    row.pad_right(cell_len(text[start:end]) + 2 - row.cell_len)
    whole = start <= entity.start and entity.end <= end
    return row.append(_caption(entity) + ("" if whole else f" #{number}"), colour)


def _dots(gap: str) -> str:
    words = gap.strip()
    return gap.replace(words, "·" * cell_len(words), 1)


def _caption(entity: Entity) -> str:
    return _ASSERTIONS[assertion_of(entity.attributes)][0] + printable(entity.caption)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _lines(text: str, sentences: Iterable[Fragment], width: int) -> Iterator[Fragment]:
    for start, end in sentences:
        for piece in textwrap.wrap(text[start:end], width):
            start = text.index(piece, start)
            yield start, start + len(piece)
            start += len(piece)
