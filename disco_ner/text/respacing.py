"""Carrying entities from a tagger's tokens back to the texts that the tokens came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest

from disco_ner.core import DiscoError, Document

TOKENIZED = "tokenized"
"""The field of a document whose text was put together from tokens, so that its spaces mean nothing.
It gives the file and line of the first token."""


def respaced(tokenized: Sequence[Document], originals: Sequence[Document]) -> Iterator[Document]:
    """The originals with the others' entities. End to end, the texts may differ only in white space."""
    squeezed = ["".join(document.text.split()) for document in tokenized]
    whole, waiting = "".join(squeezed), []
    for document, before in zip(tokenized, accumulate(map(len, squeezed), initial=0), strict=False):
        places = _places(document.text)
        waiting += [
            ([(before + bisect_left(places, a), before + bisect_left(places, b)) for a, b in e.fragments], e)
            for e in document.entities
        ]
    waiting.reverse()
    first = 0
    for original in originals:
        places, own = _places(original.text), "".join(original.text.split())
        last = first + len(own)
        if own != whole[first:last]:
            at = next(i for i, (a, b) in enumerate(zip_longest(own, whole[first:last])) if a != b)
            raise DiscoError(
                f"{_line(tokenized, squeezed, first + at)}: the tagged tokens stop matching "
                f"document {original.id} at "
                f"character {places[at]}. "
                "Have the tagger give back every token of the gold corpus, unchanged and in order."
            )
        entities = []
        while waiting and waiting[-1][0][0][0] < last:
            ranges, entity = waiting.pop()
            if ranges[-1][1] > last:
                raise DiscoError(
                    f"Document {original.id}: a tagged entity runs past its end. Keep the blank lines that "
                    "part sentences."
                )
            fragments = [(places[a - first], places[b - first - 1] + 1) for a, b in ranges]
            entities.append(replace(entity, fragments=fragments))
        yield replace(original, entities=entities, annotated=True)
        first = last
    if first < len(whole):
        raise DiscoError(
            "The tagged tokens go on after the gold's last document. Tag the gold corpus itself."
        )


def _places(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if not character.isspace()]


def _line(tokenized: Sequence[Document], squeezed: Sequence[str], at: int) -> str:
    """Where the character that is not white space, of this number, was written. Each space was a line end."""
    ends = list(accumulate(map(len, squeezed)))
    index = min(bisect_right(ends, at), len(ends) - 1)
    document, within = tokenized[index], at - ends[index] + len(squeezed[index])
    spaces = [*_places(document.text), len(document.text)][within] - within
    origin = document.extra[TOKENIZED]
    return f"{origin.get('file')}:{origin.get('line', 0) + spaces}"
