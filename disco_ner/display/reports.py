"""Scores and corpus statistics as tables."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from disco_ner.display.console import console
from disco_ner.evaluation.attributes import AttributeScores
from disco_ner.evaluation.comparison import Comparison, Estimate
from disco_ner.evaluation.concepts import ConceptScores
from disco_ner.evaluation.counts import Counts, Share
from disco_ner.evaluation.lenient import LenientScores
from disco_ner.evaluation.scores import Scores
from disco_ner.evaluation.statistics import Census, Statistics

_SUBSET = "sentences with a disc. entity"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in row))
    screen = console()
    if not screen.is_terminal:  # a file has no right margin
        screen.width = 1000
    screen.print(table, "")


_COUNTS = ["P", "R", "F1", "TP", "FP", "FN"]


def _cells(counts: Counts) -> list[object]:
    shares = (f"{100 * share:.1f}" for share in (counts.precision, counts.recall, counts.f1))
    return [*shares, counts.tp, counts.fp, counts.fn]


def _print_shares(title: str, shares: Mapping[str, Share]) -> None:
    rows = (
        [name, f"{100 * s.value:.1f}" if s.total else "–", s.right, s.total] for name, s in shares.items()
    )
    print_table([title, "%", "right", "of"], rows)


def print_lenient(scores: LenientScores) -> None:
    print_table(["lenient", *_COUNTS], [["tokens", *_cells(scores.tokens)]])
    _print_shares("recall by any overlap", scores.recall)


def _print_concepts(scores: ConceptScores) -> None:
    print_table(["concepts", *_COUNTS], [["end to end", *_cells(scores.end_to_end)]])
    _print_shares("end-to-end recall", scores.recall)
    _print_shares("ShARe's task B", {"strict": scores.task_b_strict, "relaxed": scores.task_b_relaxed})


def _print_attributes(scores: AttributeScores) -> None:
    rows = (
        [f"{name}: {value}", *_cells(c)] for name, own in scores.values.items() for value, c in own.items()
    )
    print_table(["attributes of the entities found", *_COUNTS], rows)
    print_table(["end to end", *_COUNTS], [["strict, with all attributes right", *_cells(scores.whole)]])
    if scores.calibration_error is not None:
        print(f"Expected calibration error of the attributes: {scores.calibration_error:.3f}\n")


def print_scores(scores: Scores) -> None:
    rows = ([_SUBSET if n == "discontinuous_sentences" else n, *_cells(c)] for n, c in scores.rows().items())
    print_table(["", *_COUNTS], rows)
    print_table(
        ["strict, by label", *_COUNTS], ([label, *_cells(r["strict"])] for label, r in scores.labels.items())
    )
    if scores.attributes:
        _print_attributes(scores.attributes)
    if scores.concepts:
        _print_concepts(scores.concepts)
    if scores.calibration_error is not None:
        print(f"Expected calibration error of the scores: {scores.calibration_error:.3f}\n")


def print_statistics(statistics: Statistics) -> None:
    print(
        f"{statistics.documents:,} documents and {statistics.tokens:,} tokens.\n"
        f"Documents with no annotation file or field: {statistics.unannotated:,}\n"
        f"Documents annotated as holding no entities: {statistics.without_entities:,}\n"
    )
    sizes = range(1, max([3, *statistics.all_sentences.by_fragments]) + 1)

    def column(census: Census) -> list[object]:
        counts = [*(census.by_fragments.get(size, 0) for size in sizes), census.overlapping]
        shares = (f"{count:,} ({count / max(census.entities, 1):.0%})" for count in counts)
        return [census.sentences, census.entities, *shares]

    names = ["sentences", "entities", *(f"{n} segment{'s' * (n > 1)}" for n in sizes), "overlapping"]
    columns = column(statistics.all_sentences), column(statistics.discontinuous_sentences)
    print_table(["", "all", _SUBSET], zip(names, *columns, strict=True))
    print_table(["label", "entities"], statistics.labels.items())
    print(statistics.ceiling)


def comparison_table(comparison: Comparison) -> list[list[str]]:
    """The header and rows."""

    def cells(estimate: Estimate) -> list[str]:
        if estimate.counts.tp + estimate.counts.fn == 0:  # the gold has none of these
            return ["–", ""]
        (low, high), p = estimate.interval, estimate.p_value
        chance = "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
        return [f"{100 * estimate.counts.f1:.1f} [{100 * low:.1f}, {100 * high:.1f}]", chance]

    rows = [
        [name, *(cell for e in row.values() for cell in cells(e))] for name, row in comparison.systems.items()
    ]
    return [["system", "all", "p", "discontinuous", "p", "overlapping", "p"], *rows]


def markdown(rows: Iterable[Sequence[object]]) -> str:
    header, *body = ([str(cell).replace("|", r"\|") for cell in row] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))
