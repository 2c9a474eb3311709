"""The linker that needs no training: a look-up by name, and failing that the name encoder's nearest names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from disco_ner.linking import ranking
from disco_ner.linking.comparing import Comparer, Spelt
from disco_ner.linking.encoder import Floats, encoder
from disco_ner.linking.names import Filter, Lean, Match, Names, clean
from disco_ner.linking.nearest import Nearest
from disco_ner.linking.shorthand import is_abbreviation, key_of, spelt_out
from disco_ner.linking.specificity import Tree, claims
from disco_ner.linking.spelling import respelt, unknown_words
from disco_ner.linking.terminology import NO_CODE, Terminology

_AT_ONCE, _MANY_WORDINGS = 256, 10_000
_TRIGRAMS = 2  # a column of the evidence
_SAID = 0.5  # the cosine at which one word stands for another
_SURE = 0.5  # below this chance of the very code, each level of it needs a word in the mention
_EXACT_SCORE, _BEST_OTHER_SCORE = 1.0, 0.9999


@dataclass(frozen=True)
class Search(Lean):
    """A terminology made ready for searching.

    For each concept, `parents` has its first parent or -1, `families` the number that it shares with those
    that count as agreeing, and `details` the further fields of its output. `worded` marks the names that are
    everyday wordings. `folds` maps each id that a mapping covers to the id that replaces it.
    """

    calibrated: ClassVar = True

    names: Names
    nearest: Nearest
    parents: NDArray[np.int32]
    families: NDArray[np.int32]
    details: Sequence[Mapping[str, Any]]
    worded: NDArray[np.bool_]
    icd: bool
    folds: Mapping[str, str]

    @classmethod
    def of(cls, terminology: Terminology, folds: Mapping[str, str]) -> Self:
        names, concepts = Names.of(terminology, key_of), terminology.concepts
        numbers = {id: number for number, id in enumerate(concepts)}
        parents = [next((numbers[p] for p in c.parents if p in numbers), -1) for c in concepts.values()]
        kinds: dict[str, int] = {}
        families = [kinds.setdefault(concept.family or id, len(kinds)) for id, concept in concepts.items()]
        firsts = names.owners[names.starts[:-1]].tolist()

        def searched(text: str, concept: int) -> bool:
            """Nothing matches an abbreviation by its spelling."""
            return not is_abbreviation(text) and not concepts[names.ids[concept]].exact_only

        return cls(
            names,
            indexed(names, [at for at, text in enumerate(names.texts) if searched(text, firsts[at])]),
            np.array(parents, np.int32),
            np.array(families, np.int32),
            [concept.details for concept in concepts.values()],
            np.array([text in terminology.wordings for text in names.texts]),
            any(concept.code for concept in concepts.values()),
            folds,
        )

    @property
    def least_probability(self) -> float:
        """The default cut. ICD-10-CM's is higher, since our wordings leave it less to guess."""
        return 0.6 if self.icd else 0.5

    @property
    def _surest(self) -> float:
        """How often a mention that is a listed name has that name's concept."""
        return float(encoder().ranker["exact"][int(self.icd)])

    def matches(self, keys: Sequence[str], count: int, allowed: Filter | None) -> list[list[Match]]:
        """For each key, its likeliest concepts, best first. There may be more than `count`."""
        exact = [self._exact(key, allowed) for key in keys]
        waiting = [at for at, key in enumerate(keys) if len(exact[at]) < count and not is_abbreviation(key)]
        waiting.sort(key=lambda at: len(keys[at]))
        for start in range(0, len(waiting), _AT_ONCE):
            part = waiting[start : start + _AT_ONCE]
            for at, near in zip(part, self._near([keys[at] for at in part], count, allowed), strict=True):
                rest = 1 - sum(match.probability or 0 for match in exact[at])
                known = {match.concept for match in exact[at]}
                exact[at] += (
                    Match(c, s, rest * min(p or 0, self._surest)) for c, s, p in near if c not in known
                )
        return exact

    def _exact(self, key: str, allowed: Filter | None) -> list[Match]:
        names = self.names
        if (name := names.numbers.get(key)) is None and not is_abbreviation(key):
            name = names.numbers.get(spelt_out(key))
        votes = [] if name is None else names.votes_of(name)
        votes = [(concept, count) for concept, count in votes if not allowed or allowed.concepts[concept]]
        sure = self._surest / max(1, sum(count for _, count in votes))
        official = self.icd and name is not None and not self.worded[name]
        return [
            Match(
                self._tree.unspecified(own) if official else own,
                _EXACT_SCORE,
                sure * sum(count for other, count in votes if self.families[other] == self.families[own]),
            )
            for own, _ in votes
        ]

    def candidates(
        self, keys: Sequence[str], count: int, allowed: Filter | None
    ) -> tuple[list[Spelt], NDArray[np.int32], NDArray[np.int32], Floats]:
        """The keys spelt out, their nearest names [Q, K], those names' concepts, and their evidence."""
        names, comparer = self.names, self._comparer
        comparer.tidy()
        mentions, index = comparer.spelt(keys), self._among(allowed)
        near, cosines = index.search(comparer.vectors(mentions), count)
        strange = [unknown_words(mention.text) for mention in mentions]
        if doubted := [at for at, words in enumerate(strange) if words]:
            for at in doubted:
                nearby = (names.texts[name] for name in near[at].tolist() if name >= 0)
                [mentions[at]] = comparer.spelt([respelt(mentions[at].text, strange[at], nearby)])
            again = comparer.vectors([mentions[at] for at in doubted])
            near[doubted], cosines[doubted] = index.search(again, count)
        firsts = allowed.firsts if allowed else self._firsts
        if not self.icd:  # a name that claims too much, and has no parent to give way to, is no rival
            hopeless = self._overreaching(mentions, near) & (self.parents[firsts[near]] < 0)
            near[hopeless], cosines[hopeless] = -1, -1
            order = hopeless.argsort(1, kind="stable")
            near, cosines = np.take_along_axis(near, order, 1), np.take_along_axis(cosines, order, 1)
        concepts = np.where(near < 0, -1, firsts[near])
        flags = [
            self.worded[near],
            concepts == self._no_code,
            self._breadth[concepts],
            np.full(near.shape, self._well_worded),
            self._overreaching(mentions, near),
            np.repeat([[bool(words)] for words in strange], count, 1),
        ]
        families = np.where(near < 0, -1, self.families[concepts])
        compared = comparer.compared(mentions, self._spelt(near))
        found = ranking.evidence(cosines, compared, concepts, families, self.parents[concepts], flags)
        return mentions, near, concepts, found

    def _spelt(self, near: NDArray[np.int32]) -> list[Spelt]:
        return self._comparer.spelt(
            [self.names.texts[at] if at >= 0 else "" for at in near.flatten().tolist()]
        )

    def _overreaching(self, mentions: Sequence[Spelt], near: NDArray[np.int32]) -> NDArray[np.bool_]:
        said, count = [claims(mention.text) for mention in mentions], near.shape[1]
        more = [not claims(name.text) <= said[at // count] for at, name in enumerate(self._spelt(near))]
        return np.reshape(more, near.shape)

    def _near(self, keys: Sequence[str], count: int, allowed: Filter | None) -> Iterator[list[Match]]:
        mentions, near, concepts, found = self.candidates(keys, max(ranking.CANDIDATES, 4 * count), allowed)
        shares = ranking.shares(encoder().ranker, found)[..., None]
        chances, of_concept = (
            ((groups[:, :, None] == groups[:, None]) @ shares)[..., 0].round(3)
            for groups in (self.families[concepts], concepts)
        )
        scores = ((found[..., 0].clip(0) + found[..., _TRIGRAMS]) / 2).clip(max=_BEST_OTHER_SCORE)
        order = np.lexsort((-shares[..., 0].round(3), -of_concept, -chances))
        tables = (
            np.take_along_axis(t, order, 1).tolist() for t in (near, concepts, scores, chances, of_concept)
        )
        for mention, *rows in zip(mentions, *tables, strict=True):
            matches: dict[int, Match] = {}
            for name, concept, score, chance, very in zip(*rows, strict=True):
                settled = self._settled(concept, mention, name, sure=very >= _SURE) if name >= 0 else None
                if settled is not None and (not allowed or allowed.concepts[settled]):
                    matches.setdefault(settled, Match(settled, score, chance))
                if len(matches) == count:
                    break
            yield list(matches.values())

    def _settled(self, concept: int, mention: Spelt, name: int, *, sure: bool) -> int | None:
        def says(words: Sequence[str], besides: Collection[str]) -> bool:
            return (
                self._comparer.nearness(words, [w for w in mention.text.split() if w not in besides]) >= _SAID
            )

        if concept == self._no_code:
            return concept
        named, worded = spelt_out(self.names.texts[name]), bool(self.worded[name])
        settled = self._tree.settled(concept, mention.text, named, says, worded=worded)
        if settled is None or not self.icd:
            return settled
        return self._tree.unspecified(settled if sure else self._tree.borne_out(settled, says))

    def _among(self, allowed: Filter | None) -> Nearest:
        if allowed is None:
            return self.nearest
        if allowed not in self._filtered:
            self._filtered.clear()
            self._filtered[allowed] = self.nearest.only(allowed.names)
        return self._filtered[allowed]

    def _title(self, concept: int) -> str:
        return clean(self.names.titles[concept])

    @cached_property
    def _filtered(self) -> dict[Filter, Nearest]:
        return {}

    @cached_property
    def _comparer(self) -> Comparer:
        return Comparer()

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._title, self.parents.tolist(), icd=self.icd)

    @cached_property
    def _well_worded(self) -> bool:
        """Whether it is the whole of ICD-10-CM, or near enough, which has a code for most things."""
        return bool(np.sum(self._firsts[self.worded] != self._no_code) > _MANY_WORDINGS)

    @cached_property
    def _breadth(self) -> Floats:
        """How general each concept is, by its number of children."""
        return np.log1p(np.bincount(self.parents + 1, minlength=len(self.parents) + 1)[1:], dtype=np.float32)

    @cached_property
    def _firsts(self) -> NDArray[np.int32]:
        return self.names.owners[self.names.starts[:-1]]

    @cached_property
    def _no_code(self) -> int:
        return self.names.ids.index(NO_CODE) if NO_CODE in self.names.ids else -2


def indexed(names: Names, numbers: Sequence[int]) -> Nearest:
    vectors = encoder().name_vectors([spelt_out(names.texts[number]) for number in numbers])
    return Nearest.of(vectors, np.array(numbers, np.int32))
