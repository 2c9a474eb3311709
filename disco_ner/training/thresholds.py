"""The thresholds that suit a model whose scores are calibrated.

Keeping a mention raises the expected F1 if its chance of being right is over half that F1 (Lipton et al.
2014). So the thresholds are worked out, since a search over dev would follow its noise. A discontinuous
mention counts in both parts of the merit and the second F1 is lower, so its threshold is lower too.
"""

from collections.abc import Sequence

import numpy as np

from disco_ner.core import Mention, Sentence
from disco_ner.training.progress import DISCONTINUOUS_SHARE

_LOWEST, _FIRST_GUESS, _ROUNDS = 0.2, 0.3, 3


def thresholds(
    sentences: Sequence[Sentence], mentions: Sequence[Mention], right: Sequence[bool]
) -> dict[str, float | None]:
    """The settings `threshold` and `discontinuous_threshold`, from the scored mentions of dev."""
    scores, truth = np.array([mention.score for mention in mentions], float), np.array(right, bool)
    merged = np.array([len(mention.segments) > 1 for mention in mentions], bool)
    gold = [len(mention.segments) > 1 for sentence in sentences for mention in sentence.mentions]
    whole = apart = _FIRST_GUESS
    for _ in range(_ROUNDS):
        kept = scores >= np.where(merged, apart, whole)
        found = np.array([(kept & truth).sum(), (kept & truth & merged).sum()])
        sizes = np.maximum(1, [kept.sum() + len(gold), (kept & merged).sum() + sum(gold)])
        halves = found / sizes  # of the two F1 scores
        stakes = np.array([1 - DISCONTINUOUS_SHARE, DISCONTINUOUS_SHARE]) / sizes  # of one mention in each
        whole, apart = (max(_LOWEST, round(float(t), 3)) for t in (halves[0], halves @ stakes / stakes.sum()))
    return {"threshold": whole, "discontinuous_threshold": apart if any(gold) and apart < whole else None}
