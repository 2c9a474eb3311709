"""The linker's recorded scores as tables."""

from collections.abc import Iterator, Sequence

from disco_ner.evaluation.counts import Counts
from experiments.records import recorded


def _share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}"


def mentions() -> Iterator[Sequence[object]]:
    yield "Gold mentions of the test notes", "Codable", "Precision", "Recall", "Whole code right"
    for name, title in (("all", "All"), ("new", "Wordings that our table lacks")):
        own = recorded("coding", "scores")["mentions"][name]
        shares = (own["right"], own["given"]), (own["found"], own["wanted"]), (own["whole"], own["given"])
        yield title, f"{own['wanted']:,}", *(_share(*pair) for pair in shares)


def against_trigrams() -> Iterator[Sequence[object]]:
    scores, kinds = recorded("coding", "scores"), ("encoder", "trigrams")
    yield "", "This linker", "Trigrams alone"
    yield (
        "Those new wordings: recall at 90 precision",
        *(f"{100 * scores['new_recall_at_90'][k]:.1f}" for k in kinds),
    )
    yield "GSC+ with all of HPO: the best concept is right", *(_share(*scores["gsc"][k][::2]) for k in kinds)


def problems() -> Iterator[Sequence[object]]:
    yield "From raw notes", "Precision", "Recall", "F1"
    for name, title in (
        ("notes", "Each test note's affirmed problems"),
        ("codiesp", "CodiEsp's dev cases, coded by people"),
    ):
        own = Counts(*recorded("coding", "scores")["problems"][name])
        yield title, *(f"{100 * value:.1f}" for value in (own.precision, own.recall, own.f1))
