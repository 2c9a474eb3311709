"""The full stops of clinical shorthand, which end no sentence."""

import re
from collections.abc import Iterator

from disco_ner.text.markup import Edit

# These mostly lead on to another word, as in "Vit. D deficiency" and "abd. pain".
_LEADING = (
    "abd|abn|abnl|ac|ant|approx|assoc|bil|bilat|chr|cerv|dec|decr|dx|elev|esp|ext|fam|fx|gen|hep|hx|inc|incl|"
    "incr|inf|l|lat|lt|mod|neg|occ|periph|pos|poss|prev|prob|prox|pt|pts|pulm|r|resp|rt|rx|sev|sl|sup|sx|tx|vit"
)
_STOP = re.compile(r"\.(?=\s{1,3}(\w+))")
_SHORTENED, _LONGEST = re.compile(rf"(?<![\w.'-])(?:{_LEADING})\Z", re.IGNORECASE), 7
_OPENERS = re.compile(r"no|nil|the|there|he|she|they|we|i|it|his|her|patient|pt|denies|will", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.:;\r\n])\s*$")
_LETTERED = re.compile(r"(?:vit|hep)\.\s+[a-ek]\d*\b", re.IGNORECASE)

# These end a sentence as often as not, and only a word in lower case shows that it goes on.
_UNITS = "caps?|cc|cm|hrs?|lbs?|mcg|mg|min|ml|mm|mos?|prn|bid|tid|qid|qd|po|tabs?|wks?|yrs?"
_MAY_GO_ON = re.compile(rf"(?:(?<![a-z])(?i:{_UNITS})|\w\.\w{{1,3}})\.\s+$")

# The splitter takes the letter of "hepatitis C." for someone's initial.
_A_LETTER = re.compile(r"\. (?<= [A-K]\. )")
_AFTER_A_LETTER = re.compile(r"\b(?i:vit|vitamin|hep|hepatitis|type|group|grade|class) [A-K]\. +(?=[A-Z])")


def idle_stops(text: str) -> Iterator[Edit]:
    """The stops that are part of a shortened word, which is read as if it had none."""
    for stop in _STOP.finditer(text):
        at, following = stop.start(), stop[1]
        if not (word := _SHORTENED.search(text, max(0, at - _LONGEST), at)):
            continue
        if word[0] in "lrLR":  # a side, unless it is an initial or an item's letter
            idle = word[0].isupper() and following.islower()
        elif any(end in text[at : stop.start(1)] for end in "\r\n") and not following.islower():
            idle = False
        elif _SENTENCE_START.search(text[max(0, word.start() - 4) : word.start()]):
            idle = word[0].lower() not in ("neg", "pos") or following.islower()  # not "Nitrite: neg. Rash"
        else:
            idle = not (following.istitle() or _OPENERS.fullmatch(following))
        if idle or _LETTERED.match(text, word.start()):
            yield at, at + 1, ""


def goes_on(text: str, at: int) -> bool:
    """Whether the stop before this place ends a unit or a dose's timing in the middle of a sentence."""
    return text[at : at + 1].islower() and bool(_MAY_GO_ON.search(text, max(0, at - 12), at))


def lettered_ends(text: str) -> Iterator[int]:
    """Where a sentence starts after one that ends in a lettered name."""
    found = _AFTER_A_LETTER.finditer(text) if _A_LETTER.search(text) else ()
    return (match.end() for match in found)
