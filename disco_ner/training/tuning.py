"""Fitting a trained model's calibration and thresholds to the dev set."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from disco_ner.core import Mention, Sentence, log
from disco_ner.encoders import quantizing
from disco_ner.evaluation import matching
from disco_ner.evaluation.counts import Counts
from disco_ner.models.base import Network, sentence_of_each
from disco_ner.models.calibration import Calibration
from disco_ner.models.precedents import Precedents
from disco_ner.models.two_stage.composition import evidence_of
from disco_ner.settings import flat
from disco_ner.settings.whole import AnySettings
from disco_ner.text.layout import Layout, annotated
from disco_ner.training.progress import DevCounts
from disco_ner.training.thresholds import thresholds

_SEGMENT_THRESHOLDS = (0.1, 0.05, 0.02)  # the cheapest first, which wins a tie
_FEW_ENTITIES, _ENOUGH_TO_CALIBRATE, _MANY_ENTITIES, _HARMLESS = 50, 500, 2000, 0.002
_SPAN_BOUNDS, _ENOUGH_TO_TELL = (0.0, 1.0, 2.0), 200


class Tuner:
    """Fits a network's calibration and thresholds to dev. It gives copies that share the network's weights.

    With a few hundred entities in dev, a parent's calibration is only rescaled: one fitted afresh can rule
    out nearly all discontinuous ones. With fewer still, it and the threshold stay. Keeping both is also most
    of not forgetting, so where the model has a label of the parent's, dev must have many, unless it
    `may_forget`. The labels that are `unscored` are in dev only as the parent marked them.

    Precedents come from the `taught` sentences, which must not be dev's. A parent's stay with its
    calibration, if that is kept for a label of its own.
    """

    def __init__(
        self,
        network: Network,
        dev: Sequence[Layout],
        parent: Network | None = None,
        unscored: Collection[str] = (),
        *,
        taught: Sequence[Sentence] = (),
        may_forget: bool = False,
    ) -> None:
        self._network, self._dev, self._unscored = network, dev, unscored
        self.sentences = [sentence for layout in dev for sentence in layout.sentences()]
        self._thresholds = _thresholds_of(network)
        self._inherited: Calibration | None = None
        self._calibrate: Callable[[Sequence[Mention], Sequence[bool]], Calibration] = Calibration.fit
        count = sum(e.label not in unscored for layout in dev for e in layout.document.entities)
        if count < _FEW_ENTITIES:
            log.warning("Dev scores say little with so few entities (%d). Add notes if you can.", count)
        wanted = network.settings.text.precedents and network.settings.decided_by_score
        if parent and _calibrated_alike(parent.settings, network.settings):
            free = may_forget or set(parent.labels).isdisjoint(network.labels)
            if unscored or count < (_FEW_ENTITIES if free else _MANY_ENTITIES):
                log.info("The threshold, and how scores are worked out, stay as in the model it starts from.")
                self._inherited = parent.calibration
                if self._inherited and (free or not wanted):
                    self._inherited = replace(self._inherited, precedents=None)
                if "threshold" not in self._thresholds:
                    self._thresholds = _thresholds_of(parent) | self._thresholds
            elif count < _ENOUGH_TO_CALIBRATE and parent.calibration:
                self._calibrate = parent.calibration.rescaled
        consults = wanted and count >= _FEW_ENTITIES and not self._inherited
        self._precedents = Precedents.of(taught) if consults and taught else None

    def tune(
        self, proposed: Sequence[Sequence[Mention]] | None = None, **changes: float | None
    ) -> tuple[Network, DevCounts]:
        """The model with the calibration and threshold that suit its current weights, and its score.

        `proposed` stands in for what it makes of dev, where it has been trained on dev.
        """
        settings = flat.changed(self._network.settings, **self._thresholds, **changes)
        proposed, calibration = proposed or self._network.tuned(settings).propose(self.sentences), None
        mentions = [mention for found in proposed for mention in found]
        around = sentence_of_each(self.sentences, proposed)
        right = [mention in sentence.mentions for mention, sentence in zip(mentions, around, strict=True)]
        if mentions and mentions[0].evidence:
            calibration = self._inherited or self._calibrate(mentions, right)
            if self._precedents:
                calibration = calibration.consulting(self._precedents, mentions, around, right)
            mentions = calibration.score(mentions, around)
        if "threshold" not in self._thresholds and settings.decided_by_score:
            settings = flat.changed(
                settings, **thresholds(self.sentences, mentions, right) | self._thresholds
            )

        model = self._network.tuned(settings, calibration)
        return model, self.count(model.choose(self.sentences, proposed))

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
        if "segment_threshold" in fixed or self._inherited or not self._network.settings.decided_by_score:
            return self.tune()
        tried = {value: self.tune(None, segment_threshold=value) for value in _SEGMENT_THRESHOLDS}
        model, counts = tried[best := max(tried, key=lambda value: tried[value][1].merit)]
        log.info(
            "Thresholds: %s for segments, %s for entities, %s for discontinuous ones.",
            best,
            *model.settings.decoding.thresholds(0),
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


def _calibrated_alike(*both: AnySettings) -> bool:
    """Scores that were fitted on the discontinuous sentences alone would be too high for any others."""
    return len({(evidence_of(one), one.text.discontinuous_sentences_only) for one in both}) == 1


def _thresholds_of(network: Network) -> dict[str, float]:
    """Those of the settings for entities' thresholds that have a value."""
    names = {"threshold", "discontinuous_threshold"}
    return network.settings.decoding.model_dump(include=names, exclude_none=True)
