"""Whether scores can be read as probabilities."""

from collections.abc import Iterable

from disco_ner.core import Document

_BINS = 10


def calibration_error(pairs: Iterable[tuple[Document, Document]]) -> float | None:
    """The expected calibration error over ten equal bins, or None unless every score is a probability."""
    excess, predictions = [0.0] * _BINS, 0
    for gold, predicted in pairs:
        right = {entity.key for entity in gold.entities}
        for entity in predicted.entities:
            if entity.score is None or not 0 <= entity.score <= 1:
                return None
            excess[min(int(entity.score * _BINS), _BINS - 1)] += entity.score - (entity.key in right)
            predictions += 1
    return round(sum(map(abs, excess)) / predictions, 6) if predictions else None
