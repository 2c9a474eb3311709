"""Training the ranker, on names that are held out of both the encoder and the terminology."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from disco_ner.linking.encoder import Floats
from disco_ner.linking.names import clean
from disco_ner.linking.ranking import CANDIDATES
from disco_ner.linking.search import Search
from disco_ner.linking.shorthand import is_abbreviation, key_of, spelt_out
from disco_ner.linking.terminology import NO_CODE, Concept, Terminology

_HELD_OUT, _HIDDEN, _STEPS, _BATCH = 0.15, 48, 3000, 128
_SMALL_SIZES, _ASKED_OF_EACH = (3, 6, 15, 40, 150, 600) * 25, 30
_MODIFIERS = ("mild", "severe", "left", "right", "some", "recurrent", "his", "the", "chronic", "bilateral")
_SUFFIXES = ("", "ing", "ed", "al", "ic", "ia", "y", "ous", "ion", "ity", "ness", "ar", "a", "um")
_SUFFIX = re.compile(f"(?:{'|'.join(_SUFFIXES)}|e|is|us)$")

Question = tuple[str, str]
"""A mention, and its concept's id, which the terminology may lack."""
Examples = tuple[Floats, Floats]
"""The evidence [Q, K, E], and whether the family and the concept are right [Q, K, 2], or -1 for no name."""


def is_held_out(name: str) -> bool:
    """Names that differ only in the order of their words go together."""
    return crc32(" ".join(sorted(clean(name).split())).encode()) % 100 < 100 * _HELD_OUT


def parted(terminology: Terminology) -> tuple[Terminology, list[Question]]:
    """An ontology without its held-out synonyms, and those as questions."""
    concepts = terminology.concepts
    kept = {
        id: replace(one, names=[name for at, name in enumerate(one.names) if not at or not is_held_out(name)])
        for id, one in concepts.items()
    }
    asked = [(name, id) for id, one in concepts.items() for name in one.names[1:] if is_held_out(name)]
    return Terminology(kept), asked


def by_category(icd: Terminology) -> Terminology:
    """ICD's categories with their official names: a terminology of which we have no wordings."""
    categories = Terminology()
    for id, concept in icd.concepts.items():
        if id != NO_CODE and len(id) < 6:
            categories.concept(id[:3]).names += concept.names
    return categories


def examples(terminology: Terminology, questions: Sequence[Question]) -> Examples:
    search = Search.of(terminology, {})
    keyed = ((key_of(mention), id) for mention, id in questions)
    listed = search.names.numbers
    asked = [
        (key, id)
        for key, id in keyed
        if key and not is_abbreviation(key) and key not in listed and spelt_out(key) not in listed
    ]
    ids, found, targets = np.array(search.names.ids), [], []
    for start in range(0, len(asked), 256):
        keys, truths = zip(*asked[start : start + 256], strict=True)
        _, near, concepts, evidence = search.candidates(keys, CANDIDATES, None)
        given, right = ids[concepts], np.array(truths)[:, None]
        kin = given.astype("U3") == right.astype("U3") if search.icd else given == right
        targets.append(np.where(near[..., None] < 0, -1, np.stack([kin, given == right], 2)))
        found.append(evidence)
    return np.concatenate(found), np.concatenate(targets, dtype=np.float32)


def general_examples(whole: Terminology, questions: Sequence[Question], count: int) -> Iterator[Examples]:
    """Questions to a terminology that lacks a tenth of its concepts, and to small parts of it.

    Real mentions are often a listed name, a little changed, so half of the questions are made that way.
    """
    rng, concepts = random.Random(1), list(whole.concepts.items())
    varied = [
        (_varied(_varied(rng.choice(c.names), rng), rng), id) for id, c in rng.choices(concepts, k=count // 2)
    ]
    asked = [*rng.sample(questions, min(count // 2, len(questions))), *varied]
    kept = dict(rng.sample(concepts, len(concepts) * 9 // 10))
    # The parent of a concept that is missing is as right as can be.
    yield examples(
        Terminology(kept),
        [(m, id if id in kept else (*whole.concepts[id].parents, id)[0]) for m, id in asked],
    )
    for size in rng.sample(_SMALL_SIZES, 50):
        own = rng.sample(asked, _ASKED_OF_EACH)
        ids = [id for _, id in own[: min(size, _ASKED_OF_EACH * 2 // 3)] if id in whole.concepts]
        part: dict[str, Concept] = dict(rng.sample(concepts, size - len(ids)))
        yield examples(Terminology(part | {id: whole.concepts[id] for id in ids}), own[: 2 * size])


def _varied(name: str, rng: random.Random) -> str:
    words = clean(name).split() or [name]
    at = rng.randrange(len(words))
    word, cut = words[at], rng.randrange(len(words[at]))
    match rng.randrange(7):
        case 0:
            words[at] = word[:cut] + rng.choice(("", word[cut] * 2)) + word[cut + 1 :] or word
        case 1:
            words[-1] = words[-1][:-1] if words[-1].endswith("s") else f"{words[-1]}s"
        case 2:
            words = [words[-1], rng.choice(("of", "in", "of the")), *words[:-1]]
        case 3:
            words.insert(0, rng.choice(_MODIFIERS))
        case 4 | 5 if len(word) > 5:
            words[at] = _SUFFIX.sub("", word) + rng.choice(_SUFFIXES)
    return " ".join(words)


def _loss(logits: Tensor, right: Tensor) -> Tensor:
    """The negative log-likelihood of the right family, or of none, and of the right concept within it."""
    family, concept = (logits.masked_fill(right != 1, -1e4).logsumexp(1)).unbind(1)
    total = nn.functional.softplus(logits[..., 0].masked_fill(right[..., 0] < 0, -1e4).logsumexp(1))
    has_family, has_concept = (right == 1).any(1).unbind(1)
    return (total - family * has_family + (family - concept) * has_concept / 2).mean()


def train(parts: Sequence[Examples]) -> Mapping[str, NDArray[np.float32]]:
    found, targets = (torch.from_numpy(np.concatenate(side)) for side in zip(*parts, strict=True))
    real = found[targets[..., 0] >= 0]
    mean, spread = real.mean(0), real.std(0) + 1e-3
    torch.manual_seed(1)
    hidden, output = nn.Linear(found.shape[2], _HIDDEN), nn.Linear(_HIDDEN, 1)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], 0.01, weight_decay=0.05)
    for step in range(_STEPS):
        batch = torch.randint(len(found), (_BATCH,))
        logits, right = output(hidden((found[batch] - mean) / spread).relu()), targets[batch]
        optimizer.zero_grad()
        _loss(logits, right).backward()
        optimizer.param_groups[0]["lr"] = 0.01 * (1 - step / _STEPS)
        optimizer.step()
    first = hidden.weight.T / spread[:, None]
    weights = {"hidden": first, "hidden_bias": hidden.bias - mean @ first}
    weights |= {"output": output.weight.T, "output_bias": output.bias}
    return {name: weight.detach().contiguous().numpy() for name, weight in weights.items()}
