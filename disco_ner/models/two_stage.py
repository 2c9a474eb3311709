"""The two stages, apart from how they are scored: extract segments, then merge them into mentions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from disco_ner.core.errors import warn_of_crowding
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.encoders.base import Inputs
from disco_ner.models.base import Batch, Network
from disco_ner.structures import parts
from disco_ner.structures.candidates import Segments, among, candidates
from disco_ner.structures.hypergraph import SegmentalHypergraph

Merger = Callable[[Segments, Sequence[Tensor]], list[Tensor]]
"""From segments and tables of candidates to [C] logits, for all tables end to end. A merger that
judges in several passes gives the logits of each, and the last decides."""

_CANDIDATES_AT_ONCE = 8192
_FAINTEST = 0.003  # a candidate with less support is not worth calibrating
_MOST_PREDICTED = 0.5  # in training, predicted segments are added up to this many a token of the batch


@dataclass(frozen=True)
class Stages:
    """`side_loss` is that of any other task that the encoder trains on."""

    hypergraph: SegmentalHypergraph
    merger: Merger
    side_loss: Tensor | float = 0.0


@dataclass(frozen=True)
class _Proposal:
    """Tables of candidates that are neither empty nor too big to score at once.

    `support` [S, E] is each segment's probability, and with shared parts, that or its lender's.
    """

    segments: Segments
    tables: list[Tensor]
    support: Tensor
    pruned: bool


class TwoStage(Network, ABC):
    @abstractmethod
    def stages(self, batch: Batch) -> Stages:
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
        stages = self.stages(batch)
        hypergraph = stages.hypergraph
        chosen = torch.zeros_like(hypergraph.ix, dtype=torch.bool)  # [N, c, K]
        chosen[batch.targets["segments"].unbind(1)] = True
        loss = (hypergraph.log_partition() - hypergraph.score(chosen)).sum() + stages.side_loss

        beliefs = chosen.to(hypergraph.ix.dtype)
        if self.settings.predicted_segments:
            beliefs = torch.maximum(beliefs, self._likely(hypergraph))
        proposal = self._proposal(beliefs > 0, beliefs, batch)
        segments, tables = proposal.segments, proposal.tables
        if not tables:
            return loss
        numbers = torch.zeros_like(chosen, dtype=torch.long)
        numbers[segments.cells] = torch.arange(len(segments.start), device=chosen.device)
        right = torch.cat([among(t, numbers[batch.targets[f"size {t.shape[1]}"].unbind(2)]) for t in tables])
        joined = torch.cat([t.new_full((len(t),), t.shape[1]) for t in tables]) > 1
        weight = torch.where(joined & right, self.settings.discontinuous_weight, 1.0)
        for logits in stages.merger(segments, tables):
            loss = loss + binary_cross_entropy_with_logits(
                logits, right.to(logits), weight.to(logits), reduction="sum"
            )
        return loss

    def decode(self, batch: Batch) -> list[list[Mention]]:
        """The paper takes the best set of segments, and lets the merger decide. With a segment threshold,
        every candidate with some support is proposed, and its calibrated score decides."""
        stages = self.stages(batch)
        marginals, threshold = stages.hypergraph.marginals(), self.settings.segment_threshold
        proposal = self._proposal(
            marginals > threshold if threshold else stages.hypergraph.decode(), marginals, batch
        )
        segments, tables = proposal.segments, proposal.tables
        if proposal.pruned:
            warn_of_crowding()
        found: list[list[Mention]] = [[] for _ in batch.sentences]
        if not tables:
            return found
        first = batch.packing.position[segments.start]
        sentence, label = batch.packing.sentence[segments.start].tolist(), segments.label.tolist()
        ranges = list(zip(first.tolist(), (first + segments.end - segments.start).tolist(), strict=True))
        verdicts = stages.merger(segments, tables)[-1].sigmoid().split([len(table) for table in tables])
        for table, merged in zip(tables, verdicts, strict=True):
            evidence = torch.cat([merged[:, None], proposal.support[table].amin(1)], 1)  # [C, 1 + E]
            kept = merged * evidence[:, -1] > _FAINTEST if threshold else merged > 0.5
            for row, support in zip(table[kept].tolist(), evidence[kept].tolist(), strict=True):
                mention = Mention(
                    tuple(ranges[s] for s in row), self.labels[label[row[0]]], evidence=tuple(support)
                )
                found[sentence[row[0]]].append(mention)
        return found

    def _proposal(self, chosen: Tensor, beliefs: Tensor, batch: Batch) -> _Proposal:
        """The candidates that the chosen segments make. Both are [N, c, K]."""
        settings, segments, support = self.settings, Segments.of(chosen), [beliefs]
        tables, pruned = candidates(segments, batch.packing, settings.max_segments, settings.max_candidates)
        if settings.shared_parts and settings.max_segments > 1:
            opens, ends = parts.lent(beliefs)
            support.append(torch.maximum(beliefs, torch.maximum(opens, ends)))
            segments = Segments.of(chosen | (opens > 0) | (ends > 0))
            own, opening, ending = (mask[segments.cells] for mask in (chosen, opens > 0, ends > 0))
            renumbered = own.nonzero().squeeze(1)
            tables = [renumbered[table] for table in tables]
            more = (
                parts.pairs(segments, *sides, batch.packing)
                for sides in ((opening & ~own, own), (own, ending & ~own))
            )
            tables[1] = torch.cat([tables[1], *more])
        tables = [part for table in tables if len(table) for part in table.split(_CANDIDATES_AT_ONCE)]
        return _Proposal(segments, tables, torch.stack([one[segments.cells] for one in support], 1), pruned)

    @torch.no_grad()
    def _likely(self, hypergraph: SegmentalHypergraph) -> Tensor:
        """The probabilities of the segments that decoding would take.

        Early on these can be nearly all, hence the cap.
        """
        marginals = hypergraph.marginals()
        floor = marginals.flatten().topk(max(1, int(_MOST_PREDICTED * len(marginals)))).values[-1]
        return marginals * (marginals > floor.clamp(min=self.settings.segment_threshold or 0.5))
