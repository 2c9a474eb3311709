"""Fitting a trained model's calibration and thresholds to the dev set."""

import logging
from collections.abc import Collection, Sequence

import numpy as np

from disco_ner.config import Settings
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.evaluation import matching
from disco_ner.evaluation.counts import Counts
from disco_ner.models.base import Network
from disco_ner.models.calibration import Calibration
from disco_ner.text.layout import Layout, annotated
from disco_ner.training.progress import merit

log = logging.getLogger(__name__)

# For calibrated scores the best threshold is about half the F1, so others are not tried.
_THRESHOLDS = [round(0.1 + 0.025 * step, 3) for step in range(21)]
_SMOOTHING = [1, 2, 3, 4, 3, 2, 1]
_SEGMENT_THRESHOLDS = (0.1, 0.05, 0.02)  # the cheapest first, which wins a tie
_FEW_ENTITIES = 50
_SPAN_BOUNDS, _ENOUGH_TO_TELL = (0.0, 1.0, 2.0), 200


class Tuner:
    """With too few dev entities, a fine-tuned model keeps its parent's calibration and thresholds."""

    def __init__(self, network: Network, dev: Sequence[Layout], parent: Network | None = None) -> None:
        self._network, self._dev = network, dev
        self._sentences = [sentence for layout in dev for sentence in layout.sentences()]
        self._given = network.settings
        self._inherited: Calibration | None = None
        if (count := sum(len(layout.document.entities) for layout in dev)) < _FEW_ENTITIES:
            log.warning("Dev scores say little with so few entities (%d). Add notes if you can.", count)
            if parent and _evidence(parent.settings) == _evidence(self._given):
                log.info("So the calibration and thresholds stay those of the first model.")
                self._inherited = parent.calibration
                if self._given.threshold is None:
                    self._given = self._given.model_copy(update={"threshold": parent.settings.threshold})

    def tune(self, **changes: float | None) -> dict[str, Counts]:
        """Set what suits the current weights, and give the strict dev counts: all, and discontinuous."""
        network = self._network
        network.settings, network.calibration = self._given.model_copy(update=changes), None
        proposed = network.propose(self._sentences)
        pairs = [
            (m, m in s.mentions) for s, found in zip(self._sentences, proposed, strict=True) for m in found
        ]
        mentions, right = [mention for mention, _ in pairs], [is_right for _, is_right in pairs]
        if mentions and mentions[0].evidence:
            network.calibration = self._inherited or Calibration.fit(mentions, right)
            mentions = network.calibration.score(mentions)
        if self._given.segment_threshold and self._given.threshold is None:
            threshold = _best_threshold(self._sentences, mentions, right)
            network.settings = network.settings.model_copy(update={"threshold": threshold})

        documents = list(zip(self._dev, annotated(self._dev, network.choose(proposed)), strict=True))
        return {
            name: sum((rule(gold.document.entities, found.entities) for gold, found in documents), Counts())
            for name, rule in (("strict", matching.strict), ("discontinuous", matching.discontinuous))
        }

    def finish(self, fixed: Collection[str]) -> dict[str, Counts]:
        """As `tune`, and choose the span bound or the segment threshold too, unless the user fixed it."""
        if "span_bound" not in {*fixed, *self._given.unread}:
            return self.tune(span_bound=self._harmless_bound())
        if "segment_threshold" in fixed or self._inherited or not self._given.segment_threshold:
            return self.tune()
        best = max(_SEGMENT_THRESHOLDS, key=lambda value: merit(**self.tune(segment_threshold=value)))
        counts = self.tune(segment_threshold=best)
        settings = self._network.settings
        log.info(
            "Thresholds from dev: %s for segments, %s for entities.",
            settings.segment_threshold,
            settings.threshold,
        )
        return counts

    def _harmless_bound(self) -> float | None:
        """The lowest that changes no dev prediction, if dev has enough of them to tell."""

        def proposed(bound: float | None) -> list[list[Mention]]:
            self._network.settings = self._given.model_copy(update={"span_bound": bound})
            return self._network.propose(self._sentences)

        exact = proposed(None)
        if sum(map(len, exact)) < _ENOUGH_TO_TELL:
            return None
        return next((bound for bound in _SPAN_BOUNDS if proposed(bound) == exact), None)


def _evidence(settings: Settings) -> tuple[bool, bool]:
    """The choices that change what a calibration reads."""
    return settings.shared_parts and settings.max_segments > 1, bool(settings.segment_threshold)


def _best_threshold(
    sentences: Sequence[Sentence], mentions: Sequence[Mention], right: Sequence[bool]
) -> float:
    """Neighbouring thresholds are averaged, since a few mentions make the curve jagged."""
    scores, truth = np.array([mention.score for mention in mentions], float), np.array(right, bool)
    merged = np.array([len(mention.segments) > 1 for mention in mentions], bool)
    gold = [len(mention.segments) > 1 for sentence in sentences for mention in sentence.mentions]

    def counts(kept: np.ndarray, wanted: int) -> Counts:
        found = int((kept & truth).sum())
        return Counts(found, int(kept.sum()) - found, wanted - found)

    merits = [
        merit(counts(scores >= t, len(gold)), counts((scores >= t) & merged, sum(gold))) for t in _THRESHOLDS
    ]
    smooth = np.convolve(merits, _SMOOTHING, "valid").round(9).tolist()
    return max(zip(smooth, _THRESHOLDS[len(_SMOOTHING) // 2 :], strict=False))[1]
