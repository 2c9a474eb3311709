"""The headings of a note, in whatever style, and where a word lies among them.

A *section* is one that most notes have, such as the family history. It lasts until the next. Any other
heading, such as "Mother:" or "Call if you have:", is a *lead-in*, and lasts until the next heading of any
kind. The rules here only find them: what each implies is learnt.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from disco_ner.core import Fragment, Segment
from disco_ner.text.tokens import words_of

_KINDS = {
    "family": r"\bfam(ily)?\b.*\b(history|hx|h / o)|\b(fm?hx?|famhx|pfsh|fsh)\b|^family$",
    "present": r"\bpresent(ing)?\b|\b(hpi|hpc|pc|cc|subjective|complaints?|reason|indications?|interval)\b",
    "social": r"\b(social|shx?|sochx|habits)\b",
    "past": r"\b(past|prior|previous|medical|surgical|psychiatric|obstetric|gynecologic|cardiac)\b.*"
    r"\b(history|hx|illness|surger|problems|operations)|\b(p[ms]hx?|pmsh|background|comorbidities|surgeries)\b",
    "systems": r"\b(systems?|ros)\b",
    "examination": r"\b(exam|examination|objective|vitals?|o / e)\b",
    "results": r"\b(labs?|laboratory|results|findings|imaging|studies|data|investigations|technique)\b",
    "advice": r"\b(instructions|precautions|advice|follow|followup|disposition|risks|consent)\b",
    "plan": r"\b(assessment|plan|impressions?|imp|diagnos[ie]s|dx|recommendations?|conclusions?|a / p)\b",
    "course": r"\b(course|procedures?|operation|complications|summary)\b",
    "problems": r"\bproblems?\b",
    "drugs": r"\b(medications?|meds|dhx?|allergies)\b",
    "history": r"\b(history|hx)\b",
}
_JOINERS = {"of", "and", "for", "on", "at", "/", "&"}
# A heading with no colon must be made of these, or "History of stroke" in a list would be one.
_VOCABULARY = """
    active admission advice allergies assessment background brief cardiac cc chief clinical comorbidities
    complaint complaints complications conclusion conclusions consent course current data dh dhx diagnoses
    diagnosis discharge disposition dx exam examination fam famhx family fh fhx final findings fmh fmhx follow
    followup fsh gynecologic habits history home hospital hpc hpi hx illness illnesses imaging imp impression
    impressions indication indications instructions interval investigations lab laboratory labs list med
    medical medication medications meds objective obstetric operation operations other past patient pc
    personal pertinent pfsh physical plan pmh pmhx pmsh precautions present presenting previous prior problem
    problems procedure procedures psh pshx psychiatric reason recommendation recommendations relevant results
    return review risks ros sh shx significant signs sochx social studies subjective summary surgeries
    surgical system systems technique up visit vital vitals
"""
_HEADING_WORDS = _JOINERS.union(_VOCABULARY.split())
_LONGEST_HEADING, _WORDS_KEPT = 7, 6
_DASHES = ("-", "–", "—", "=")
_BLANK_LINE = re.compile(r"(?:(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*){2}")
_LINE_END = re.compile(r"[\r\n]")


@dataclass(frozen=True)
class _Heading:
    """`kind` is one of `_KINDS`, or empty. `start` is the first token that it heads."""

    start: int
    words: tuple[str, ...]
    kind: str
    style: str
    is_section: bool


class Outline:
    """The headings of a plain text, given its tokens, their words in lower case, and its sentences.

    `opening` names the section that the text starts in, where the document has a field for that.
    """

    def __init__(
        self,
        text: str,
        tokens: Sequence[Fragment],
        words: Sequence[str],
        sentences: Sequence[Segment],
        opening: str = "",
    ) -> None:
        self._text, self._tokens, self._words = text, tokens, words
        self._sentence_starts = [start for start, _ in sentences]
        named = tuple(words_of(opening.lower()))
        self._headings = [_Heading(0, named, _kind(named), "colon" if named else "none", True)]
        self._headings += (heading for sentence in sentences for heading in self._within(*sentence))
        self._starts = [heading.start for heading in self._headings]
        self._sections = [at for at, heading in enumerate(self._headings) if heading.is_section]
        # For each sentence, how many of those up to it open a line, and how many a paragraph.
        self._lines, self._paragraphs = [0], [0]
        for start in self._sentence_starts:
            gap = self._gap_before(start)
            self._lines.append(self._lines[-1] + bool(_LINE_END.search(gap)))
            self._paragraphs.append(self._paragraphs[-1] + bool(_BLANK_LINE.search(gap)))

    def describe(self, token: int) -> list[str]:
        """Features of the section that a token is in, and of any lead-in since."""
        last = bisect_right(self._starts, token) - 1
        section = self._sections[bisect_right(self._sections, last) - 1]
        features = [f"lead-ins {min(last - section, 3)}", *self._features("section", section, token)]
        return features + self._features("lead-in", last, token) if last != section else features

    def _features(self, role: str, number: int, token: int) -> list[str]:
        heading = self._headings[number]
        there, here = (bisect_right(self._sentence_starts, at) for at in (max(0, heading.start - 1), token))
        paragraphs, lines = (counts[here] - counts[there] for counts in (self._paragraphs, self._lines))
        apart = f"paragraphs {min(paragraphs, 2)}" if paragraphs else f"lines {min(lines, 2)}"
        return [
            f"{role} {heading.kind}",
            f"{role} {heading.kind} {heading.style}",
            f"{role} {heading.kind} {apart}",
            f"{role} sentences {min(here - there, 8).bit_length()}",
            *(f"{role} word {word}" for word in heading.words[-_WORDS_KEPT:]),
        ]

    def _within(self, start: int, end: int) -> Iterator[_Heading]:
        """The headings of one sentence, in order."""
        words, first = self._words, start
        while first < end - 1 and not words[first].isalpha():  # a bullet, number or Markdown
            first += 1
        colons = [at for at in range(first, end) if words[at] == ":" and not self._in_number(at)]
        opening = colons[0] if colons and colons[0] - first <= _LONGEST_HEADING else None
        if opening is None and (heading := self._without_colon(first, end)):
            yield heading
        for colon in colons:
            known = colon
            while known > first and words[known - 1] in _HEADING_WORDS:
                known -= 1
            own = tuple(words[first:colon])
            # "Skin findings:" and "Return if you have problems:" hold a section's word, but start none.
            if (
                known < colon
                and (kind := _kind(tuple(words[known:colon])))
                and (known == first or colon != opening)
            ):
                yield _Heading(colon + 1, tuple(words[known:colon]), kind, "colon", True)
            elif colon == opening:
                is_section = (kind := _kind(own)) in ("family", "past") or " ".join(own) in ("a / p", "o / e")
                yield _Heading(colon + 1, own, kind, "colon", is_section)
            elif colon == end - 1:
                yield _Heading(end, own, "", "list", False)

    def _without_colon(self, first: int, end: int) -> _Heading | None:
        words, last = self._words, first
        while last < end and words[last] in _HEADING_WORDS:
            last += 1
        while last > first and words[last - 1] in _JOINERS:
            last -= 1
        own = tuple(words[first:last])
        if kind := _kind(own):
            if not any(word.isalnum() for word in words[last:end]):
                return _Heading(last, own, kind, "alone", True)
            shouted = self._written(first, last).isupper() and not self._written(last, end).isupper()
            if words[last] in _DASHES or (shouted and words[last] not in _JOINERS):
                return _Heading(last, own, kind, "inline", True)
            if kind in ("family", "past", "systems"):  # as in "Family history is notable for gout."
                return _Heading(last, own, kind, "prose", False)
        if (
            end - first < _LONGEST_HEADING
            and words[end - 1].isalpha()
            and self._written(first, end).isupper()
        ):
            opens_paragraph = bool(_BLANK_LINE.search(self._gap_before(first)))
            return _Heading(end, tuple(words[first:end]), "", "alone", False) if opens_paragraph else None
        return None

    def _in_number(self, colon: int) -> bool:
        """Whether this is the colon of a time or a ratio."""
        start, end = self._tokens[colon]
        return self._text[start - 1 : start].isdigit() and self._text[end : end + 1].isdigit()

    def _written(self, first: int, end: int) -> str:
        return self._text[self._tokens[first][0] : self._tokens[end - 1][1]]

    def _gap_before(self, token: int) -> str:
        return self._text[self._tokens[token - 1][1] : self._tokens[token][0]] if token else ""


@lru_cache(4096)
def _kind(words: tuple[str, ...]) -> str:
    heading = " ".join(words)
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, heading)), "")
