"""Whether scores can be read as probabilities."""

from collections.abc import Iterable, Sequence

from disco_ner.core import Document

_BINS = 10


def calibration_error(pairs: Iterable[tuple[Document, Document]]) -> float | None:
    """The expected error of the entities' scores."""
    claims = []
    for gold, predicted in pairs:
        right = {entity.key for entity in gold.entities}
        claims += [(entity.score, entity.key in right) for entity in predicted.entities]
    return expected_error(claims)


def expected_error(claims: Sequence[tuple[float | None, bool]]) -> float | None:
    """The expected calibration error over ten equal bins, or None unless every score is a probability.

    A claim is a score, and whether what it scored was right.
    """
    excess = [0.0] * _BINS
    for score, right in claims:
        if score is None or not 0 <= score <= 1:
            return None
        excess[min(int(score * _BINS), _BINS - 1)] += score - right
    return round(sum(map(abs, excess)) / len(claims), 6) if claims else None
