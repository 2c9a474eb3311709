"""A text as HTML, with a bar under each entity's fragments and a dotted line across its gaps.

It needs no script. Captions are drawn by the style sheet, so copying the picture gives only the text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from zlib import crc32

from disco_ner.core import Document, Entity, Fragment, assertion_of, remarks
from disco_ner.text.plain import readable

COLOURS = ("#0072b2", "#c45500", "#00835f", "#a8498a", "#7a6a00", "#5b4bc4")

STYLE = """
.disco{white-space:pre-wrap;overflow-wrap:anywhere;font:15px/1.5 system-ui,sans-serif;padding-right:5em}
.disco b{display:inline-block;vertical-align:top;white-space:pre;font-weight:inherit;margin-bottom:1px}
.disco b.in{background:linear-gradient(#5b8fb926,#5b8fb926) 0 0/100% 1.5em no-repeat}
.disco i{display:block;position:relative;box-sizing:border-box;height:6px;color:var(--c);font-style:normal}
.disco i[data-tall]{height:17px}
.disco i.part{border-top:3px solid}
.disco i.part.absent{border-top-style:double;filter:grayscale(1)}
.disco i.part.possible,.disco i.part.hypothetical{border-top-style:dashed}
.disco b.absent{text-decoration:line-through #777;background:none}
.disco b.possible,.disco b.hypothetical{font-style:italic;background:none}
.disco i.gap{background:linear-gradient(90deg,var(--c) 40%,#0000 0) 0 1px/5px 2px repeat-x}
.disco i[data-caption]::after{content:attr(data-caption);position:absolute;z-index:1;pointer-events:none;
font:10.5px/13px system-ui,sans-serif}
"""
_PAGE_STYLE = """
body{max-width:62em;margin:1.5em auto;padding:0 1em;font:15px system-ui,sans-serif;color:#111;background:#fff}
h2{font-size:1em;margin:1.6em 0 .6em;padding-bottom:.2em;border-bottom:1px solid #ccc}
h2 small{font-weight:normal;color:#666}
"""
_BREAKS = re.compile(r"[\r\n]+|[^\S\r\n]+|\S{40}")
_LINE_END = re.compile(r"\r\n?|\n")
_UNSHOWN = re.compile(r"[\0\ud800-\udfff]")
_CAPTION_WIDTH = 0.85  # of a caption's character, in characters of the text


@dataclass(frozen=True)
class Mark:
    """One entity to draw."""

    fragments: tuple[tuple[int, int], ...]
    caption: str
    tooltip: str
    colour: str
    assertion: str = "present"
    number: int = 0


def drawn(document: Document) -> str:
    """A whole document as HTML, under its id."""
    document = readable(document)
    labels = sorted({entity.label for entity in document.entities})
    marks = [mark_of(entity, entity.fragments, labels) for entity in document.entities]
    count = f"{len(marks):,} {'entity' if len(marks) == 1 else 'entities'}"
    title = escape(" · ".join([count, *labels * (len(labels) == 1)]))
    return f"<h2>{escape(document.id)} <small>{title}</small></h2>\n{picture(document.text, marks)}\n"


def mark_of(entity: Entity, fragments: Sequence[Fragment], labels: Sequence[str], number: int = 0) -> Mark:
    """Its caption has its codes and whatever is unusual about it, and its label if there are several."""
    told = [word.lower() for word in remarks(entity.attributes, entity.attribute_probabilities)]
    caption = " · ".join([*[entity.label] * (len(labels) > 1), *entity.concept_ids, *told])
    colour = COLOURS[crc32(entity.label.encode(errors="replace")) % len(COLOURS) if len(labels) > 1 else 0]
    tooltip = f"{entity.text}: {entity.caption}"
    return Mark(tuple(fragments), caption, tooltip, colour, assertion_of(entity.attributes), number)


def page_opening(title: str, style: str = "") -> str:
    """All that comes before a page's content. The page may load nothing and run nothing."""
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        """<meta http-equiv="Content-Security-Policy" """
        """content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{escape(title)}</title>\n<style>{_PAGE_STYLE}{STYLE}{style}</style>\n"
    )


def picture(text: str, marks: Sequence[Mark], start: int = 0, end: int | None = None) -> str:
    """Draw `text[start:end]`, which holds all the marks."""
    parts = paragraphs(text, marks, start, len(text) if end is None else end)
    return f'<div class="disco">{"".join(f"<div>{html}</div>" for _, html in parts)}</div>'


def paragraphs(text: str, marks: Sequence[Mark], start: int, end: int) -> Iterator[tuple[int, str]]:
    """The offset and drawing of each line, or run of lines that an entity joins. Every character is kept."""
    waiting = sorted(marks, key=lambda mark: mark.fragments, reverse=True)
    own, reach = list[Mark](), 0
    for cut in (*(match.end() for match in _LINE_END.finditer(text, start, end)), end):
        while waiting and waiting[-1].fragments[0][0] < cut:
            own.append(waiting.pop())
            reach = max(reach, own[-1].fragments[-1][1])
        if reach <= cut and start < cut:
            # A browser would drop a CR or a NUL, and so shift the offsets of what follows.
            yield start, _UNSHOWN.sub("\ufffd", _paragraph(text, own, start, cut)).replace("\r", "&#13;")
            own, start = [], cut


def _paragraph(text: str, marks: Sequence[Mark], start: int, end: int) -> str:
    """Each word is a box, so that lines wrap as text does."""
    opening: dict[int, list[tuple[int, Mark]]] = defaultdict(list)
    for lane, mark in _lanes(marks):
        opening[mark.fragments[0][0]].append((lane, mark))
    edges = sorted({start, end, *(at for mark in marks for fragment in mark.fragments for at in fragment)})
    tall = {lane for own in opening.values() for lane, mark in own if mark.caption}
    active: dict[int, Mark] = {}
    pieces = []
    for left, right in pairwise(edges):
        active = {lane: m for lane, m in active.items() if m.fragments[-1][1] > left} | dict(opening[left])
        if not active:
            pieces.append(escape(text[left:right]))
            continue
        breaks = _BREAKS.finditer(text, left, right)
        cuts = {at for m in breaks for at in (m.span() if m[0][0] in "\r\n" else [m.end()])}
        for a, b in pairwise(sorted({left, right, *cuts})):
            pieces.append(text[a:b] if text[a] in "\r\n" else _box(text[a:b], a, active, tall))
    return "".join(pieces)


def _lanes(marks: Sequence[Mark]) -> Iterator[tuple[int, Mark]]:
    """Give each mark a lane, or row under the text: the highest that has room for it and its caption."""
    ends: list[float] = []
    for mark in sorted(marks, key=lambda mark: mark.fragments):
        start, end = mark.fragments[0][0], mark.fragments[-1][1]
        lane = next((lane for lane, taken in enumerate(ends) if taken < start), len(ends))
        ends[lane : lane + 1] = [max(end, start + _CAPTION_WIDTH * len(mark.caption))]
        yield lane, mark


def _box(word: str, at: int, active: dict[int, Mark], tall: set[int]) -> str:
    bars, assertions = [], set()
    for lane in range(max(active) + 1):
        room = " data-tall" * (lane in tall)
        if (mark := active.get(lane)) is None:
            bars.append(f"<i{room}></i>")
            continue
        part = any(start <= at < end for start, end in mark.fragments)
        assertions |= {mark.assertion} if part else set()
        caption = f' data-caption="{escape(mark.caption)}"' * (
            at == mark.fragments[0][0] and bool(mark.caption)
        )
        bars.append(
            f'<i class="{"part" + _class({mark.assertion}) if part else "gap"}" style="--c:{mark.colour}" '
            f'title="{escape(mark.tooltip)}" data-n="{mark.number}"{room}{caption}></i>'
        )
    classes = "in" + _class(assertions) if assertions else "between"
    return f'<b class="{classes}">{escape(word)}{"".join(bars)}</b>'


def _class(assertions: set[str]) -> str:
    """A word that entities share is struck out or set in italics only if they all call for it."""
    return f" {min(assertions)}" if len(assertions) == 1 and assertions != {"present"} else ""
