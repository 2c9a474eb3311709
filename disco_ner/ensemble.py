"""The public `Ensemble`, which runs several recognisers as one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean, mean
from typing import Any

from disco_ner.core import DiscoError, Document, Entity, log
from disco_ner.corpus.subsets import in_groups
from disco_ner.qualifier import Qualifier
from disco_ner.recognizer import Finder, Recognizer
from disco_ner.step import CHARACTERS_AT_ONCE

_USUAL_THRESHOLD = 0.4  # stands in for that of a model that needs none


class Ensemble(Finder):
    """Several recognisers as one: an entity's score is the mean of theirs.

    The thresholds are the means of theirs too, unless you give one. The first that has attributes gives them.
    """

    def __init__(self, *recognizers: Recognizer, threshold: float | None = None) -> None:
        if not recognizers or not all(isinstance(one, Recognizer) for one in recognizers):
            raise DiscoError(
                "An Ensemble takes its recognisers one by one, as in Ensemble(first, second, threshold=0.5). "
                "Recognizer.from_pretrained makes one from a folder."
            )
        if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
            raise DiscoError("The threshold must be a number from 0 to 1.")
        own = [thresholds_of(one) for one in recognizers]
        self._thresholds = own if threshold is None else [(threshold, threshold)] * len(own)
        self.threshold = mean(whole for whole, _ in self._thresholds)
        self._members = [one._unfiltered() for one in recognizers]
        self._qualifier = next((one.qualifier for one in recognizers if one.qualifier), None)
        if odd := [label for label in self.labels if any(label not in one.labels for one in recognizers)]:
            log.warning(
                "Not all the models have %s. Each label is averaged only over those that do.", ", ".join(odd)
            )

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({label for one in self._members for label in one.labels}))

    @property
    def qualifier(self) -> Qualifier | None:
        return self._qualifier

    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]:
        found = self._voted(documents)
        return self._qualifier._annotate(found, Counter()) if self._qualifier else found

    def _voted(self, documents: Iterator[Document]) -> Iterator[Document]:
        labels = [one.labels for one in self._members]
        for group in in_groups(documents, CHARACTERS_AT_ONCE["cuda" if self._on_gpu() else "cpu"]):
            for versions in zip(*(one.pipe(group) for one in self._members), strict=True):
                yield versions[0]._with(
                    averaged([one.entities for one in versions], labels, self._thresholds)
                )

    def _identity(self) -> Mapping[str, Any]:
        members = [one._identity() for one in self._members]
        models = [one["model"] for one in members], self._qualifier and self._qualifier._identity()
        settings = self._thresholds, [one["threshold or setting"] for one in members]
        return {"model": models, "threshold or setting": settings}

    def _on_gpu(self) -> bool:
        return any(one._on_gpu() for one in self._members)


def thresholds_of(recognizer: Recognizer) -> tuple[float, float]:
    """A model's thresholds for contiguous entities and for discontinuous ones."""
    return recognizer._network.settings.decoding.thresholds(_USUAL_THRESHOLD)


def averaged(
    proposals: Iterable[Iterable[Entity]],
    labels: Sequence[Collection[str]],
    thresholds: Sequence[Sequence[float]],
) -> list[Entity]:
    """One text's entities, from each model's proposals, labels and two thresholds.

    A model that has an entity's label and did not propose it gives it 0. One that has no scores gives 1.
    """
    votes: dict[Any, list[Entity]] = defaultdict(list)
    for entity in (entity for own in proposals for entity in own):
        votes[entity.key].append(entity)
    kept = []
    for key in sorted(votes):
        first, total = votes[key][0], sum(1 if one.score is None else one.score for one in votes[key])
        cuts = [
            pair[first.discontinuous]
            for own, pair in zip(labels, thresholds, strict=True)
            if first.label in own
        ]
        if (score := round(total / len(cuts), 4)) >= round(fmean(cuts), 6):
            kept.append(first._with(score=score))
    return kept
