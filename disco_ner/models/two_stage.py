"""The two stages, apart from how they are scored: extract segments, then merge them into mentions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from disco_ner.core.errors import warn_of_crowding
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.encoders.base import Inputs
from disco_ner.models.base import Batch, Network
from disco_ner.structures.candidates import Segments, among, candidates
from disco_ner.structures.hypergraph import SegmentalHypergraph

Merger = Callable[[Segments], Callable[[Tensor], Tensor]]
"""Given a batch's segments, a function from a [C, size] table of candidates to their [C] logits."""

_CANDIDATES_AT_ONCE = 8192


class TwoStage(Network, ABC):
    @abstractmethod
    def stages(self, batch: Batch) -> tuple[SegmentalHypergraph, Merger]:
        """Encode the batch, and score both stages from that."""

    def targets(self, sentences: Sequence[Sentence]) -> Inputs:
        """Segments as (start, width, label) in packed offsets: all of them, and by mention for each size.

        A mention that the model cannot express still teaches the segments that fit.
        """
        settings, label_index = self.settings, {label: index for index, label in enumerate(self.labels)}
        segments: list[tuple[int, int, int]] = []
        mentions: dict[int, list[tuple[int, int, int]]] = {s: [] for s in range(1, settings.max_segments + 1)}
        offset = 0
        for sentence in sentences:
            for mention in sentence.mentions:
                fitting = [
                    (offset + start, end - start - 1, label_index[mention.label])
                    for start, end in mention.segments
                    if end - start <= settings.max_segment_length
                ]
                segments += fitting
                if len(fitting) == len(mention.segments) <= settings.max_segments:
                    mentions[len(fitting)] += fitting
            offset += len(sentence.words)
        return {
            "segments": torch.tensor(segments, dtype=torch.long).view(-1, 3),
            **{f"size {s}": torch.tensor(m, dtype=torch.long).view(-1, s, 3) for s, m in mentions.items()},
        }

    def loss(self, batch: Batch) -> Tensor:
        hypergraph, merger = self.stages(batch)
        gold = torch.zeros_like(hypergraph.ix, dtype=torch.bool)  # [N, c, K]
        gold[batch.targets["segments"].unbind(1)] = True
        loss = (hypergraph.log_partition() - hypergraph.score(gold)).sum()

        segments = Segments.of(gold)
        numbers = torch.zeros_like(gold, dtype=torch.long)
        numbers[segments.start, segments.end - segments.start - 1, segments.label] = torch.arange(
            len(segments.start), device=gold.device
        )
        logits_of = merger(segments)
        tables, _ = candidates(
            segments, batch.packing, self.settings.max_segments, self.settings.max_candidates
        )
        for size, table in enumerate(tables, 1):
            if len(table):
                right = among(table, numbers[batch.targets[f"size {size}"].unbind(2)])
                logits = logits_of(table)
                loss = loss + binary_cross_entropy_with_logits(logits, right.to(logits), reduction="sum")
        return loss

    def decode(self, batch: Batch) -> list[list[Mention]]:
        hypergraph, merger = self.stages(batch)
        segments = Segments.of(hypergraph.decode())
        tables, pruned = candidates(
            segments, batch.packing, self.settings.max_segments, self.settings.max_candidates
        )
        if pruned:
            warn_of_crowding()
        logits_of = merger(segments)
        marginals = segments.pick(hypergraph.marginals())  # [S]
        first = batch.packing.position[segments.start]
        sentence, label = batch.packing.sentence[segments.start].tolist(), segments.label.tolist()
        ranges = list(zip(first.tolist(), (first + segments.end - segments.start).tolist(), strict=True))

        found: list[list[Mention]] = [[] for _ in batch.sentences]
        for table in (part for whole in tables if len(whole) for part in whole.split(_CANDIDATES_AT_ONCE)):
            merged = logits_of(table).sigmoid()  # [C]
            scores = merged * marginals[table].amin(1)
            kept = merged > 0.5
            for row, score in zip(table[kept].tolist(), scores[kept].tolist(), strict=True):
                mention = Mention(tuple(ranges[s] for s in row), self.labels[label[row[0]]], round(score, 4))
                found[sentence[row[0]]].append(mention)
        return found
