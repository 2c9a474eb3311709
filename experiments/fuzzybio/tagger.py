"""The paper's tagger: a biLSTM over a frozen transformer's word states."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm import tqdm

from disco_ner import Document
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.lstm import SentenceLSTM
from disco_ner.encoders.transformer import TransformerEncoder
from disco_ner.formats.corpora.conll import mentions_of, tags_of
from disco_ner.io.atomic import staged
from disco_ner.models.base import by_length
from disco_ner.schemes.tagging import scheme_named
from disco_ner.settings.encoders import TransformerSettings
from disco_ner.structures.packing import Packing
from disco_ner.text.layout import Layout

_WINDOW, _HIDDEN, _DROPOUT, _BATCH, _PEAK_RATE = 200, 100, 0.5, 32, 0.01
_CYCLES = (3, 1)  # epochs of each one-cycle schedule


@dataclass(frozen=True)
class Unit:
    """A document with the frozen states [words, D] of each of its sentences."""

    layout: Layout
    sentences: Sequence[Sentence]
    states: Sequence[Tensor]

    @classmethod
    def all_of(
        cls, documents: Sequence[Document], encoder: str, folder: Path, device: torch.device
    ) -> list[Self]:
        """The states are computed once, and kept in the folder."""
        layouts = [Layout(document, _WINDOW) for document in documents]
        groups = [layout.sentences() for layout in layouts]
        sentences = [sentence for group in groups for sentence in group]
        digest = hashlib.sha256(ascii((encoder, [s.words for s in sentences])).encode()).hexdigest()
        file = folder / f"states-{digest[:16]}.safetensors"
        if not file.exists():
            with staged(file) as draft:
                save_file({"states": _encoded(sentences, encoder, device)}, draft)
        states = iter(load_file(file)["states"].to(device).split([len(s.words) for s in sentences]))
        return [
            cls(layout, group, [next(states) for _ in group])
            for layout, group in zip(layouts, groups, strict=True)
        ]


@torch.no_grad()
def _encoded(sentences: Sequence[Sentence], name: str, device: torch.device) -> Tensor:
    start = TransformerEncoder.start(settings := TransformerSettings(transformer=name, dropout=0))
    start.initialise(encoder := TransformerEncoder(settings, start.tables).to(device).eval())
    states: dict[int, Tensor] = {}
    for indices in tqdm(list(by_length(sentences, 1024)), "Encoding", leave=False, disable=None):
        batch = [sentences[index] for index in indices]
        lengths = [len(sentence.words) for sentence in batch]
        inputs = {key: tensor.to(device) for key, tensor in encoder.collate(batch).items()}
        states |= zip(
            indices, encoder(inputs, Packing.of(lengths, device)).half().cpu().split(lengths), strict=True
        )
    return torch.cat([states[index] for index in sorted(states)])


class Tagger(nn.Module):
    def __init__(self, width: int, tags: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(_DROPOUT)
        self.lstm = SentenceLSTM(width, _HIDDEN)
        self.scores = nn.Linear(2 * _HIDDEN, tags)

    def forward(self, states: Sequence[Tensor]) -> Tensor:
        packing = Packing.of([len(one) for one in states], states[0].device)
        return self.scores(self.dropout(self.lstm(torch.cat(list(states)).float(), packing)))


def read_back(document: Document, scheme: str) -> Document:
    """What a faultless tagger would find."""
    layout, tagging = Layout(document, _WINDOW), scheme_named(scheme)
    return layout.annotate(mentions_of(tags_of(sentence, tagging)) for sentence in layout.sentences())


def tagged(train: Sequence[Unit], test: Sequence[Unit], scheme: str) -> list[Document]:
    """Train on some units, and give the others with the entities that their predicted tags spell."""
    torch.manual_seed(1)
    tagging = scheme_named(scheme)
    columns = [tags_of(sentence, tagging) for unit in train for sentence in unit.sentences]
    states = [one for unit in train for one in unit.states]
    tags, device = sorted({tag for column in columns for tag in column}), states[0].device
    targets = [torch.tensor([tags.index(tag) for tag in column], device=device) for column in columns]
    lengths = torch.tensor([len(column) for column in columns])
    tagger = Tagger(states[0].shape[1], len(tags)).to(device)
    for epochs in _CYCLES:
        optimizer = torch.optim.Adam(tagger.parameters())
        steps = epochs * len(lengths.split(_BATCH))
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, _PEAK_RATE, total_steps=steps + 1, pct_start=0.499
        )
        for _ in range(epochs):
            batches = (lengths * (1 + torch.rand(len(lengths)))).argsort().split(_BATCH)  # of like length
            for number in torch.randperm(len(batches)).tolist():
                batch = batches[number].tolist()
                logits, gold = tagger([states[at] for at in batch]), torch.cat([targets[at] for at in batch])
                optimizer.zero_grad()
                (nn.functional.cross_entropy(logits, gold, reduction="sum") / _BATCH).backward()
                nn.utils.clip_grad_norm_(tagger.parameters(), 5)
                optimizer.step()
                schedule.step()
    tagger.eval()
    with torch.no_grad():
        return [
            unit.layout.annotate(
                mentions_of([tags[t] for t in tagger([one]).argmax(1).tolist()]) for one in unit.states
            )
            for unit in test
        ]
