"""The CRF baselines: one chain of tags for each label, over a biLSTM or hand-made features."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from disco_ner.core import Mention, Sentence
from disco_ner.encoders.base import Inputs, Keyed, RowKeys, Tables, linear_keys
from disco_ner.encoders.scorer import token_scorer
from disco_ner.models.base import Batch, Network
from disco_ner.schemes.runs import OUTSIDE
from disco_ner.schemes.tagging import scheme_named
from disco_ner.settings.models import CRFSettings
from disco_ner.settings.whole import Settings
from disco_ner.structures.chain import LinearChain
from disco_ner.structures.hypergraph import IMPOSSIBLE


class CRF(Network, Keyed):
    illegal: Tensor

    def __init__(self, settings: Settings[CRFSettings], tables: Tables) -> None:
        super().__init__(settings, tables)
        decoding, self.tags = settings.decoding, tables["tags"]
        self.scheme = scheme_named(settings.model.scheme, decoding.heuristic, decoding.max_candidates)
        self.scorer = token_scorer(settings.encoder, tables, len(self.labels) * len(self.tags))
        self.transitions = nn.Parameter(torch.zeros(len(self.labels), len(self.tags), len(self.tags)))
        illegal = [[not self.scheme.may_follow(previous, tag) for tag in self.tags] for previous in self.tags]
        self.register_buffer("illegal", torch.tensor(illegal), persistent=False)

    @classmethod
    def output_tables(cls, settings: CRFSettings, sentences: Sequence[Sentence]) -> Tables:
        """The labels, and the tags that training uses, since the multi-label scheme has no fixed set."""
        tags = scheme_named(settings.scheme).tags
        used = {tag for s in sentences for label in {m.label for m in s.mentions} for tag in tags(s, label)}
        return {**super().output_tables(settings, sentences), "tags": [OUTSIDE, *sorted(used - {OUTSIDE})]}

    def own_row_keys(self) -> Mapping[str, RowKeys]:
        by_tag = [(label, tag) for label in self.labels for tag in self.tags]
        return linear_keys("scorer.output", by_tag) | {"transitions": [(label, "") for label in self.labels]}

    def targets(self, sentences: Sequence[Sentence]) -> Inputs:
        index = {tag: number for number, tag in enumerate(self.tags)}
        chains = [
            [index[tag] for s in sentences for tag in self.scheme.tags(s, label)] for label in self.labels
        ]
        return {"tags": torch.tensor(chains).T}  # [N, K]

    def loss(self, batch: Batch) -> Tensor:
        chain = self._chain(batch)
        return (chain.log_partition() - chain.score(batch.packing.pad(batch.targets["tags"]))).sum()

    def decode(self, batch: Batch) -> list[list[Mention]]:
        """Read mentions from the best tags. A mention's evidence is the probability of its least sure tag."""
        chain = self._chain(batch)
        best = chain.decode()  # [B, L, K]
        sureness = chain.marginals().gather(3, best[..., None]).squeeze(3).transpose(1, 2).tolist()
        found: list[list[Mention]] = []
        for sentence, chains, sure in zip(
            batch.sentences, best.transpose(1, 2).tolist(), sureness, strict=True
        ):
            found.append([])
            for label, tags, shares in zip(self.labels, chains, sure, strict=True):
                for shape in self.scheme.decode([self.tags[t] for t in tags[: len(sentence.words)]]):
                    score = min(min(shares[start:end]) for start, end in shape)
                    found[-1].append(Mention(shape, label, evidence=(score,)))
        return found

    def _chain(self, batch: Batch) -> LinearChain:
        scores = self.scorer(batch.inputs, batch.packing).unflatten(1, (len(self.labels), -1))  # [N, K, T]
        transitions = self.transitions.masked_fill(self.illegal, IMPOSSIBLE)
        # A sentence opens as if after O.
        opening = torch.zeros_like(transitions[:, 0]).masked_fill(self.illegal[0], IMPOSSIBLE)
        return LinearChain(batch.packing.pad(scores), transitions, opening, batch.packing.lengths)
