"""Telling a line break that only wraps prose from one that ends a heading, list item or table row."""

import re
from collections.abc import Iterator

from disco_ner.core import Fragment

_LINE = re.compile(r"([^\r\n\f\v\u2028\u2029]*)(?:\r\n|[\r\n\f\v\u2028\u2029]|\Z)")
_LIST_ITEM = re.compile(r"(?:[-*+#>–—o]\s|[•·▪◦●■□‣]|-(?=[^\W\d])|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})[.)]\s)")
_HEADING = re.compile(r"[A-Z][\w/&'-]*(?: [\w/&'-]+){0,4}:(?:\s|$)")
# Cells are parted by tabs, bars or wide gaps. Typists also leave gaps after a sentence or a bullet.
_TABLE_ROW = re.compile(r"\t|\||[^\s.:;!?] {3,}\S|[^\s.:;,!?] {2}[<>(]?\d")
_UNFINISHED = re.compile(
    r"(?:[,(/&]|\w-|\b(?i:an|and|are|as|at|but|by|for|from|had|has|her|his|in|is|of|on|or|the|to|was|were|"
    r"with|without)| a)$"
)
_SENTENCE_END = re.compile(r"[.!?][\"')\]]*(?:\s|$)")

_NARROWEST, _WIDEST = 40, 132  # the columns at which editors and report systems wrap


def blocks(text: str) -> Iterator[Fragment]:
    """The stretches of text that no sentence reaches out of."""
    matches = list(_LINE.finditer(text))
    wraps = _wraps([match[1] for match in matches])
    start = 0
    for match, wrapped in zip(matches, wraps, strict=True):
        if not wrapped:
            if text[start : match.end(1)].strip():
                yield start, match.end(1)
            start = match.end()


def _wraps(raw_lines: list[str]) -> list[bool]:
    """For each line, whether its sentence may go on in the next."""
    lines = [line.strip() for line in raw_lines]
    rows = [bool(_TABLE_ROW.search(_without_marker(line))) for line in lines]
    widths = [len(line.rstrip()) for line in raw_lines]
    margin = max((w for w, row in zip(widths, rows, strict=True) if not row and w <= _WIDEST), default=0)
    wraps = [False] * len(lines)
    ends_as_prose = False  # whether the text from the next line on reaches a full stop unbroken
    for at in range(len(lines) - 2, -1, -1):
        line, following = lines[at], lines[at + 1]
        ends_as_prose = bool(_SENTENCE_END.search(following)) or (wraps[at + 1] and ends_as_prose)
        if not line or not following or rows[at] or rows[at + 1] or _LIST_ITEM.match(following):
            continue
        if line.endswith(":") or _HEADING.match(following):
            continue
        if _UNFINISHED.search(line, max(0, len(line) - len("without"))):
            wraps[at] = True
        elif following[0].islower():
            wraps[at] = ends_as_prose or widths[at] >= _NARROWEST
        else:
            no_room = widths[at] + 1 + len(following.split(None, 1)[0]) > 0.9 * margin
            wraps[at] = ends_as_prose and no_room and _NARROWEST <= widths[at] <= margin
    return wraps


def _without_marker(line: str) -> str:
    marker = _LIST_ITEM.match(line)
    return line[marker.end() :].lstrip() if marker else line
