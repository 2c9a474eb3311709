"""Learning and decoding with the two stages: section 3.3 of Wang & Lu.

    p(y | x) = p(s | x) · p(y | s, x)                                              (1)

How the stages are scored is left to a subclass: `neural.py`, or the baseline with hand-made features.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from disco_ner.core import Mention, Sentence
from disco_ner.core.errors import warn_of_crowding
from disco_ner.encoders.base import Inputs
from disco_ner.models.base import Batch, Network
from disco_ner.models.two_stage import composition
from disco_ner.models.two_stage.extractor import extraction_loss
from disco_ner.models.two_stage.merger import Candidates, merging_loss
from disco_ner.models.two_stage.rules import Rules
from disco_ner.settings.models import TwoStageSettings
from disco_ner.settings.whole import Settings
from disco_ner.structures.candidates import among
from disco_ner.structures.hypergraph import SegmentalHypergraph


@dataclass(frozen=True)
class Stages:
    """Both stages, scored for one batch.

    `merger` gives the logits [C] of some candidates, once for each time that it judges them. Training uses
    them all, and prediction the last. `side_loss` is the loss of the screen and of any other task.
    """

    hypergraph: SegmentalHypergraph
    merger: Callable[[Candidates], list[Tensor]]
    side_loss: Tensor | float = 0.0


class TwoStage(Network, ABC):
    settings: Settings[TwoStageSettings]

    @abstractmethod
    def stages(self, batch: Batch) -> Stages:
        """Encode the batch, and score both stages from that."""

    def loss(self, batch: Batch) -> Tensor:
        """The sum in equation 8. Its other term, λ/2 · ‖θ‖², is the optimiser's weight decay."""
        stages, rules = self.stages(batch), self._rules()
        gold = torch.zeros_like(stages.hypergraph.ix, dtype=torch.bool)  # [N, c, K]
        gold[batch.targets["segments"].unbind(1)] = True
        loss = extraction_loss(stages.hypergraph, gold) + stages.side_loss

        taught = rules.teach(stages.hypergraph, gold)
        found = rules.combine(taught > 0, taught, batch.packing)
        if not found.tables:
            return loss
        numbers = torch.zeros_like(gold, dtype=torch.long)
        numbers[found.segments.cells] = torch.arange(len(found.segments.start), device=gold.device)
        right = [among(t, numbers[batch.targets[f"size {t.shape[1]}"].unbind(2)]) for t in found.tables]
        weights = rules.weigh(found, is_entity := torch.cat(right))
        return sum((merging_loss(logits, is_entity, weights) for logits in stages.merger(found)), loss)

    def decode(self, batch: Batch) -> list[list[Mention]]:
        """Find the segments, and then the entities among their combinations.

        A mention's evidence is the merger's probability, followed by the first stage's probability of its
        least likely segment, from each table of `Candidates.support`.
        """
        stages, rules = self.stages(batch), self._rules()
        marginals = stages.hypergraph.marginals()
        found = rules.combine(rules.choose(stages.hypergraph, marginals), marginals, batch.packing)
        if found.pruned:
            warn_of_crowding()
        mentions: list[list[Mention]] = [[] for _ in batch.sentences]
        if not found.tables:
            return mentions
        segments, first = found.segments, batch.packing.position[found.segments.start]
        sentence, label = batch.packing.sentence[segments.start].tolist(), segments.label.tolist()
        ranges = list(zip(first.tolist(), (first + segments.end - segments.start).tolist(), strict=True))
        support = torch.stack([table[segments.cells] for table in found.support], 1)  # [S, E]
        verdicts = stages.merger(found)[-1].sigmoid().split([len(table) for table in found.tables])
        for table, merged in zip(found.tables, verdicts, strict=True):
            evidence = torch.cat([merged[:, None], support[table].amin(1)], 1)  # [C, 1 + E]
            kept = rules.keep(evidence)
            for row, own in zip(table[kept].tolist(), evidence[kept].tolist(), strict=True):
                shape, name = tuple(ranges[s] for s in row), self.labels[label[row[0]]]
                mentions[sentence[row[0]]].append(Mention(shape, name, evidence=tuple(own)))
        return mentions

    def targets(self, sentences: Sequence[Sentence]) -> Inputs:
        """The gold segments as (start, width, label), with starts counted through the whole batch.

        "segments" lists them all, and "size n" groups them by mention, for the mentions of n segments. A
        mention that the model cannot express still teaches the segments that fit.
        """
        limits = self.settings.model.limits
        label_index = {label: index for index, label in enumerate(self.labels)}
        segments: list[tuple[int, int, int]] = []
        mentions: dict[int, list[tuple[int, int, int]]] = {s: [] for s in range(1, limits.max_segments + 1)}
        offset = 0
        for sentence in sentences:
            for mention in sentence.mentions:
                fitting = [
                    (offset + start, end - start - 1, label_index[mention.label])
                    for start, end in mention.segments
                    if end - start <= limits.max_segment_length
                ]
                segments += fitting
                if len(fitting) == len(mention.segments) <= limits.max_segments:
                    mentions[len(fitting)] += fitting
            offset += len(sentence.words)
        return {
            "segments": torch.tensor(segments, dtype=torch.long).view(-1, 3),
            **{f"size {s}": torch.tensor(m, dtype=torch.long).view(-1, s, 3) for s, m in mentions.items()},
        }

    def _rules(self) -> Rules:
        model, decoding = self.settings.model, self.settings.decoding
        return composition.rules(model.rules, model.limits.max_segments, decoding.max_candidates)
