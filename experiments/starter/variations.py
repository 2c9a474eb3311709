"""More sentences from those we have: patterns filled in, other disorders swapped in, other letter cases."""

import random
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from disco_ner import Document

SENTENCES = Path(__file__).with_name("sentences")

_SLOT = re.compile(r"\{([a-z]+)(\d?)\}")
_WHOLE_ENTITY = re.compile(r"\[(?![\d,]+:)[^\]]*\]")
_UPPER_CASE, _LOWER_CASE, _TITLE_CASE = 0.1, 0.06, 0.03


def written(name: str) -> list[str]:
    """The lines of the files whose names match."""
    files = sorted(SENTENCES.glob(f"{name}.txt"))
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def from_patterns(count: int, terms: Sequence[str], rng: random.Random) -> Iterator[str]:
    """`{limb}` and `{limb2}` are two different limbs, and `{illness}` is one of the terms."""
    stock = tomllib.loads((SENTENCES / "patterns.toml").read_text(encoding="utf-8"))
    words: dict[str, Sequence[str]] = {
        kind: re.split(r",\s+", listed.strip()) for kind, listed in stock["words"].items()
    }

    def filled(pattern: str) -> str:
        drawn = {
            kind: rng.sample(own, min(4, len(own))) for kind, own in (words | {"illness": terms}).items()
        }
        line = _SLOT.sub(lambda slot: drawn[slot[1]][int(slot[2] or 0)], pattern).replace("_", " ")
        return re.sub(r"[^\W\d]", lambda letter: letter[0].upper(), line, count=1)

    return map(filled, rng.choices(stock["patterns"], k=count))


def with_other_disorders(line: str, terms: Sequence[str], rng: random.Random) -> str:
    return _WHOLE_ENTITY.sub(lambda old: f"[{rng.choice(terms)}]" if rng.random() < 0.5 else old[0], line)


def in_any_case(document: Document, rng: random.Random) -> Document:
    shares = (_UPPER_CASE, _LOWER_CASE, _TITLE_CASE, 1 - _UPPER_CASE - _LOWER_CASE - _TITLE_CASE)
    (change,) = rng.choices((str.upper, str.lower, str.title, str), shares)
    return recased(document, change)


def recased(document: Document, change: Callable[[str], str]) -> Document:
    if not document.text.isascii():  # where a change of case may move the offsets
        return document
    return Document(document.id, change(document.text), [replace(e, text="") for e in document.entities])
