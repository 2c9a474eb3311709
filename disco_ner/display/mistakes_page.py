"""A page of gold against predicted entities, which the reader filters by the kind of mistake."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from html import escape

from disco_ner.core import Document, Entity
from disco_ner.display.picture import COLOURS, Mark, page_opening, picture
from disco_ner.evaluation.mistakes import KINDS, mistakes
from disco_ner.text.sentences import sentence_ranges

_SIDES = {"fn": ("gold", COLOURS[0]), "fp": ("predicted", COLOURS[1])}
_RIGHT = COLOURS[2]
_STYLE = """
form{position:sticky;top:0;z-index:2;background:#fff;padding:.6em 0;border-bottom:1px solid #ccc}
label{margin-right:1em;white-space:nowrap}
form p{margin:.5em 0 0}
article{margin:.5em 0}
""" + "".join(
    f"body:has(#{kind}:checked) :is(section,article):not(.{kind}){{display:none}}\n"
    for kind in ("any", *KINDS)
)

Judged = tuple[Mark, str | None]
"""A mark, and its kind of mistake if it is one."""


def mistakes_page(pairs: Sequence[tuple[Document, Document]]) -> str:
    counts: Counter[str] = Counter()
    sections = []
    for gold, predicted in pairs:
        judged = _judged(gold, predicted)
        counts.update(kind for _, kind in judged if kind)
        passages = "".join(
            f'<article class="{_classes(own)}">{picture(gold.text, [m for m, _ in own], a, b)}</article>\n'
            for a, b, own in _passages(gold.text, judged)
        )
        if passages:
            sections.append(
                f'<section class="{_classes(judged)}"><h2>{escape(gold.id)}</h2>\n{passages}</section>'
            )
    choices = {"any": f"every mistake ({counts.total():,})"}
    choices |= {kind: f"{_spelt(kind)} ({counts[kind]:,})" for kind in KINDS}
    choices["all"] = "all entities"
    buttons = "".join(
        f'<label><input type="radio" name="kind" id="{id}"{" checked" * (id == "any")}>{title}</label> '
        for id, title in choices.items()
    )
    key = " · ".join(
        f'<span style="color:{colour}">▬ {title}</span>'
        for title, colour in (("right", _RIGHT), *((f"{side} only", c) for side, c in _SIDES.values()))
    )
    form = f"<form>{buttons}<p>{key}</p></form>\n"
    return page_opening("Gold against predicted", _STYLE) + form + "\n".join(sections) + "\n"


def _judged(gold: Document, predicted: Document) -> list[Judged]:
    def mark(entity: Entity, verdict: str, colour: str) -> Mark:
        return Mark(
            tuple(entity.fragments), entity.label + verdict, f"{entity.text}: {entity.caption}", colour
        )

    right = {entity.key for entity in gold.entities}
    judged: list[Judged] = [(mark(e, "", _RIGHT), None) for e in predicted.entities if e.key in right]
    for mistake in mistakes([(gold, predicted)]):
        side, colour = _SIDES[mistake.side]
        judged.append((mark(mistake.entity, f", {side}: {_spelt(mistake.kind)}", colour), mistake.kind))
    return sorted(judged, key=lambda one: one[0].fragments)


def _passages(text: str, judged: Sequence[Judged]) -> list[tuple[int, int, list[Judged]]]:
    """The start, end and marks of each passage: a sentence with marks, or several that a mark spans."""
    sentences = sentence_ranges(text)
    passages: list[tuple[int, int, list[Judged]]] = []
    for one in judged:
        fragments = one[0].fragments
        start = sentences[bisect_right(sentences, fragments[0][0], key=lambda s: s[1])][0]
        end = sentences[bisect_left(sentences, fragments[-1][1], key=lambda s: s[1])][1]
        own: list[Judged] = []
        if passages and start < passages[-1][1]:
            start, earlier_end, own = passages.pop()
            end = max(end, earlier_end)
        own.append(one)
        passages.append((start, end, own))
    return passages


def _classes(judged: Sequence[Judged]) -> str:
    return " ".join(sorted({name for _, kind in judged if kind for name in (kind, "any")}))


def _spelt(kind: str) -> str:
    return kind.replace("_", " ")
