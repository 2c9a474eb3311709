"""A concept may say no more than the mention's words do."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache

_CLAIMS = {
    "left": r"left(?! (?:unspecified )?(?:and|or|to) right)(?<!right to left)(?<!right or left)",
    "right": r"right(?! (?:unspecified )?(?:and|or|to) left)(?<!left to right)(?<!left or right)",
    "bilateral": r"bilateral(?:ly)?|both|left and right|right and left",
    "pregnancy": r"pregnan\w+|maternal|gestational|\w+partum|puerper\w+|childbirth|obstetric\w*|trimester",
    "newborn": r"newborns?|neonat\w+|perinatal|prematurity",
}
_CLAIM = re.compile(rf"\b(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _CLAIMS.items())})\b")
_KIND = re.compile(r"\b(type|stage|grade|class) (\d|iv|v|i{1,3})[a-c]?\b")
_COMPLICATION = re.compile(r" (?:with(?! or without)|due to|complicated by) (.+?)(?: without .*)?$")
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_SIDES = frozenset(("left", "right", "bilateral"))
_SIDELESS = {*_SIDES, "unspecified", "side", "sided", "and", "or", "of"}
_EMPTY = {"of", "the", "and", "or", "other", "in", "unspecified", "specified", "disease", "disorder"}
_ALIKE = 0.7

_LEFT_OPEN = {
    "unspecified",
    "with",
    "without",
    "severity",
    "side",
    "site",
    "organism",
    "type",
    "uncomplicated",
}

Says = Callable[[Sequence[str], Collection[str]], bool]
"""Whether the mention has a word like any of the first, besides the second, which are accounted for."""


@lru_cache(1 << 14)
def claims(words: str) -> frozenset[str]:
    """The sides, types, stages, pregnancy or newborn that a clean text asserts."""
    kinds = (f"{kind} {_NUMERALS.get(number, number)}" for kind, number in _KIND.findall(words))
    return frozenset([*(str(match.lastgroup) for match in _CLAIM.finditer(words)), *kinds])


def complication(words: str) -> list[str]:
    """The words that follow "with" or "due to"."""
    match = _COMPLICATION.search(words)
    return [word for word in match[1].split() if word not in _EMPTY] if match else []


class Tree:
    """A terminology's concepts by number: `title` gives a clean title, and `parents` has one or -1."""

    def __init__(self, title: Callable[[int], str], parents: Sequence[int], *, icd: bool) -> None:
        self._title, self._parents, self._icd = title, parents, icd

    def settled(self, concept: int, mention: str, name: str, says: Says, *, worded: bool) -> int | None:
        """The concept to give a mention that is like one of this concept's names, if any will do.

        It is the concept itself, its sibling of the mention's side, or the nearest ancestor that claims
        nothing that the mention lacks. What one of our wordings leaves unsaid is ICD's default, and stands.
        """
        said, named = claims(mention), claims(name)
        unsaid = (named if worded or not self._icd else named | claims(self._title(concept))) - said
        if self._icd:
            unsaid -= {"type 2"}  # diabetes of no stated type is type 2
            if (said | unsaid) & _SIDES and said & _SIDES != named & _SIDES:
                concept = self._on_side(concept, said & _SIDES)
        complicated = bool(extra := complication(name)) and not says(extra, set(name.split()) - set(extra))
        if not self._icd and (
            complicated or unsaid or self._narrower(concept, name, says)
        ):  # a synonym's claim need not show in the title
            concept = self._parents[concept]
        for _ in self._parents:  # a terminology may have a cycle
            if concept < 0:
                break
            title = self._title(concept)
            if not claims(title) & unsaid and not (complicated and complication(title)):
                return concept
            concept = self._parents[concept]
        return None

    def _narrower(self, concept: int, name: str, says: Says) -> bool:
        """Whether it is its parent with words added, as in "rest dyspnea", which the mention lacks."""
        if (parent := self._parents[concept]) < 0:
            return False
        own, above = (set(self._title(one).split()) - _EMPTY for one in (concept, parent))
        return above < own and own - above <= set(name.split()) and not says(list(own - above), above)

    def borne_out(self, concept: int, says: Says) -> int:
        """The concept, or its ancestor above the highest level whose own words the mention lacks."""
        kept = concept
        while (parent := self._parents[concept]) >= 0:
            title = self._title(concept).partition(" without ")[0]
            added = list(set(title.split()) - set(self._title(parent).split()) - _EMPTY - _LEFT_OPEN)
            kept, concept = parent if added and not says(added, ()) else kept, parent
        return kept

    def unspecified(self, concept: int) -> int:
        """ICD's code for a heading of which no more is said, where it has one, or else the heading."""
        for child in reversed(self._children.get(concept, ())):
            title, own = self._title(child).split(), self._title(concept).split()
            singular = {word.removesuffix("s") for word in own}
            added = {word for word in title if word.removesuffix("s") not in singular}
            if title[: len(own) + 1] == [*own, "without"]:
                return self.unspecified(child)
            if title.count("unspecified") > own.count("unspecified") and added <= _LEFT_OPEN | _EMPTY:
                return self.unspecified(child)
        return concept

    def _on_side(self, concept: int, sides: frozenset[str]) -> int:
        """The sibling that differs only in having this side, or none. Failing that, the concept itself."""
        wanted, own = {"bilateral"} if len(sides) > 1 else sides, _sideless(self._title(concept))

        def likeness(sibling: int) -> float:
            title = self._title(sibling)
            theirs = _sideless(title)
            return len(own & theirs) / len(own | theirs | {""}) * (claims(title) & _SIDES == wanted)

        best = max(self._children.get(self._parents[concept], [concept]), key=likeness)
        return best if likeness(best) >= _ALIKE * len(own) / (len(own) + 1) else concept

    @cached_property
    def _children(self) -> Mapping[int, Sequence[int]]:
        children: dict[int, list[int]] = {}
        for child, parent in enumerate(self._parents):
            if parent >= 0:
                children.setdefault(parent, []).append(child)
        return children


def _sideless(title: str) -> set[str]:
    return {word.removesuffix("s") for word in title.split() if word not in _SIDELESS}
