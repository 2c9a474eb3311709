"""BioSyn's rules for cutting a mention of several things into one for each."""

import re

_LONGEST = 300  # no coordination is longer, and the patterns backtrack
_SHARED_OPENING = re.compile(r"(\S+ (?:of|in|on)) (?:both )?(?:the )?(.+?) (?:and|or) (?:the )?(.+)")
_CONJUNCTION = r",? (?:and/or|and|or) "
_PAIR_LAST = re.compile(rf"(.+?, .+?){_CONJUNCTION}(\S+ and \S+) (.+)")
_SHARED_ENDING = re.compile(rf"(.+?){_CONJUNCTION}(?:the )?(\S+) (.+)")


def parts_of(mention: str) -> list[str]:
    """Split "hip and knee pain" into "hip pain" and "knee pain", by the first rule that fits, if any does."""
    text = " ".join(mention.lower().replace(" & ", " and ").split())
    if len(text) > _LONGEST:
        return []
    if match := _SHARED_OPENING.fullmatch(text):
        return [f"{match[1]} {item}" for item in (*_items(match[2]), match[3])]
    if match := _PAIR_LAST.fullmatch(text) or _SHARED_ENDING.fullmatch(text):
        return [f"{item} {match[3]}" for item in (*_items(match[1]), match[2])]
    if "and/or" not in text and (match := re.fullmatch(r"(.* )?([^\s/]+(?:/[^\s/]+)+)( .*)?", text)):
        return [f"{match[1] or ''}{item}{match[3] or ''}" for item in match[2].split("/")]
    return []


def _items(listed: str) -> list[str]:
    return [item for item in map(str.strip, listed.split(",")) if item]
