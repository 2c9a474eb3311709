"""The attribute classifier, or judge. It says of each mention whether it is denied, doubted and so on.

A small biLSTM reads each sentence once, however many mentions it has. A mention is then judged from the
states at its own words, from its section, and from the neighbouring sentences. The judge shares no weight
with a recogniser, so it serves any of them, and entities from other tools.

Shapes: N tokens, B sentences, M mentions, D the embedding size and H the hidden size.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from copy import deepcopy
from itertools import accumulate, chain, repeat

import numpy as np
import torch
from torch import Tensor, nn

from disco_ner.core import Context, Judgement
from disco_ner.corpus.attributes import Attribute
from disco_ner.encoders.base import Tables, numbered
from disco_ner.encoders.lstm import SentenceLSTM, predicts_on_cpu
from disco_ner.models.base import BATCH_TOKENS, by_length
from disco_ner.structures.packing import Packing

SIZES = {"embedding": 48, "hidden": 64, "verdict": 96}
_DROPOUT, _WORD_DROPOUT, _MENTION_DROPOUT = 0.25, 0.04, 0.3


class Judge(nn.Module):
    """`tables` lists its `words`, in lower case, and its `features` of sections."""

    temperatures: Tensor

    def __init__(
        self, attributes: Sequence[Attribute], tables: Tables, sizes: Mapping[str, int] = SIZES
    ) -> None:
        super().__init__()
        self.attributes, self.tables, self.sizes = tuple(attributes), tables, sizes
        self.word_rows, self.feature_rows = numbered(tables["words"]), numbered(tables["features"])
        embedding, hidden, verdict = sizes["embedding"], sizes["hidden"], sizes["verdict"]
        self.words = nn.Embedding(len(self.word_rows) + 1, embedding)
        self.features = nn.Embedding(len(self.feature_rows) + 1, embedding)
        nn.init.normal_(self.words.weight, std=0.2)
        nn.init.normal_(self.features.weight, std=0.05)
        self.lstm = SentenceLSTM(embedding, hidden)
        self.verdict = nn.Linear(4 * hidden + 4 * embedding, verdict)
        self.scores = nn.ModuleList(nn.Linear(verdict, len(one.values)) for one in attributes)
        self.dropout = nn.Dropout(_DROPOUT)
        self.register_buffer("temperatures", torch.ones(len(attributes)))

    @property
    def device(self) -> torch.device:
        return self.temperatures.device

    def only(self, names: Collection[str]) -> "Judge | None":
        """A copy that gives only the named attributes, if there are any."""
        kept, twin = [at for at, one in enumerate(self.attributes) if one.name in names], deepcopy(self)
        twin.attributes, twin.temperatures = (
            tuple(self.attributes[at] for at in kept),
            self.temperatures[kept],
        )
        twin.scores = nn.ModuleList(twin.scores[at] for at in kept)
        return twin if kept else None

    def forward(self, contexts: Sequence[Context]) -> list[Tensor]:
        """For each attribute, the logits [M, values] of the contexts' mentions."""
        packing = Packing.of([len(context.words) for context in contexts], self.device)
        offsets = accumulate((len(context.words) for context in contexts), initial=0)
        placed = [
            [(offset + start, offset + end) for start, end in mention.segments]
            for context, offset in zip(contexts, offsets, strict=False)
            for mention in context.mentions
        ]
        inside, starts = self._bags([at for segment in own for at in range(*segment)] for own in placed)
        edges = self._bags([own[0][0], own[-1][0], own[0][1] - 1, own[-1][1] - 1] for own in placed)[0].view(
            -1, 4
        )
        rows = self._looked_up((context.words for context in contexts), self.word_rows)[0]  # [N]
        if self.training:  # hiding a mention's words makes it judge by the words around, as for a rare one
            hiding = torch.rand(len(starts), device=self.device) < _MENTION_DROPOUT
            rows[inside[hiding.repeat_interleave(starts.diff(append=starts.new_tensor([len(inside)])))]] = 0
            rows = rows.masked_fill(torch.rand(len(rows), device=self.device) < _WORD_DROPOUT, 0)
        if predicts_on_cpu(self, rows):
            distinct, tokens = rows.unique(return_inverse=True)
            states = self.lstm.predict(self.lstm.project(self.words(distinct)), tokens, packing)
        else:
            states = self.lstm(self.dropout(self.words(rows)), packing)
        rightwards, leftwards = states.chunk(2, 1)  # [N, H] each

        # Each direction is asked as it enters the first and the last fragment. So it has read what lies
        # around and between them, but not within: "migraine without aura" is not denied.
        evidence = [rightwards[edges[:, :2]].flatten(1), leftwards[edges[:, 2:]].flatten(1)]  # [M, 2H] each
        bag, sentence = nn.functional.embedding_bag, packing.sentence[edges[:, 0]]
        evidence.append(bag(rows[inside], self.words.weight, starts, mode="mean"))  # [M, D]
        features, bags = self._looked_up(
            (s for context in contexts for s in context.sections), self.feature_rows
        )
        evidence.append(bag(features, self.features.weight, bags, mode="sum"))  # [M, D]
        for neighbours in ([c.before for c in contexts], [c.after for c in contexts]):
            words, bags = self._looked_up(neighbours, self.word_rows)
            evidence.append(bag(words, self.words.weight, bags, mode="max")[sentence])  # [M, D]
        hidden = self.verdict(self.dropout(torch.cat(evidence, 1))).relu()
        return [scores(hidden) for scores in self.scores]

    @torch.no_grad()
    def logits(self, contexts: Sequence[Context]) -> list[Tensor]:
        """As `forward`, for any number of contexts, and on the CPU."""
        self.eval()
        starts = list(accumulate((len(context.mentions) for context in contexts), initial=0))
        found = [torch.empty(starts[-1], len(attribute.values)) for attribute in self.attributes]
        for batch in by_length(contexts, BATCH_TOKENS[self.device.type]):
            rows = torch.tensor([row for at in batch for row in range(starts[at], starts[at + 1])])
            for table, logits in zip(found, self([contexts[at] for at in batch]), strict=True):
                table[rows] = logits.cpu()
        return found

    def judge(self, contexts: Sequence[Context]) -> list[Judgement]:
        """The likeliest value of each attribute, and its calibrated probability, for each mention in turn."""
        labels = [mention.label for context in contexts for mention in context.mentions]
        judgements: list[tuple[dict[str, object], dict[str, float]]] = [({}, {}) for _ in labels]
        for attribute, logits, heat in zip(
            self.attributes, self.logits(contexts), self.temperatures.tolist(), strict=True
        ):
            chances, classes = (logits / heat).softmax(1).double().max(1)
            rows = zip(judgements, labels, classes.tolist(), chances.round(decimals=4).tolist(), strict=True)
            for (values, probabilities), label, number, chance in rows:
                if (value := attribute.values[number]) is not None and label not in attribute.exempt:
                    values[attribute.name], probabilities[attribute.name] = value, chance
        return list(judgements)

    def _looked_up(self, bags: Iterable[Sequence[str]], rows: Mapping[str, int]) -> tuple[Tensor, Tensor]:
        lists = list(bags)
        return self._laid_out(map(rows.get, chain.from_iterable(lists), repeat(0)), lists)

    def _bags(self, bags: Iterable[list[int]]) -> tuple[Tensor, Tensor]:
        """Lists of numbers laid end to end, and where each starts."""
        return self._laid_out(chain.from_iterable(lists := list(bags)), lists)

    def _laid_out(self, numbers: Iterable[int | None], lists: Sequence[Sized]) -> tuple[Tensor, Tensor]:
        parts = numbers, accumulate(map(len, lists[:-1]), initial=0)
        items, starts = (torch.from_numpy(np.fromiter(part, np.int64)).to(self.device) for part in parts)
        return items, starts
