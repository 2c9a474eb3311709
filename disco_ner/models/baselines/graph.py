"""Muis & Lu's baseline: their hypergraph, with each hyperedge scored by its token's features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from disco_ner.core import Mention, Sentence
from disco_ner.encoders.base import Inputs, Tables
from disco_ner.encoders.scorer import token_scorer
from disco_ner.models.base import Batch, Network
from disco_ner.schemes import graph
from disco_ner.schemes.tagging import shapes_of
from disco_ner.settings.models import GraphSettings
from disco_ner.settings.whole import Settings
from disco_ner.structures.graph import MentionGraph


class GraphModel(Network):
    def __init__(self, settings: Settings[GraphSettings], tables: Tables) -> None:
        super().__init__(settings, tables)
        self.grammar = graph.Grammar(settings.model.max_segments, settings.model.graph == "split")
        self.scorer = token_scorer(settings.encoder, tables, len(self.labels) * len(self.grammar.edges))
        # A learnt bias for each hyperedge, which on T -> B is Muis & Lu's mention penalty. It starts
        # negative, since from zero the sum over branching paths would be astronomical.
        branches = [len(children - {graph.LEAF}) for _, children in self.grammar.edges]
        self.penalties = nn.Parameter(-3.0 * torch.tensor([branches] * len(self.labels)))

    def targets(self, sentences: Sequence[Sentence]) -> Inputs:
        uses = [
            (number, token, chain, edge, count)
            for number, sentence in enumerate(sentences)
            for chain, label in enumerate(self.labels)
            for token, edge, count in self.grammar.edge_counts(
                len(sentence.words), shapes_of(sentence, label)
            )
        ]
        return {"uses": torch.tensor(uses)}

    def loss(self, batch: Batch) -> Tensor:
        scores = self._scores(batch)
        *places, times = batch.targets["uses"].unbind(1)
        counts = torch.zeros_like(scores).index_put_(tuple(places), times.to(scores))
        hypergraph = MentionGraph(self.grammar, scores, batch.packing.lengths)
        return (hypergraph.log_partition() - hypergraph.score(counts)).sum()

    def decode(self, batch: Batch) -> list[list[Mention]]:
        best = MentionGraph(self.grammar, self._scores(batch), batch.packing.lengths).decode()
        heuristic, budget = self.settings.decoding.heuristic, self.settings.decoding.max_candidates
        return [
            [
                Mention(shape, label)
                for label, choices in zip(self.labels, chains, strict=True)
                for shape in graph.decode(
                    self.grammar.follow(choices[: len(sentence.words)]), heuristic, budget
                )
            ]
            for sentence, chains in zip(batch.sentences, best.transpose(1, 2).tolist(), strict=True)
        ]

    def _scores(self, batch: Batch) -> Tensor:
        """The score of each hyperedge: [B, L, K, E] for sentences, tokens, labels and hyperedges."""
        scores = self.scorer(batch.inputs, batch.packing).unflatten(1, self.penalties.shape)
        return batch.packing.pad(scores + self.penalties)
