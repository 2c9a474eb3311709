"""Training the name encoder: two names of one concept must pick each other out of a batch of like names."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, groupby

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import trange

from disco_ner.linking.encoder import SPARE_ROWS, pieces_of, rows_of, stem
from disco_ner.linking.shorthand import is_abbreviation, key_of, spelt_out
from disco_ner.linking.terminology import NO_CODE, Terminology

WIDTH, STEPS = 128, 4000
_WORDS, _PIECES = 9_000, 45_000
_RUNS, _RUN = 48, 12  # a batch is so many runs of neighbouring concepts, which are hard to tell apart
_RATE, _SHARPNESS, _WORD_DROPOUT, _DROPOUT = 0.02, 14, 0.3, 0.15

Group = tuple[Sequence[str], Sequence[str], str]
"""Names to ask with, names to answer with, and a key that groups share if they are no rivals."""


def _texts(names: Iterable[str]) -> list[str]:
    keys = (key for key in map(key_of, names) if key and not is_abbreviation(key))
    return list(dict.fromkeys(" ".join(map(stem, spelt_out(key).split())) for key in keys))


def of_ontology(terminology: Terminology, definitions: Mapping[str, str]) -> list[Group]:
    """Siblings lie side by side, with their parent."""
    concepts, groups = terminology.concepts, list[Group]()
    names = {id: _texts(concept.names) for id, concept in concepts.items()}
    for parents, siblings in groupby(
        sorted(concepts, key=lambda id: concepts[id].parents), lambda id: concepts[id].parents
    ):
        for id in (*(parent for parent in parents[:1] if parent in concepts), *siblings):
            asking = [*names[id], *names[id], *_texts([definitions.get(id, "")])]
            groups += [(asking, names[id], id)] * (len(set(asking)) > 1 and bool(names[id]))
    return groups


def of_icd(terminology: Terminology) -> tuple[list[Group], list[Group]]:
    """Each wording with the names of its code, and with those of its category."""
    concepts = terminology.concepts
    coded = sorted((id, key) for key, id in terminology.wordings.items() if id != NO_CODE)
    worded = [(id, text) for id, key in coded for text in _texts([key])]
    names = {id: _texts(concept.names) for id, concept in concepts.items()}
    official = [(id, text) for id in concepts if len(names[id]) > 1 and len(id) < 7 for text in names[id][1:]]
    categories: dict[str, list[str]] = {}
    for id, text in [*worded, *official]:
        categories.setdefault(id[:3], list(names[id[:3]])).append(text)
    for id, text in worded:
        names[id].append(text)
    return (
        [([text], names[id], id) for id, text in sorted([*worded, *official[::2]])],
        [([text], categories[id[:3]], id[:3]) for id, text in sorted([*worded, *official[::2]])],
    )


def _pairs(groups: Sequence[Group], rng: random.Random, stride: int) -> Iterator[tuple[str, str, str]]:
    for _ in range(_RUNS):
        start = rng.randrange(len(groups))
        for asking, answering, key in groups[start : start + _RUN * stride : stride]:
            question = rng.choice(asking)
            answer = next((name for name in rng.choices(answering, k=4) if name != question), question)
            yield question, answer, key


def train(tasks: Sequence[tuple[Sequence[Group], int]]) -> dict[str, NDArray[np.generic]]:
    """The encoder's arrays. Each step takes the next task in turn: its groups, and the stride of its runs."""
    texts = {text for groups, _ in tasks for a, b, _ in groups for text in (*a, *b[:1])}
    texts.update(chain.from_iterable({id(b): b for groups, _ in tasks for _, b, _ in groups}.values()))
    counts = Counter(word for text in sorted(texts) for word in text.split())
    pieces = Counter(piece for word in counts for piece in pieces_of(word))
    items = [word for word, _ in counts.most_common(_WORDS)]
    items += (f"#{piece}" for piece, _ in pieces.most_common(_PIECES))
    rows = {item: row for row, item in enumerate(items)}
    spelling = {word: rows_of(word, rows) for word in counts}
    torch.manual_seed(1)
    table = nn.Parameter(torch.randn(len(items) + SPARE_ROWS, WIDTH) * 0.3)
    table.data[:_WORDS] *= torch.tensor([0.1 if pieces_of(w) else 0.5 for w in items[:_WORDS]])[:, None]
    optimizer, rng = torch.optim.Adam([table], _RATE, eps=1e-6, fused=True), random.Random(1)

    def encoded(names: Sequence[str]) -> Tensor:
        words: dict[str, int] = {}
        bags = [[words.setdefault(word, len(words)) for word in name.split()] for name in names]
        parts, weights = [], []
        for own, spelt in map(spelling.__getitem__, words):
            kept = [own] * (own >= 0 and (not spelt or rng.random() > _WORD_DROPOUT))
            parts.append(kept + spelt)
            weights += [1.0] * len(kept) + [1 / max(1, len(spelt))] * len(spelt)
        vectors = nn.functional.dropout(_summed(parts, table, torch.tensor(weights)), _DROPOUT)
        return nn.functional.normalize(_summed(bags, vectors))

    for step in trange(STEPS, disable=None, leave=False):
        groups, stride = tasks[step % len(tasks)]
        questions, answers, keys = zip(*_pairs(groups, rng, stride), strict=True)
        asked, answering = encoded([*questions, *answers]).chunk(2)
        numbers = torch.from_numpy(np.unique(keys, return_inverse=True)[1])
        kin = (numbers[:, None] == numbers).fill_diagonal_(False)
        logits, right = (_SHARPNESS * asked @ answering.T).masked_fill(kin, -30), torch.arange(len(keys))
        optimizer.zero_grad()
        (nn.functional.cross_entropy(logits, right) + nn.functional.cross_entropy(logits.T, right)).backward()
        optimizer.param_groups[0]["lr"] = _RATE * (1 - step / STEPS)
        optimizer.step()
    scales = table.detach().abs().amax(1) / 127
    return {
        "items": np.frombuffer(" ".join(items).encode(), np.uint8),
        "table": (table.detach() / scales[:, None]).round().to(torch.int8).numpy(),
        "scales": scales.numpy(),
    }


def _summed(bags: Sequence[Sequence[int]], table: Tensor, weights: Tensor | None = None) -> Tensor:
    items = torch.from_numpy(np.fromiter(chain.from_iterable(bags), np.int64))
    starts = torch.tensor([*accumulate(map(len, bags[:-1]), initial=0)])
    return nn.functional.embedding_bag(items, table, starts, mode="sum", per_sample_weights=weights)
