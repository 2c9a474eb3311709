"""Multi-label BIO: mentions are stacked in rows, and a token's tag is its column, such as B+B or O+I."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from disco_ner.schemes.runs import OUTSIDE, Run, Shape, join


def encode(length: int, shapes: Iterable[Shape]) -> list[str]:
    """Tag each mention in the first row that is free from its start on. Only its first token is B."""
    rows: list[list[str]] = []
    for shape in sorted(set(shapes), key=lambda shape: (shape[0][0], shape[-1][1], shape)):
        first = shape[0][0]
        row = next((row for row in rows if len(row) <= first), None)
        if row is None:
            rows.append(row := [])
        for start, end in shape:
            row += [OUTSIDE] * (start - len(row)) + ["I"] * (end - start)
        row[first] = "B"
    columns = zip_longest([OUTSIDE] * length, *rows, fillvalue=OUTSIDE)
    return ["+".join(column[1:]).rstrip("O+") or OUTSIDE for column in columns]


def decode(tags: Sequence[str]) -> set[Shape]:
    """In each row, B opens a mention and I extends the latest."""
    groups: list[list[Run]] = []
    latest: dict[int, list[Run]] = {}
    for at, column in enumerate(tags):
        for row, tag in enumerate(column.split("+")):
            if tag == "B" or (tag == "I" and row not in latest):
                latest[row] = []
                groups.append(latest[row])
            if tag != OUTSIDE:
                latest[row].append(Run(at, at + 1, ""))
    return {join(group) for group in groups}


def may_follow(previous: str, tag: str) -> bool:
    """An I may come after a gap, so no pair of tags is wrong by itself."""
    return True
