"""Where a note's HTML or RTF markup lies, and what plain text each piece of it stands for.

Libraries that strip markup give only the result, and entities need the offset of every character in it.
"""

import re
from collections.abc import Iterator
from html import unescape
from html.entities import html5

Edit = tuple[int, int, str]
"""A range of a text, and what to read in its place."""

_PARAGRAPHS = (
    "p li dt dd h1 h2 h3 h4 h5 h6 hr ul ol dl table blockquote pre section article header footer body"
)
_LINES, _CELLS = "div tr caption center", "td th"
_INLINE = (
    "a abbr b big cite code col colgroup del em font html i img ins label link mark meta nobr s small span "
    "strike strong sub sup tbody tfoot thead tt u wbr"
)
_TAGS = {
    name: stands_for
    for names, stands_for in ((_PARAGRAPHS, "\n\n"), (f"br {_LINES}", "\n"), (_CELLS, "\t"), (_INLINE, ""))
    for name in names.split()
}
# Only a known name with well-formed attributes is a tag, so "K <3.5 and >2" and "<NAME>" stay text.
_ATTRIBUTE = r"""\s+(?:[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|nowrap|noshade|hidden)"""
_HTML = re.compile(
    rf"</?(?P<tag>{'|'.join(_TAGS)}|[a-z]\w{{0,3}}:\w+)(?:{_ATTRIBUTE})*+\s*/?>(?P<line_end>\r\n?|\n)?"
    r"|<(?P<unseen>head|style|script|title)\b[^<>]*>|(?P<comment><!--)|<(?:!doctype|\?xml)[^<>]*>"
    r"|&(?P<entity>#\d{1,7};|#x[\da-f]{1,6};|\w{2,32};)",
    re.IGNORECASE,
)

_RTF = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([\da-fA-F]{2})|\\(.)|([{}])|[\r\n]+", re.DOTALL)
_RTF_UNSEEN = {"*", "fonttbl", "colortbl", "stylesheet", "info", "pict", "object", "fldinst", "listtable"}
_RTF_CHARACTERS = {
    **dict.fromkeys(("par", "line", "row", "page", "sect", "\n", "\r"), "\n"),
    **dict.fromkeys(("tab", "cell", "nestcell"), "\t"),
    **dict.fromkeys(("~", "emspace", "enspace", "qmspace"), " "),
    **{"_": "-", "\\": "\\", "{": "{", "}": "}", "bullet": "•", "endash": "–", "emdash": "—"},
    **{"lquote": "'", "rquote": "'", "ldblquote": '"', "rdblquote": '"'},
}


def markup_edits(text: str) -> Iterator[Edit]:
    """In order. A text with no markup has none."""
    if text[:100].lstrip().startswith(r"{\rtf"):
        return _rtf_edits(text)
    return _html_edits(text) if "<" in text or "&" in text else iter(())


def _html_edits(text: str) -> Iterator[Edit]:
    at, line_is_empty, unclosed = 0, True, set()
    while match := _HTML.search(text, at):
        line_is_empty = line_is_empty and not text[at : match.start()].strip()
        at, reading = match.end(), ""
        if match["entity"]:
            known = match["entity"] in html5 or match["entity"][0] == "#"
            reading, line_is_empty = unescape(match[0]) if known else match[0], False
        elif name := (match["tag"] or "").lower():
            reading = _TAGS.get(name) or match["line_end"] or ""
            if name in f"{_LINES} {_CELLS}".split() and line_is_empty:  # as in </div><div>
                reading = ""
            line_is_empty = line_is_empty or reading.endswith(("\n", "\r"))
        elif match["unseen"] or match["comment"]:
            closing = f"</{match['unseen'].lower()}>" if match["unseen"] else "-->"
            end = None if closing in unclosed else re.compile(closing, re.IGNORECASE).search(text, at)
            if end:
                at = end.end()
            else:
                unclosed.add(closing)
        yield match.start(), at, reading


def _rtf_edits(text: str) -> Iterator[Edit]:
    groups = [(False, 1)]  # for each open group: whether it is unseen, and how long a \u's stand-in is
    at, stand_in, code_page = 0, 0, "cp1252"
    for match in _RTF.finditer(text):
        word, number, byte, symbol, brace = match.groups()
        unseen, length = groups[-1]
        skipped = match.start() - at if unseen else min(stand_in, match.start() - at)
        yield at, at + skipped, ""
        at, stand_in, reading = (
            match.end(),
            max(0, stand_in - skipped),
            _RTF_CHARACTERS.get(word or symbol, ""),
        )
        if brace == "{":
            groups.append(groups[-1])
        elif brace and len(groups) > 1:
            groups.pop()
        elif (word or symbol) in _RTF_UNSEEN:
            groups[-1] = True, length
        elif word == "uc":
            groups[-1] = unseen, int(number or 0)
        elif word == "ansicpg" and 1250 <= int(number or 0) <= 1258:
            code_page = f"cp{int(number)}"
        elif word == "u" and number:
            reading, stand_in = chr(int(number) % 65536), length
        elif byte and stand_in:
            stand_in -= 1
        elif byte:
            reading = bytes.fromhex(byte).decode(code_page, "replace")
        yield match.start(), at, "" if unseen else reading
