"""A problem list for a reader: on the terminal, and as a page in which each row opens to its evidence."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from rich.table import Table
from rich.text import Text

from disco_ner.display.console import console
from disco_ner.display.picture import page_opening
from disco_ner.display.terminal import printable
from disco_ner.summary.problems import AFFIRMED, Evidence, Problem

_STYLE = """
details{border-bottom:1px solid #e4e4e4}
summary{display:grid;grid-template-columns:1em 8em 6.5em 1fr auto;gap:.6em;padding:.4em 0;cursor:pointer}
summary::before{content:"▸";color:#666}details[open] summary::before{content:"▾"}
summary:hover{background:#f4f7fa}.affirmed .status{font-weight:600}
details:not(.affirmed) summary,small,.advice{color:#555}code{font-size:.95em;overflow-wrap:anywhere}
ul{list-style:none;margin:0 0 .7em 1.6em;padding:0 0 0 .8em;border-left:3px solid #cfd8e0}
li{margin:.4em 0;overflow-wrap:anywhere}mark{background:#ffe9a8;font-weight:600}
@media(max-width:44em){summary{grid-template-columns:1em 7em 5.5em 1fr}summary small{grid-column:2/-1}}
"""
_ADVICE = "Open a row to see its evidence. This list is for research: it is not billing or clinical advice."


def _remarks(problem: Problem) -> str:
    first, last = problem.dates
    counts = ", ".join(f"{count} {status}" for status, count in problem.counts.items() if count)
    remarks = [
        f"mentions disagree: {counts}" if problem.conflict else counts * (len(problem.evidence) > 1),
        "given as history" * problem.past,
        " to ".join(str(day) for day in dict.fromkeys((first, last)) if day),
    ]
    return "; ".join(filter(None, remarks))


def show_problems(problems: Iterable[Problem]) -> None:
    screen = console(highlight=False)
    for group, own in groupby(problems, lambda problem: problem.group):
        table = Table.grid(padding=(0, 2))
        for name in ("status", "code", "name", "remarks"):
            table.add_column(name, overflow="fold", no_wrap=name in ("status", "code"))
        for problem in own:
            cells = problem.status, problem.concept_id or "no code", problem.name, _remarks(problem)
            table.add_row(
                *(Text(printable(c)) for c in cells), style="" if problem.status == AFFIRMED else "dim"
            )
        screen.print(Text(printable(group), "bold"), table, sep="\n")


def problems_page(problems: Iterable[Problem]) -> Iterator[str]:
    """The page, a piece at a time."""
    yield f'{page_opening("Problems", _STYLE)}<p class="advice">{_ADVICE}</p>\n'
    for group, own in groupby(problems, lambda problem: problem.group):
        yield f"<h2>{escape(group)}</h2>\n"
        for problem in own:
            yield (
                f'<details class="{"affirmed" * (problem.status == AFFIRMED)}"><summary>'
                f'<span class="status">{escape(problem.status)}</span>'
                f"<code>{escape(problem.concept_id or 'no code')}</code><span>{escape(problem.name)}</span>"
                f"<small>{escape(_remarks(problem))}</small></summary>"
                f"<ul>{''.join(map(_shown, problem.evidence))}</ul></details>\n"
            )


def _shown(one: Evidence) -> str:
    words = "".join(f"<mark>{escape(p)}</mark>" if at % 2 else escape(p) for at, p in enumerate(one.context))
    facts = (
        one.status,
        "given as history" * one.past,
        f"note {one.note}",
        one.date,
        f"at {one.fragments[0][0]}",
    )
    return f"<li>{words}<br><small>{escape(' · '.join(filter(None, facts)))}</small></li>"
