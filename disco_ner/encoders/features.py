"""The hand-made features of Muis & Lu, each with a weight for every score that a model needs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor, nn

from disco_ner.core import Sentence, log
from disco_ner.encoders.base import Encoder, Inputs, Start, Tables
from disco_ner.encoders.clusters import cluster_paths
from disco_ner.encoders.vectors import given_vectors, train_vectors
from disco_ner.encoders.word_classes import analyser
from disco_ner.encoders.words import normal_form
from disco_ner.formats.lists import read_lexicon
from disco_ner.settings.encoders import FeatureSettings
from disco_ner.structures.packing import Packing
from disco_ner.text.tokens import words_of

_REACH = 3  # of the window, the n-grams and the affixes


class Featuriser:
    """Names the features of each token of a sentence."""

    def __init__(self, settings: FeatureSettings, tables: Tables) -> None:
        self._analyse = analyser(settings.tagger)
        self._paths = dict(zip(tables["cluster_words"], tables["cluster_paths"], strict=True))
        self._categories: dict[str, list[str]] = {}
        for term, category in zip(tables["terms"], tables["categories"], strict=True):
            self._categories.setdefault(term, []).append(category)
        self._longest_term = max((term.count(" ") + 1 for term in self._categories), default=0)

    def __call__(self, sentence: Sentence) -> Iterator[list[str]]:
        """The names of each token's features."""
        margin = [""] * _REACH
        classes, lemmas = zip(*self._analyse(sentence.words), strict=True)
        words, classes = [*margin, *map(normal_form, sentence.words), *margin], (*margin, *classes, *margin)
        categories = self._lexicon_features([word.lower() for word in sentence.words])
        for index, written in enumerate(sentence.words):
            at = index + _REACH
            word = words[at]
            names = ["bias", f"lemma {lemmas[index]}"]
            names += f"kind {sentence.note_kind}", f"section {sentence.section}"
            names.append(f"case {written[0].isupper():d}{written.isupper():d}")
            for offset in range(-_REACH, _REACH + 1):
                names += f"w{offset} {words[at + offset]}", f"pos{offset} {classes[at + offset]}"
            for size in range(1, _REACH + 1):
                names += f"prefix{size} {word[:size]}", f"suffix{size} {word[-size:]}"
                for first in range(at - size + 1, at + 1) if size > 1 else ():
                    names.append(f"gram{first - at} {' '.join(words[first : first + size])}")
            path = self._paths.get(written) or self._paths.get(written.lower(), "")
            names += (f"cluster {prefix}" for prefix in accumulate(path))
            yield names + categories[index]

    def _lexicon_features(self, words: Sequence[str]) -> list[list[str]]:
        found: list[set[str]] = [set() for _ in words]
        for start in range(len(words)):
            for end in range(start + 1, min(len(words), start + self._longest_term) + 1):
                for category in self._categories.get(" ".join(words[start:end]), ()):
                    for at in range(start, end):
                        found[at].add(f"category {'I' if at > start else 'B'} {category}")
        return [sorted(names) for names in found]


def _tables(settings: FeatureSettings, sentences: Sequence[Sentence]) -> Tables:
    vectors = given_vectors(settings, sentences)
    lexicon = read_lexicon(Path(settings.lexicon).expanduser()) if settings.lexicon else []
    if vectors is None and settings.clusters:
        log.info(
            "Clustering words by the training text alone. --set vectors=FILE would use pre-trained ones."
        )
        text = [[word.lower() for word in sentence.words] for sentence in sentences]
        vectors = train_vectors(text, 50, epochs=10, min_count=1, seed=1)
    tables = {
        "cluster_words": vectors.words if vectors else [],
        "cluster_paths": cluster_paths(vectors, settings.clusters) if vectors else [],
        "terms": [" ".join(word.lower() for word in words_of(term)) for term, _ in lexicon],
        "categories": [category for _, category in lexicon],
    }
    featuriser = Featuriser(settings, tables)
    counts = Counter(name for sentence in sentences for names in featuriser(sentence) for name in names)
    features = sorted(n for n, count in counts.items() if count >= settings.min_feature_count or n == "bias")
    if lexicon and not any(name.startswith("category ") for name in features):
        log.warning(
            "The lexicon's terms hardly occur in the training text. Each line is a term, then its category."
        )
    return tables | {"features": features}


class FeatureEncoder(Encoder):
    """The encoder of the feature models. A token's state, the sum of its features' weights, is its scores."""

    def __init__(self, settings: FeatureSettings, tables: Tables, width: int) -> None:
        super().__init__()
        self.width = width
        self._featuriser = Featuriser(settings, tables)
        self._rows = {name: row for row, name in enumerate(tables["features"])}
        self.weight = nn.Parameter(torch.zeros(len(self._rows), width))

    @classmethod
    def start(cls, settings: FeatureSettings, sentences: Sequence[Sentence]) -> Start:
        kept = {key: Path(path).name for key in ("vectors", "lexicon") if (path := getattr(settings, key))}
        if settings.tagger and (folder := Path(settings.tagger).expanduser()).is_dir():
            kept["tagger"] = str(folder.resolve())  # it is loaded again with the model, from anywhere
        return Start(settings.model_copy(update=kept), _tables(settings, sentences))

    def rows(self, sentence: Sentence) -> list[list[int]]:
        """The numbers of each token's known features."""
        return [
            [self._rows[name] for name in names if name in self._rows] for names in self._featuriser(sentence)
        ]

    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        tokens = [rows for sentence in sentences for rows in self.rows(sentence)]
        return {
            "features": torch.tensor([row for rows in tokens for row in rows], dtype=torch.long),
            "offsets": torch.tensor([0, *accumulate(map(len, tokens[:-1]))]),
        }

    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        return nn.functional.embedding_bag(inputs["features"], self.weight, inputs["offsets"], mode="sum")
