"""An entity threshold for the study's lenient measure.

A model's own threshold suits strict F1, so it drops a mention whose exact words are in doubt, although
any of its readings would overlap the gold and might link rightly.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

from disco_ner import Document
from disco_ner.evaluation.lenient import lenient_scores

log = logging.getLogger("disco_ner.experiments")

THRESHOLDS = [round(0.05 * step, 2) for step in range(1, 11)]


def best_for_tokens(gold: Sequence[Document], found: Sequence[Document]) -> float:
    """The threshold with the best token F1, given what the lowest finds. The higher wins a tie."""

    def f1(least: float) -> float:
        kept = (
            replace(d, entities=[e for e in d.entities if e.score is None or e.score >= least]) for d in found
        )
        return lenient_scores(zip(gold, kept, strict=True)).tokens.f1

    best = max(reversed(THRESHOLDS), key=f1)
    log.info("The threshold with the best token F1 on dev is %s.", best)
    return best
