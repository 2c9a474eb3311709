"""The word encoder: embeddings, dropout and a biLSTM."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from disco_ner.core import Sentence, log
from disco_ner.encoders.base import Encoder, Inputs, Keyed, RowKeys, Start, Tables, keys_of, numbered
from disco_ner.encoders.lstm import SentenceLSTM, predicts_on_cpu
from disco_ner.encoders.subwords import Subwords, common_pieces, pieces_of
from disco_ner.encoders.vectors import Vectors, given_vectors, train_vectors
from disco_ner.encoders.word_cache import WordCache
from disco_ner.settings.encoders import LSTMSettings
from disco_ner.structures.packing import Packing

_DIGIT = re.compile(r"\d")
_UNKNOWN = 0
_GUESSED = 500  # a language model tells this many words apart
_CHARACTER_DIM = 30
_LENGTH_OF_GIVEN, _LENGTH_OF_OWN = 3, 2  # of an average word vector
_WORD_END = 16  # of a longer word, the character LSTM reads this much of each end


def normal_form(word: str) -> str:
    """The form under which a word's learnt embedding is kept: lower case, with every digit as 0."""
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())


def _tables(sentences: Sequence[Sentence], settings: LSTMSettings, vectors: Vectors | None) -> Tables:
    counts = Counter(normal_form(word) for sentence in sentences for word in sentence.words)
    spelled = (word for sentence in sentences for word in sentence.words if settings.character_hidden)
    return {
        "words": sorted(word for word, count in counts.items() if count > 1),
        "rare_words": sorted(word for word, count in counts.items() if count == 1),
        "characters": sorted({character for word in spelled for character in word}),
        "pieces": common_pieces(w for s in sentences for w in s.words) if settings.subwords else [],
        **({"common_words": [w for w, _ in counts.most_common(_GUESSED)]} if settings.language_model else {}),
        "vector_words": vectors.words if vectors else [],
    }


def _own_vectors(sentences: Sequence[Sentence], dimensions: int) -> Vectors | None:
    """Word2vec on the training text, centred, since on little text the vectors all point one way."""
    text = [[word.lower() for word in sentence.words] for sentence in sentences]
    counts = Counter(word for words in text for word in words)
    if sum(count > 1 for count in counts.values()) < 2:
        return None
    log.info("Learning word vectors from the training text. More text usually helps: --set vectors=FILE.")
    epochs = max(3, min(20, 4_000_000 // counts.total()))
    vectors = train_vectors(text, dimensions, epochs=epochs, min_count=2, seed=1)
    return Vectors(vectors.words, vectors.table - vectors.table.mean(0))


class WordEncoder(Encoder, Keyed):
    """The paper's word encoder (equation 3): a biLSTM over word embeddings.

    A word's embedding is a learnt vector plus, where there is one, its fixed pre-trained vector. So words
    that training never saw stay in the same space as those that it did.
    """

    pretrained: Tensor
    reads_only_words = True

    def __init__(self, settings: LSTMSettings, tables: Tables) -> None:
        super().__init__()
        self.width = 2 * settings.word_hidden
        self._rows = numbered(tables["words"], tables["rare_words"])
        self._last_common_row = len(tables["words"])
        self._vector_rows = numbered(tables["vector_words"])
        self.learnt = nn.Embedding(len(self._rows) + 1, settings.embedding_dim)
        nn.init.normal_(self.learnt.weight, std=settings.embedding_dim**-0.5)
        self.register_buffer("pretrained", torch.zeros(len(self._vector_rows) + 1, settings.embedding_dim))
        self.speller = (
            Speller(tables["characters"], settings.character_hidden) if tables["characters"] else None
        )
        self.subwords = Subwords(tables["pieces"], settings.embedding_dim) if settings.subwords else None
        self._word_dropout = settings.word_dropout
        self.state_dropout = nn.Dropout(settings.state_dropout)
        self.dropout = nn.Dropout(settings.dropout)
        spelling = 2 * settings.character_hidden if self.speller else 0
        self.lstm = SentenceLSTM(settings.embedding_dim + spelling, settings.word_hidden)
        self._cache = WordCache()

    @classmethod
    def start(cls, settings: LSTMSettings, sentences: Sequence[Sentence]) -> Start:
        if vectors := given_vectors(settings, sentences):
            kept = {"vectors": Path(str(settings.vectors)).name, "embedding_dim": vectors.table.shape[1]}
            settings = settings.model_copy(update=kept)
        elif settings.own_vectors:
            vectors = _own_vectors(sentences, settings.embedding_dim)
        tables = _tables(sentences, settings, vectors)
        if vectors is None:
            log.info("Starting from random word vectors. Pre-trained ones usually help: --set vectors=FILE.")
            return Start(settings, tables)
        length = _LENGTH_OF_GIVEN if settings.vectors else _LENGTH_OF_OWN
        return Start(settings, tables, partial(cls.start_from, vectors=vectors, length=length))

    @classmethod
    def grown(cls, settings: LSTMSettings, tables: Tables, sentences: Sequence[Sentence]) -> Tables:
        """Add these sentences' words to the vocabulary. The old ones all count as common from now on."""
        new = _tables(sentences, settings, None)
        words = {*tables["words"], *tables["rare_words"], *new["words"]}
        spelling = {name: sorted({*tables[name], *new[name]}) for name in ("characters", "pieces")}
        return {"words": sorted(words), "rare_words": sorted({*new["rare_words"]} - words), **spelling}

    @classmethod
    def narrowed(cls, settings: LSTMSettings, tables: Tables, sentences: Sequence[Sentence]) -> Tables:
        distinct = {word for sentence in sentences for word in sentence.words}
        words, pieces = set(map(normal_form, distinct)), {p for word in distinct for p in pieces_of(word)}
        used = {"words": words, "rare_words": words, "pieces": pieces}
        return {name: [item for item in tables[name] if item in own] for name, own in used.items()}

    def own_row_keys(self) -> Mapping[str, RowKeys]:
        pieces = {"subwords.weight": keys_of(self.subwords.rows)} if self.subwords else {}
        return {"learnt.weight": keys_of(self._rows), **pieces}

    @torch.no_grad()
    def start_from(self, vectors: Vectors, length: float) -> None:
        """Load the fixed vectors, scaled to a mean `length`, and zero the learnt vectors of their words."""
        table = torch.from_numpy(vectors.table)
        # Files differ a hundredfold in scale; one learning rate should suit them all.
        self.pretrained[1:] = table * (length / table.norm(dim=1).mean())
        covered = [row for word, row in self._rows.items() if word in self._vector_rows]
        self.learnt.weight[[_UNKNOWN, *covered]] = 0
        log.info("%s of the %s training words have a vector.", f"{len(covered):,}", f"{len(self._rows):,}")

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._cache.clear()
        return super().train(mode)

    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        words = [word for sentence in sentences for word in sentence.words]
        distinct = {word: number for number, word in enumerate(dict.fromkeys(words))}
        tokens = torch.from_numpy(np.fromiter(map(distinct.__getitem__, words), np.int64, len(words)))
        if not predicts_on_cpu(self, self.pretrained):
            return {"tokens": tokens, **self._spelt(list(distinct))}
        version = sum(weight._version for weight in self.parameters() if not weight.is_inference())
        gates = self._cache.rows(
            list(distinct), version, lambda new: self.lstm.project(self._embedded(self._spelt(new)))
        )
        return {"tokens": tokens, "gates": gates}

    def _spelt(self, words: Sequence[str]) -> Inputs:
        vector_row = self._vector_rows.get
        return {
            "rows": torch.tensor([self._rows.get(normal_form(word), _UNKNOWN) for word in words]),
            "vector_rows": torch.tensor([vector_row(w) or vector_row(w.lower(), _UNKNOWN) for w in words]),
            **(self.speller.collate(words) if self.speller else {}),
            **(self.subwords.collate(words) if self.subwords else {}),
        }

    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        if "gates" in inputs:
            return self.lstm.predict(inputs["gates"], inputs["tokens"], packing)
        words = self._embedded(inputs).index_select(0, inputs["tokens"])
        return self.state_dropout(self.lstm(self.dropout(words), packing))

    def _embedded(self, inputs: Inputs) -> Tensor:
        """[W, D], for the batch's distinct words."""
        rows = inputs["rows"]
        if self.training:  # words seen once teach the vector of unknown words, half of the time
            chance = torch.rand(rows.shape, device=rows.device)
            hidden = ((rows > self._last_common_row) & (chance < 0.5)) | (chance < self._word_dropout)
            rows = rows.masked_fill(hidden, _UNKNOWN)
        words = self.learnt(rows) + self.pretrained[inputs["vector_rows"]]
        if self.subwords:
            words = words + self.subwords(inputs)
        return torch.cat([words, self.speller(inputs)], -1) if self.speller else words


class Speller(nn.Module, Keyed):
    """The character biLSTM."""

    def __init__(self, characters: Sequence[str], hidden: int) -> None:
        super().__init__()
        self._rows = numbered(characters)
        self.embedding = nn.Embedding(len(characters) + 1, _CHARACTER_DIM, padding_idx=_UNKNOWN)
        self.lstms = nn.ModuleList(nn.LSTM(_CHARACTER_DIM, hidden, batch_first=True) for _ in range(2))

    def own_row_keys(self) -> Mapping[str, RowKeys]:
        return {"embedding.weight": keys_of(self._rows)}

    def collate(self, words: Sequence[str]) -> Inputs:
        ends = [w if len(w) <= 2 * _WORD_END else w[:_WORD_END] + w[-_WORD_END:] for w in words]
        spelled = [[self._rows.get(character, _UNKNOWN) for character in word] for word in ends]
        longest = max(map(len, spelled))
        both = [[s[::step] + [_UNKNOWN] * (longest - len(s)) for s in spelled] for step in (1, -1)]
        return {"characters": torch.tensor(both), "last": torch.tensor([len(s) - 1 for s in spelled])}

    def forward(self, inputs: Inputs) -> Tensor:
        """A vector for each of W words, from its characters: [W, 2H]."""
        last = inputs["last"]
        words = torch.arange(len(last), device=last.device)
        directions = zip(self.lstms, self.embedding(inputs["characters"]), strict=True)
        return torch.cat([lstm(spelled)[0][words, last] for lstm, spelled in directions], -1)
