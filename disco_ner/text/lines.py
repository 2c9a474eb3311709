"""Telling a line break that only wraps prose from one that ends a heading, list item or table row."""

import re
from collections.abc import Iterator

from disco_ner.core import Fragment

_LINE = re.compile(r"([^\r\n\f\v\u2028\u2029]*)(?:\r\n|[\r\n\f\v\u2028\u2029]|\Z)")
_LIST_ITEM = re.compile(
    r"[-*+#>–—o]\s|[•·▪◦●○■□‣➢→✓☐☑☒\uf0a7\uf0b7]|[-*#](?=[^\W\d])|\[[ xX+-]?\]|#\d{1,2}\b"
    r"|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})[.)]\s|\(?\d{1,2}[.)](?=[^\W\d])"
)
_HEADING = re.compile(r"[A-Z][\w/&'-]*(?: [\w/&'-]+){0,4}:(?:\s|$)")
# Cells are parted by tabs, bars or wide gaps. Typists also leave gaps after a sentence or a bullet.
_RULED = re.compile(r"[\t|]")
_GAP = re.compile(r"(?<=[^\s.:;!?]) {3,}(?=\S)|(?<=[^\s.:;,!?]) {2}(?=[<>(]?\d)")
_WORDS_A_CELL = 3
_BETWEEN_CELLS = re.compile(
    r"(?<=[^\W\d]{2}) *\t\s*(?=[A-Z][^\W\d]{2})(?!(?i:high|low|abnormal|positive|elevated))"
)
_UNFINISHED = re.compile(
    r"(?:[,(/&]|\w-|\b(?i:an|and|are|as|at|but|by|for|from|had|has|her|his|in|is|of|on|or|the|to|was|were|"
    r"with|without)| a)$"
)
_SENTENCE_END = re.compile(r"[.!?][\"')\]]*(?:\s|$)")

# A short line is prose, and no item of a list, if it has a word that builds a clause.
_CLAUSE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|denies|reports|shows?|with|he|she)\b|^the ", re.IGNORECASE
)

_NARROWEST, _WIDE, _WIDEST = 30, 40, 132  # the columns at which editors and report systems wrap
_ENOUGH_FULL_LINES = 3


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


def cell_starts(line: str) -> list[int]:
    """Where a row's tabs part short cells that both have words. A value stays with the name before it."""
    if "\t" not in line or max(len(cell.split()) for cell in line.split("\t")) > 2 * _WORDS_A_CELL:
        return []
    return [match.end() for match in _BETWEEN_CELLS.finditer(line)]


def _wraps(raw_lines: list[str]) -> list[bool]:
    """For each line, whether its sentence may go on in the next."""
    lines = [line.strip() for line in raw_lines]
    rows = _table_rows([line[len(_marker(line)) :].lstrip() for line in lines])
    widths = [len(line.rstrip()) for line in raw_lines]
    margin = max((w for w, row in zip(widths, rows, strict=True) if not row and w <= _WIDEST), default=0)
    # A line is full if the next word would hardly have fitted. Some fonts are not of one width.
    full = [
        _NARROWEST <= width <= margin < (width + 1 + len(following.split(None, 1)[0])) / 0.9
        if following
        else False
        for width, following in zip(widths, lines[1:], strict=False)
    ]
    # The longest lines of any list are full too, but only wrapping leaves a line on a word such as "of".
    unfinished = [bool(_UNFINISHED.search(line, max(0, len(line) - len("without")))) for line in lines]
    wrapped = sum(full) >= _ENOUGH_FULL_LINES and any(map(all, zip(full, unfinished, strict=False)))
    wraps = [False] * len(lines)
    ends_as_prose = False  # whether the text from the next line on reaches a full stop unbroken
    for at in range(len(lines) - 2, -1, -1):
        line, following = lines[at], lines[at + 1]
        ends_as_prose = bool(_SENTENCE_END.search(following)) or (wraps[at + 1] and ends_as_prose)
        if not line or not following or rows[at] or rows[at + 1] or _LIST_ITEM.match(following):
            continue
        if (line.endswith(":") and not full[at]) or _HEADING.match(following):
            continue
        prose = bool(_CLAUSE.search(line) or _SENTENCE_END.search(line, len(_marker(line))))
        if unfinished[at]:
            wraps[at] = True
        elif following[0].islower() and prose:
            wraps[at] = ends_as_prose or widths[at] >= _WIDE
        elif following[0].islower() or not following[0].isalpha() or line.isupper():
            wraps[at] = full[at] and (wrapped or (ends_as_prose and widths[at] >= _WIDE))
        else:
            wraps[at] = full[at] and ends_as_prose and widths[at] >= _WIDE
    return wraps


def _table_rows(lines: list[str]) -> list[bool]:
    """Prose has stray gaps too. So gaps make a row only if its cells are short, and it is not alone."""
    gaps = [len(_GAP.findall(line)) if "  " in line else 0 for line in lines]
    spaced = [
        n > 0 and len(line.split()) <= _WORDS_A_CELL * (n + 1) for n, line in zip(gaps, lines, strict=True)
    ]
    return [
        bool(_RULED.search(line)) or (spaced[at] and sum(spaced[max(0, at - 1) : at + 2]) > 1)
        for at, line in enumerate(lines)
    ]


def _marker(line: str) -> str:
    """The bullet or number that a line opens with."""
    return match[0] if (match := _LIST_ITEM.match(line)) else ""
