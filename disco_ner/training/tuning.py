"""Fitting a trained model's calibration and thresholds to the dev set."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from disco_ner.core import Mention, Sentence, log
from disco_ner.encoders import quantizing
from disco_ner.evaluation import matching
from disco_ner.evaluation.counts import Counts
from disco_ner.models.base import Network
from disco_ner.models.calibration import Calibration
from disco_ner.models.two_stage.composition import decided_by_score, evidence_of
from disco_ner.settings import flat
from disco_ner.text.layout import Layout, annotated
from disco_ner.training.progress import DevCounts

# For calibrated scores the best threshold is about half the F1, so others are not tried.
_THRESHOLDS = [round(0.1 + 0.025 * step, 3) for step in range(21)]
_SMOOTHING = [1, 2, 3, 4, 3, 2, 1]
_SEGMENT_THRESHOLDS = (0.1, 0.05, 0.02)  # the cheapest first, which wins a tie
_FEW_ENTITIES, _ENOUGH_TO_CALIBRATE, _MANY_ENTITIES, _HARMLESS = 50, 500, 2000, 0.002
_SPAN_BOUNDS, _ENOUGH_TO_TELL = (0.0, 1.0, 2.0), 200


class Tuner:
    """Fits a network's calibration and thresholds to dev. It gives copies that share the network's weights.

    With a few hundred entities in dev, a parent's calibration is only rescaled: one fitted afresh can rule
    out nearly all discontinuous ones. With fewer still, it and the threshold stay. Keeping both is also most
    of not forgetting, so where the model has a label of the parent's, dev must have many, unless it
    `may_forget`. The labels that are `unscored` are in dev only as the parent marked them.
    """

    def __init__(
        self,
        network: Network,
        dev: Sequence[Layout],
        parent: Network | None = None,
        unscored: Collection[str] = (),
        *,
        may_forget: bool = False,
    ) -> None:
        self._network, self._dev, self._unscored = network, dev, unscored
        self.sentences = [sentence for layout in dev for sentence in layout.sentences()]
        self._threshold = network.settings.decoding.threshold
        self._inherited: Calibration | None = None
        self._calibrate: Callable[[Sequence[Mention], Sequence[bool]], Calibration] = Calibration.fit
        count = sum(e.label not in unscored for layout in dev for e in layout.document.entities)
        if count < _FEW_ENTITIES:
            log.warning("Dev scores say little with so few entities (%d). Add notes if you can.", count)
        if parent and evidence_of(parent.settings) == evidence_of(network.settings):
            free = may_forget or set(parent.labels).isdisjoint(network.labels)
            if unscored or count < (_FEW_ENTITIES if free else _MANY_ENTITIES):
                log.info("The threshold, and how scores are worked out, stay as in the model it starts from.")
                self._inherited = parent.calibration
                if self._threshold is None:
                    self._threshold = parent.settings.decoding.threshold
            elif count < _ENOUGH_TO_CALIBRATE and parent.calibration:
                self._calibrate = parent.calibration.rescaled

    def tune(
        self, proposed: Sequence[Sequence[Mention]] | None = None, **changes: float | None
    ) -> tuple[Network, DevCounts]:
        """The model with the calibration and threshold that suit its current weights, and its score.

        `proposed` stands in for what it makes of dev, where it has been trained on dev.
        """
        settings = flat.changed(self._network.settings, threshold=self._threshold, **changes)
        proposed, calibration = proposed or self._network.tuned(settings).propose(self.sentences), None
        mentions = [mention for found in proposed for mention in found]
        right = [m in s.mentions for s, found in zip(self.sentences, proposed, strict=True) for m in found]
        if mentions and mentions[0].evidence:
            calibration = self._inherited or self._calibrate(mentions, right)
            mentions = calibration.score(mentions)
        if self._threshold is None and decided_by_score(settings):
            settings = flat.changed(settings, threshold=_best_threshold(self.sentences, mentions, right))

        model = self._network.tuned(settings, calibration)
        return model, self.count(model.choose(proposed))

    def count(self, found: Sequence[Sequence[Mention]]) -> DevCounts:
        """The score of these mentions of dev's sentences."""
        pairs = [
            [
                [entity for entity in side.entities if entity.label not in self._unscored]
                for side in (gold.document, guess)
            ]
            for gold, guess in zip(self._dev, annotated(self._dev, found), strict=True)
        ]
        rules = matching.strict, matching.discontinuous
        return DevCounts(*(sum((rule(*pair) for pair in pairs), Counts()) for rule in rules))

    def finish(self, fixed: Collection[str]) -> tuple[Network, DevCounts]:
        """As `tune`, and also choose `span_bound`, `segment_threshold` and `int8`, unless `fixed`."""
        model, counts = self._with_cheapest_screen(fixed)
        enough = counts.strict.tp + counts.strict.fn >= _ENOUGH_TO_TELL and quantizing.is_available()
        if (
            not enough
            or "int8" in fixed
            or model.settings.encoder.kind != "transformer"
            or model.device.type != "cpu"
        ):
            return model, counts
        quick = model.tuned(flat.changed(model.settings, int8=True), model.calibration)
        own = self.count(quick.predict(self.sentences))
        loss = counts.strict.f1 - own.strict.f1
        log.info(
            "In int8, dev F1 changes by %+.1f, so it is %s.",
            -100 * loss,
            "used" if loss <= _HARMLESS else "not used",
        )
        return (quick, own) if loss <= _HARMLESS else (model, counts)

    def _with_cheapest_screen(self, fixed: Collection[str]) -> tuple[Network, DevCounts]:
        if self._network.settings.screened_by_bound and "span_bound" not in fixed:
            return self.tune(None, span_bound=self._harmless_bound())
        if "segment_threshold" in fixed or self._inherited or not decided_by_score(self._network.settings):
            return self.tune()
        tried = {value: self.tune(None, segment_threshold=value) for value in _SEGMENT_THRESHOLDS}
        model, counts = tried[best := max(tried, key=lambda value: tried[value][1].merit)]
        log.info(
            "Thresholds from dev: %s for segments, %s for entities.", best, model.settings.decoding.threshold
        )
        return model, counts

    def _harmless_bound(self) -> float | None:
        """The lowest `span_bound` that changes no dev prediction, if dev has enough of them to tell."""

        def proposed(bound: float | None) -> list[list[Mention]]:
            settings = flat.changed(self._network.settings, span_bound=bound)
            return self._network.tuned(settings).propose(self.sentences)

        exact = proposed(None)
        if sum(map(len, exact)) < _ENOUGH_TO_TELL:
            return None
        return next((bound for bound in _SPAN_BOUNDS if proposed(bound) == exact), None)


def _best_threshold(
    sentences: Sequence[Sentence], mentions: Sequence[Mention], right: Sequence[bool]
) -> float:
    """The threshold with the best dev score, smoothed over its neighbours since the curve is jagged."""
    scores, truth = np.array([mention.score for mention in mentions], float), np.array(right, bool)
    merged = np.array([len(mention.segments) > 1 for mention in mentions], bool)
    gold = [len(mention.segments) > 1 for sentence in sentences for mention in sentence.mentions]

    def counts(kept: np.ndarray, wanted: int) -> Counts:
        found = int((kept & truth).sum())
        return Counts(found, int(kept.sum()) - found, wanted - found)

    merits = [
        DevCounts(counts(scores >= t, len(gold)), counts((scores >= t) & merged, sum(gold))).merit
        for t in _THRESHOLDS
    ]
    smooth = np.convolve(merits, _SMOOTHING, "valid").round(9).tolist()
    return max(zip(smooth, _THRESHOLDS[len(_SMOOTHING) // 2 :], strict=False))[1]
