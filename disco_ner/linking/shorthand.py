"""Abbreviations: telling them from words, and what they commonly stand for."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from disco_ner.linking.names import clean
from disco_ner.linking.shipped import ordinary, table

_LONGEST, _LONGEST_IN_LOWER_CASE = 6, 4  # of an abbreviation that our table lacks
_VOWEL = re.compile("[aeiouy]")
_PREFIX = re.compile(r"(?<= )(pre|post|peri|non|sub|supra|intra|inter|hyper|hypo|micro|un) (?=[a-z]{4})")


@cache
def senses() -> Mapping[str, Sequence[str]]:
    """What clinicians commonly mean by each abbreviation, which is in capitals and has no punctuation."""
    found: dict[str, list[str]] = {}
    for written, meanings in table("abbreviations").items():
        own = found.setdefault(clean(written).replace(" ", "").upper(), [])
        own += (meaning for meaning in map(clean, meanings.split("|")) if meaning not in own)
    return found


@cache
def _spellings() -> Mapping[str, str]:
    """What is spelt out within a longer wording: shortened words, and abbreviations of one sense."""
    whole = {key.lower(): own[0] for key, own in senses().items() if len(own) == 1 and len(key) > 1}
    whole |= {f"{key}s": words for key, words in whole.items() if len(key) > 2 and f"{key}s" not in whole}
    shortened = {clean(written): words for written, words in table("shortenings").items()}
    return {key: words for key, words in whole.items() if key not in ordinary()} | shortened


def key_of(name: str) -> str:
    """The form in which a name or mention is looked up: clean, but in capitals if it is an abbreviation.

    So "ALL" and "all" have different keys, while "DVT", "dvt" and "D.V.T." have one.
    """
    words = clean(name)
    letters = words.replace(" ", "")
    if name.strip().endswith("s") and name.strip()[:-1] in senses() and len(letters) > 2:  # as in "UTIs"
        return letters.upper() if letters.upper() in senses() else letters[:-1].upper()
    if len(letters) > 2 * _LONGEST or not letters.isascii():
        return words
    shouted = sum(map(str.isupper, name)) >= min(2, len(letters))
    if letters.upper() in senses():
        shortened = shouted or letters not in ordinary()
    else:
        short = len(letters) <= (
            _LONGEST if shouted or not _VOWEL.search(letters) else _LONGEST_IN_LOWER_CASE
        )
        shortened = short and letters == words and letters not in ordinary()
    return letters.upper() if shortened else words


def in_capitals(written: str) -> str:
    """The letters of one short word that is written in capitals, or else ""."""
    return (
        letters
        if (letters := written.replace(".", "")).isalnum() and letters.isupper() and len(letters) <= _LONGEST
        else ""
    )


def is_abbreviation(key: str) -> bool:
    return key.isupper()


def spelt_out(key: str) -> str:
    """A wording with the shorthand within it in full, such as "l knee oa"."""
    spellings = _spellings()
    padded = f" {key} ".replace(" b l ", " bilateral ").replace(" w o ", " without ")
    return " ".join(spellings.get(word, word) for word in _PREFIX.sub(r"\1", padded).split())
