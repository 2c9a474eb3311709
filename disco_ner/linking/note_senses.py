"""What one note says of its abbreviations."""

import re
from collections.abc import Container, Iterable, Mapping
from functools import cached_property
from itertools import chain

from disco_ner.linking.names import clean
from disco_ner.linking.shorthand import in_capitals, is_abbreviation, key_of, senses

_BRACKETED = re.compile(r"\(\s*([^()\r\n]{2,80}?)\s*\)")
_CLAUSE = re.compile(r"[^.;:,()]*$")
_LINKING_WORDS = {"of", "the", "and", "with", "in", "on", "to", "for", "due"}


class NoteSenses:
    """`names` are the terminology's, which tell a definition from a remark."""

    def __init__(self, text: str, names: Container[str]) -> None:
        self._text, self._names = text, names

    @cached_property
    def defined(self) -> Mapping[str, str]:
        """The long form of each that the note defines, as in "mitral stenosis (MS)" or "MS (mitral ...)"."""
        found: dict[str, str] = {}
        for match in _BRACKETED.finditer(self._text):
            clause = _CLAUSE.search(self._text[max(0, match.start() - 100) : match.start()])
            before = clause[0].split() if clause else []
            for short, long in ((match[1], before), ("".join(before[-1:]), match[1].split())):
                key = in_capitals(short) or key_of(short)
                words = _long_form(key, " ".join(long)) if is_abbreviation(key) else ""
                # After one that everyone knows, it is mostly a remark: "DM (diet managed)".
                if words and (long is before or words in self._names or len(senses().get(key, ())) != 1):
                    found.setdefault(key, words)
        return found

    def named(self, options: Iterable[str]) -> list[str]:
        """Those of these clean wordings that the note has in full."""
        return [option for option in options if f" {option}" in self._words]

    @cached_property
    def _words(self) -> str:
        return f" {clean(self._text)}"


def _long_form(short: str, before: str) -> str:
    """The fewest last words that hold the letters in order, from a word's start (Schwartz & Hearst 2003)."""
    words, letters = clean(before).split(), short.lower()
    if len(letters) < 2 or words[-1:] == [letters]:
        return ""
    endings = [words[-count:] for count in range(1, min(len(words), len(letters) + 3) + 1)]
    initials = (e for e in endings if "".join(w[0] for w in e if w not in _LINKING_WORDS) == letters)
    spread = (e for e in endings if e[0][0] == letters[0] and _holds(" ".join(e), letters))
    return " ".join(next(chain(initials, spread), []))


def _holds(text: str, letters: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)
