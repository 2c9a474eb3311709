"""The full stops of clinical shorthand, which end no sentence."""

import re
from collections.abc import Iterator

from disco_ner.text.markup import Edit

# These mostly lead on to another word, as in "Vit. D deficiency" and "abd. pain".
_LEADING = (
    "abd|abn|abnl|ac|ant|approx|assoc|bil|bilat|chr|cerv|dec|decr|dx|elev|esp|ext|fam|fx|gen|hep|hx|inc|incl|"
    "incr|inf|lat|lt|mod|neg|occ|periph|pos|poss|prev|prob|prox|pt|pts|pulm|resp|rt|rx|sev|sl|sup|sx|tx|vit"
)
_SHORTENED = re.compile(rf"(?<![\w.'-])({_LEADING})\.(?=\s{{1,3}}(\w+))", re.IGNORECASE)
_OPENERS = re.compile(r"no|nil|the|there|he|she|they|we|i|it|his|her|patient|pt|denies|will", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.:;\r\n])\s*$")
_LETTERED = re.compile(r"(?:vit|hep)\.\s+[a-ek]\d*\b", re.IGNORECASE)

# These end a sentence as often as not, and only a word in lower case shows that it goes on.
_UNITS = "caps?|cc|cm|hrs?|lbs?|mcg|mg|min|ml|mm|mos?|prn|bid|tid|qid|qd|po|tabs?|wks?|yrs?"
_MAY_GO_ON = re.compile(rf"(?:(?<![a-z])(?i:{_UNITS})|\w\.\w{{1,3}})\.\s+$")

# The splitter takes the letter of "hepatitis C." for someone's initial.
_AFTER_A_LETTER = re.compile(r"\b(?i:vit|vitamin|hep|hepatitis|type|group|grade|class) [A-K]\. +(?=[A-Z])")


def idle_stops(text: str) -> Iterator[Edit]:
    """The stops that are part of a shortened word, which is read as if it had none."""
    for match in _SHORTENED.finditer(text):
        if any(end in text[match.end() : match.start(2)] for end in "\r\n") and not match[2].islower():
            idle = False
        elif _SENTENCE_START.search(text[max(0, match.start() - 4) : match.start()]):
            idle = match[1].lower() not in ("neg", "pos") or match[2].islower()  # not "Nitrite: neg. Rash"
        else:
            idle = not (match[2].istitle() or _OPENERS.fullmatch(match[2]))
        if idle or _LETTERED.match(text, match.start()):
            yield match.end() - 1, match.end(), ""


def goes_on(text: str, at: int) -> bool:
    """Whether the stop before this place ends a unit or a dose's timing in the middle of a sentence."""
    return text[at : at + 1].islower() and bool(_MAY_GO_ON.search(text, max(0, at - 12), at))


def lettered_ends(text: str) -> Iterator[int]:
    """Where a sentence starts after one that ends in a lettered name."""
    return (match.end() for match in _AFTER_A_LETTER.finditer(text))
