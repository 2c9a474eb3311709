"""From a model's evidence for a mention to the probability that it is exactly right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from disco_ner.core import Mention, Sentence
from disco_ner.models.logistic import Floats, regression, sigmoid
from disco_ner.models.precedents import Precedents

_SURE = 1e-4  # evidence nearer than this to 0 or 1 says no more


@dataclass(frozen=True)
class Calibration:
    """A logistic regression on the logits of the evidence, with corrections for discontinuous mentions.

    Any `precedents` then correct its result. For them, `sentences` has each mention's own.
    """

    weights: tuple[float, ...]
    precedents: Precedents | None = None

    @classmethod
    def neutral(cls, kinds: int) -> Self:
        """The calibration to use before any is fitted, which averages the logits of the kinds of evidence."""
        return cls((1 / kinds,) * kinds + (0.0,) * (kinds + 2))

    @classmethod
    def fit(cls, mentions: Sequence[Mention], right: Sequence[bool]) -> Self:
        """Fit to dev mentions. A prior draws the result to `neutral`, so that a few cannot mislead it."""
        prior = np.array(cls.neutral(len(mentions[0].evidence)).weights)
        return cls(tuple(regression(_features(mentions), right, prior).round(6).tolist()))

    def rescaled(self, mentions: Sequence[Mention], right: Sequence[bool]) -> Self:
        """One that ranks mentions as this does. Only a scale and a shift are fitted, so few will do."""
        weights = np.array(self.weights)
        logits = np.column_stack([self._logits(mentions), np.ones(len(mentions))])
        scale, shift = regression(logits, right, np.array([1.0, 0.0]))
        weights *= scale
        weights[len(mentions[0].evidence)] += shift
        return type(self)(tuple(weights.round(6).tolist()))

    def consulting(
        self,
        precedents: Precedents,
        mentions: Sequence[Mention],
        sentences: Sequence[Sentence],
        right: Sequence[bool],
    ) -> Self:
        """One that trusts the precedents as far as these dev mentions bear them out."""
        return replace(self, precedents=precedents.fitted(self._logits(mentions), mentions, sentences, right))

    def score(self, mentions: Sequence[Mention], sentences: Sequence[Sentence]) -> list[Mention]:
        logits = self._logits(mentions)
        if self.precedents:
            logits = self.precedents.corrected(logits, mentions, sentences)
        scores = sigmoid(logits).round(4).tolist()
        return [
            Mention(m.segments, m.label, score, m.evidence) for m, score in zip(mentions, scores, strict=True)
        ]

    def _logits(self, mentions: Sequence[Mention]) -> Floats:
        return _features(mentions) @ np.array(self.weights)


def _features(mentions: Sequence[Mention]) -> Floats:
    evidence = np.clip([mention.evidence for mention in mentions], _SURE, 1 - _SURE)
    plain = np.column_stack([np.log(evidence / (1 - evidence)), np.ones(len(mentions))])
    return np.hstack([plain, plain * [[len(mention.segments) > 1] for mention in mentions]])
