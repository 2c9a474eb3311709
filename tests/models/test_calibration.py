import numpy as np
import pytest

from disco_ner.core.sentence import Mention
from disco_ner.models.calibration import Calibration

WHOLE, PARTED = ((0, 1),), ((0, 1), (2, 3))


def test_an_overconfident_model_is_brought_to_its_true_rate():
    rng = np.random.default_rng(0)
    logits, parted = rng.normal(0, 4, 6000), rng.random(6000) < 0.3
    truth = 1 / (1 + np.exp(parted - logits / 3))
    mentions = [
        Mention(PARTED if p else WHOLE, "D", evidence=(1 / (1 + np.exp(-x)),))
        for x, p in zip(logits, parted, strict=True)
    ]
    scored = Calibration.fit(mentions, rng.random(6000) < truth).score(mentions, ())
    assert np.abs([mention.score for mention in scored] - truth).mean() < 0.02


@pytest.mark.parametrize("right", [True, False])
def test_one_dev_mention_changes_little(right):
    calibration = Calibration.fit([Mention(WHOLE, "D", evidence=(0.6, 0.6))], [right])
    low, high = calibration.score([Mention(WHOLE, "D", evidence=(p, p)) for p in (0.05, 0.95)], ())
    assert low.score < 0.2 < 0.8 < high.score
