"""The tag schemes by name. Each label is tagged by itself, so labels may overlap freely."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from disco_ner.core import Sentence
from disco_ner.schemes import bio, biohd, biohd1234, fuzzy, multilabel, seven
from disco_ner.schemes.runs import Shape


@dataclass(frozen=True)
class Scheme:
    """How one label's mentions become tags and are read back, and which tag may follow which."""

    encode: Callable[[int, Iterable[Shape]], list[str]]
    decode: Callable[[Sequence[str]], set[Shape]]
    may_follow: Callable[[str, str], bool]

    def tags(self, sentence: Sentence, label: str) -> list[str]:
        return self.encode(len(sentence.words), shapes_of(sentence, label))


def shapes_of(sentence: Sentence, label: str) -> list[Shape]:
    return [mention.segments for mention in sentence.mentions if mention.label == label]


def scheme_named(name: str, heuristic: str = "enough", budget: int = 0) -> Scheme:
    """The scheme of this name. `heuristic` and `budget` matter only for the seven tags."""
    decode_seven = partial(seven.decode_all, budget=budget) if heuristic == "all" else seven.decode_enough
    return {
        "seven": Scheme(seven.encode, decode_seven, seven.SPELLING.may_follow),
        "biohd": Scheme(biohd.encode, biohd.decode, biohd.may_follow),
        "biohd1234": Scheme(biohd1234.encode, biohd1234.decode, biohd.SPELLING.may_follow),
        "multilabel": Scheme(multilabel.encode, multilabel.decode, multilabel.may_follow),
        "bio-ignore": Scheme(bio.encode_contiguous, bio.decode, bio.SPELLING.may_follow),
        "bio-fragments": Scheme(bio.encode_fragments, bio.decode, bio.SPELLING.may_follow),
        "fuzzybio": Scheme(fuzzy.encode, bio.decode, bio.SPELLING.may_follow),
    }[name]
