"""The distinct names of a terminology, and the concepts that each stands for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from disco_ner.core import DiscoError, log, some_of
from disco_ner.linking.terminology import Mentions, Terminology

_ACCENT = re.compile(r"[\u0300-\u036f]")
_PLUS, _MINUS = re.compile(r"(?<=\w)\+(?!\w)"), re.compile(r"(?<=[A-Z\d])[-\u2212](?!\w)|(?<=\w)[-\u2212]$")
_NOT_A_WORD = re.compile(r"[\W_]+")
_A_USE, _A_WORDING, _PREFERRED = 80, 40, 2  # the votes that a name gives its concept. A synonym gives one


def clean(name: str) -> str:
    """The form in which names and mentions are compared: lower case, with no accents or punctuation.

    The sign of HIV+ or Rh- becomes a word.
    """
    name = _MINUS.sub(" negative", _PLUS.sub(" positive", name))
    if not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFKD", name))
    return _NOT_A_WORD.sub(" ", name.lower()).strip()


def as_names(mentions: Mentions, key: Callable[[str], str] = clean) -> Counter[tuple[str, str]]:
    """How often each clean text names each concept. A mention of several concepts names none of them."""
    uses: Counter[tuple[str, str]] = Counter()
    for (text, ids), count in mentions.items():
        if len(ids) == 1:
            uses[key(text), min(ids)] += count
    return uses


class Match(NamedTuple):
    """A concept's number, its likeness to a mention, and the chance that it is right, where that is known."""

    concept: int
    score: float
    probability: float | None


class Lean:
    """A dataclass that is pickled without what it has cached, as for Spark's workers."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in vars(type(self))["__match_args__"]}


@dataclass(frozen=True)
class Names(Lean):
    """A terminology's distinct names, and the concepts that each stands for, in arrays.

    Name n is `texts[n]`, and stands for the concepts `owners[starts[n]:starts[n + 1]]`, the most used
    first. Beside each owner, `votes` has how strongly the name means it. `ids`, `titles` and `types` have an
    entry for each concept. A title is its preferred name, if any.
    """

    texts: Sequence[str]
    starts: NDArray[np.int64]
    owners: NDArray[np.int32]
    ids: Sequence[str]
    titles: Sequence[str]
    types: Sequence[Sequence[str]]
    votes: NDArray[np.int32]

    @classmethod
    def of(cls, terminology: Terminology, key: Callable[[str], str] = clean) -> Self:
        numbers = {id: number for number, id in enumerate(terminology.concepts)}
        uses, wordings = as_names(terminology.mentions, key), terminology.wordings
        concepts = list(terminology.concepts.values())
        # The order settles ties: how the corpus uses a name, our wording, then whose preferred name it is.
        listed = chain(
            ((key(name), number, _PREFERRED) for number, c in enumerate(concepts) for name in c.names[:1]),
            ((key(name), at, 1) for at, c in enumerate(concepts) for name in (*c.names[1:], *c.aliases)),
        )
        owners: dict[str, dict[int, int]] = {}
        for text, number, votes in chain(
            ((text, numbers[id], _A_USE * count) for (text, id), count in uses.most_common()),
            ((text, numbers[id], _A_WORDING) for text, id in wordings.items()),
            (entry for entry in listed if entry[0] not in wordings or not concepts[entry[1]].code),
        ):
            owners.setdefault(text, {}).setdefault(number, votes)
        if blank := owners.pop("", None):
            ids = list(numbers)
            log.warning(
                "Names with no letter or digit are left out, for %s.", some_of([ids[n] for n in blank])
            )
        if not owners:
            raise DiscoError(
                "The terminology holds no names. Check a table's columns, or that a corpus has entities "
                "with exactly one concept."
            )
        return cls(
            list(owners),
            np.cumsum([0, *map(len, owners.values())]),
            np.fromiter(chain.from_iterable(owners.values()), np.int32),
            list(numbers),
            [concept.names[0] if concept.names else "" for concept in concepts],
            [concept.types for concept in concepts],
            np.fromiter(chain.from_iterable(own.values() for own in owners.values()), np.int32),
        )

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return {text: number for number, text in enumerate(self.texts)}

    def votes_of(self, name: int) -> list[tuple[int, int]]:
        votes = self.votes[self.starts[name] : self.starts[name + 1]].tolist()
        return list(zip(self.owners_of(name), votes, strict=True))

    def owners_of(self, name: int) -> list[int]:
        return self.owners[self.starts[name] : self.starts[name + 1]].tolist()

    def with_types(self, types: str | Collection[str]) -> "Filter":
        """A filter for these semantic types. A string lists them with commas, unless it is a type itself."""
        known = {type.casefold(): type for own in self.types for type in own}
        given = [types] if isinstance(types, str) else types
        types = [
            part.strip() for one in given for part in ([one] if one.casefold() in known else one.split(","))
        ]
        if unknown := [type for type in types if type.casefold() not in known]:
            choices = (
                f"Choose from: {some_of(sorted(map(repr, known.values())), 40)}"
                if known
                else "It has none, so leave it out"
            )
            raise DiscoError(f"The terminology has no semantic type {unknown[0]!r}. {choices}.")
        wanted = {type.casefold() for type in types}
        concepts = np.array([any(type.casefold() in wanted for type in own) for own in self.types])
        places = np.where(concepts[self.owners], np.arange(len(self.owners)), len(self.owners))
        firsts = np.append(self.owners, -1)[np.minimum.reduceat(places, self.starts[:-1])]
        return Filter(concepts, firsts >= 0, firsts)

    def best_concepts(
        self, scores: NDArray[np.float32], count: int, allowed: "Filter | None"
    ) -> list[tuple[int, float]]:
        """The `count` best concepts, given each name's score, as pairs of a concept's number and its score.

        A concept has the score of its best name, which must be above 0.
        """
        if allowed:
            scores = scores * allowed.names
        found: dict[int, float] = {}
        for name in descending(scores, 1e-9):
            for concept in self.owners_of(name):
                if not allowed or allowed.concepts[concept]:
                    found.setdefault(concept, float(scores[name]))
            if len(found) >= count:
                break
        return list(found.items())[:count]


@dataclass(frozen=True, eq=False)
class Filter:
    """Which concepts have a wanted type, which names stand for one that does, and the first such of each."""

    concepts: NDArray[np.bool_]
    names: NDArray[np.bool_]
    firsts: NDArray[np.int32]


def descending(scores: NDArray[np.float32], least: float) -> Iterator[int]:
    """The places of the scores of `least` or more, best first, sorting no more of them than are asked for."""
    ceiling, top = np.inf, float(scores.max())
    for floor in (0.9 * top, 0.7 * top, 0.4 * top, least):
        band = np.flatnonzero(scores >= (floor := max(floor, least)))
        band = band[scores[band] < ceiling]
        yield from band[np.argsort(-scores[band], kind="stable")].tolist()
        ceiling = floor
