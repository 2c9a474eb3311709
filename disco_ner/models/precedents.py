"""Setting `precedents`: a score also counts how the training corpus treated the very same words.

A corpus has habits that follow no rule, such as marking "severe pain" whole but only the end of "severe
cramps". A network that is trained to generalise forgets some of them.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Self

import numpy as np

from disco_ner.core import Mention, Sentence
from disco_ner.models.logistic import Floats, regression

_NEUTRAL = (1.0, 0.0, 0.0, 0.0)

Wording = tuple[str, ...]


@dataclass(frozen=True)
class Precedents:
    """`counts` has how often each wording of a training entity was marked with a label, and how often not.

    Its keys are digests, which hide the words from a glance but not from a search. `weights` are those of a
    mention's logit, a constant, and the logarithms of its two counts.
    """

    counts: Mapping[str, Sequence[int]]
    weights: Sequence[float] = _NEUTRAL

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        entities = [(m.label, _wording(m, s), len(m.segments)) for s in sentences for m in s.mentions]
        marked = Counter((label, wording) for label, wording, _ in entities)
        whole = Counter((label, wording) for label, wording, segments in entities if segments == 1)
        written = _occurrences({wording for _, wording in marked}, sentences)
        return cls({_key(*one): (count, written[one[1]] - whole[one]) for one, count in marked.items()})

    def fitted(
        self,
        logits: Floats,
        mentions: Sequence[Mention],
        sentences: Sequence[Sentence],
        right: Sequence[bool],
    ) -> Self:
        """With weights that suit these dev mentions. `sentences` has each one's own."""
        weights = regression(self._features(logits, mentions, sentences), right, np.array(_NEUTRAL))
        return replace(self, weights=tuple(weights.round(6).tolist()))

    def corrected(self, logits: Floats, mentions: Sequence[Mention], sentences: Sequence[Sentence]) -> Floats:
        return self._features(logits, mentions, sentences) @ np.array(self.weights)

    def _features(self, logits: Floats, mentions: Sequence[Mention], sentences: Sequence[Sentence]) -> Floats:
        keys = (_key(m.label, _wording(m, s)) for m, s in zip(mentions, sentences, strict=True))
        counts = [self.counts.get(key, (0, 0)) for key in keys]
        return np.column_stack([logits, np.ones(len(logits)), np.log1p(counts)])


def _wording(mention: Mention, sentence: Sentence) -> Wording:
    """Gaps leave no trace, so "muscle pain" is a precedent for "muscle … pain"."""
    return tuple(word.lower() for start, end in mention.segments for word in sentence.words[start:end])


def _key(label: str, wording: Wording) -> str:
    return blake2b(" ".join((f"{label}\n", *wording)).encode(errors="replace"), digest_size=8).hexdigest()


def _occurrences(wordings: set[Wording], sentences: Sequence[Sentence]) -> Counter[Wording]:
    """How often each wording is written, with no gap."""
    openings = {wording[:end] for wording in wordings for end in range(1, len(wording) + 1)}
    found = Counter[Wording]()
    for words in (tuple(map(str.lower, sentence.words)) for sentence in sentences):
        for start in range(len(words)):
            end = start + 1
            while end <= len(words) and words[start:end] in openings:
                found[words[start:end]] += 1
                end += 1
    return found
