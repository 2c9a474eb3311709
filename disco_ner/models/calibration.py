"""From a model's evidence for a mention to the probability that it is exactly right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from disco_ner.core import Mention

_SURE = 1e-4  # evidence nearer than this to 0 or 1 says no more


@dataclass(frozen=True)
class Calibration:
    """A logistic regression on the logits of the evidence, with corrections for discontinuous mentions."""

    weights: tuple[float, ...]

    @classmethod
    def neutral(cls, kinds: int) -> Self:
        """The calibration to use before any is fitted, which averages the logits of the kinds of evidence."""
        return cls((1 / kinds,) * kinds + (0.0,) * (kinds + 2))

    @classmethod
    def fit(cls, mentions: Sequence[Mention], right: Sequence[bool]) -> Self:
        """Fit to dev mentions. A prior draws the result to `neutral`, so that a few cannot mislead it."""
        prior = np.array(cls.neutral(len(mentions[0].evidence)).weights)
        return cls(tuple(_regression(_features(mentions), right, prior).round(6).tolist()))

    def rescaled(self, mentions: Sequence[Mention], right: Sequence[bool]) -> Self:
        """One that ranks mentions as this does. Only a scale and a shift are fitted, so few will do."""
        weights = np.array(self.weights)
        logits = np.column_stack([_features(mentions) @ weights, np.ones(len(mentions))])
        scale, shift = _regression(logits, right, np.array([1.0, 0.0]))
        weights *= scale
        weights[len(mentions[0].evidence)] += shift
        return type(self)(tuple(weights.round(6).tolist()))

    def score(self, mentions: Sequence[Mention]) -> list[Mention]:
        scores = _sigmoid(_features(mentions) @ np.array(self.weights)).round(4).tolist() if mentions else []
        return [
            Mention(m.segments, m.label, score, m.evidence) for m, score in zip(mentions, scores, strict=True)
        ]


def _regression(
    features: NDArray[np.float64], right: Sequence[bool], prior: NDArray[np.float64]
) -> NDArray[np.float64]:
    from scipy.optimize import minimize  # prediction should not wait for it

    truth = np.array(right)

    def objective(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits, drift = features @ weights, weights - prior
        loss = (np.logaddexp(0, logits) - truth * logits).sum() + drift @ drift / 2
        return loss, features.T @ (_sigmoid(logits) - truth) + drift

    return minimize(objective, prior, jac=True, tol=1e-8).x


def _features(mentions: Sequence[Mention]) -> NDArray[np.float64]:
    evidence = np.clip([mention.evidence for mention in mentions], _SURE, 1 - _SURE)
    plain = np.column_stack([np.log(evidence / (1 - evidence)), np.ones(len(mentions))])
    return np.hstack([plain, plain * [[len(mention.segments) > 1] for mention in mentions]])


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(logits / 2)
