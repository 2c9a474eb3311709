"""A document as a model sees it, and the way back: the only code that maps characters to tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

from disco_ner.core import (
    Document,
    Entity,
    Fragment,
    Judgement,
    Mention,
    Segment,
    Sentence,
    half_overlapping,
    quote,
)
from disco_ner.text.outline import Outline
from disco_ner.text.plain import Plain
from disco_ner.text.sections import Sections
from disco_ner.text.sentences import plain_sentences
from disco_ner.text.tokens import token_ranges


@dataclass(frozen=True)
class Window:
    """A sentence, or part of a long one, as a range of the document's tokens.

    The windows of a long sentence overlap by half. Their cores do not, and a mention belongs to
    the window whose core holds its middle, so each is found once, with context on both sides.
    """

    tokens: Segment
    core: Segment
    sentence: int

    def owns(self, segments: Sequence[Segment]) -> bool:
        start, end = segments[0][0], segments[-1][1]
        inside = self.tokens[0] <= start and end <= self.tokens[1]
        return inside and self.core[0] <= (start + end - 1) // 2 < self.core[1]


class Layout:
    """The tokens, sentences and windows of one document, or of only the sentences in `only`.

    The words are those of its plain text, unless `verbatim`, and `tokens` are their places as stored.
    """

    def __init__(
        self,
        document: Document,
        window: int,
        only: Sequence[Fragment] | None = None,
        *,
        verbatim: bool = False,
    ) -> None:
        self.document, self._plain = document, (Plain.verbatim if verbatim else Plain.of)(document.text)
        self._plain_tokens: list[Fragment] = []
        self.windows: list[Window] = []
        sentences = plain_sentences(self._plain.text) if only is None else self._plain.plain(only)
        self.sentence_count = len(sentences)
        for number, (start, end) in enumerate(sentences):
            first = len(self._plain_tokens)
            self._plain_tokens += token_ranges(self._plain.text, start, end)
            self.windows += (
                Window(*w, number) for w in half_overlapping(first, len(self._plain_tokens), window)
            )
        self.tokens = self._plain.stored(self._plain_tokens)

    @cached_property
    def words(self) -> list[str]:
        text = self._plain.text
        return [text[start:end] for start, end in self._plain_tokens]

    def outline(self, lowered: Sequence[str]) -> Outline:
        """The document's headings, given its words in lower case."""
        sentences, section = [window.core for window in self.windows], self.document.extra.get("section")
        return Outline(self._plain.text, self._plain_tokens, lowered, sentences, str(section or ""))

    def segments(self, entity: Entity) -> tuple[Segment, ...]:
        """The entity in the document's tokens. A boundary inside a token moves outwards."""
        segments: list[Segment] = []
        for start, end in entity.fragments:
            first = bisect_right(self.tokens, start, key=lambda token: token[1])
            last = bisect_left(self.tokens, end, key=lambda token: token[0])
            if segments and first <= segments[-1][1]:
                first = segments.pop()[0]
            segments.append((first, last))
        return tuple(segments)

    def fragments(self, segments: Iterable[Segment]) -> tuple[Fragment, ...]:
        return tuple((self.tokens[first][0], self.tokens[last - 1][1]) for first, last in segments)

    def window_at(self, token: int) -> int:
        """The index of the window whose core holds this token."""
        return bisect_right(self.windows, token, key=lambda window: window.core[1])

    def bare_sentences(self) -> list[Sentence]:
        """A sentence for each window, with nothing but its words."""
        return [Sentence(tuple(self.words[slice(*window.tokens)])) for window in self.windows]

    def sentences(self) -> list[Sentence]:
        """A sentence for each window, with the document's entities that lie wholly inside it."""
        text, tokens = self._plain.text, self._plain_tokens
        sections = Sections(self.document, text)
        placed = {Mention(self.segments(entity), entity.label) for entity in self.document.entities}
        mentions = sorted(m for m in placed if all(start < end for start, end in m.segments))
        starts = [mention.segments[0][0] for mention in mentions]
        sentences = []
        for window in self.windows:
            first, last = window.tokens
            nearby = mentions[bisect_left(starts, first) : bisect_left(starts, last)]
            sentences.append(
                Sentence(
                    tuple(self.words[first:last]),
                    tuple(shifted(m, -first) for m in nearby if m.segments[-1][1] <= last),
                    sections.kind,
                    sections.at(tokens[first][0]),
                    frozenset(
                        at for at, (a, b) in enumerate(pairwise(tokens[first:last]), 1) if a[1] == b[0]
                    ),
                )
            )
        return sentences

    def gathered(self, found: Iterator[Iterable[Mention]]) -> list[Mention]:
        """Take the mentions of each window from `found`, and count them in the document's tokens."""
        pairs = zip(self.windows, islice(found, len(self.windows)), strict=True)
        placed = ((window, shifted(m, window.tokens[0])) for window, mentions in pairs for m in mentions)
        return [mention for window, mention in placed if window.owns(mention.segments)]

    def annotate(self, found: Iterable[Iterable[Mention]]) -> Document:
        """The document with its entities replaced by the mentions found in each window."""
        return self.holding(self.gathered(iter(found)))

    def holding(self, mentions: Sequence[Mention], judgements: Iterable[Judgement] | None = None) -> Document:
        """The document with these gathered mentions as its entities. Each takes the next judgement."""
        text, entities = self.document.text, []
        for m, (values, chances) in zip(mentions, judgements or (({}, {}) for _ in mentions), strict=False):
            fragments = self.fragments(m.segments)
            entities.append(
                Entity(m.label, fragments, quote(text, fragments), m.score, (), values, {}, chances)
            )
        if self._plain.is_verbatim:  # whole tokens with tokens between them need no tidying
            return self.document._with(sorted(entities, key=lambda entity: entity.key))
        return replace(self.document, entities=entities, annotated=True)


def shifted(mention: Mention, by: int) -> Mention:
    segments = tuple((start + by, end + by) for start, end in mention.segments)
    return Mention(segments, mention.label, mention.score)


def annotated(layouts: Iterable[Layout], found: Iterable[Iterable[Mention]]) -> list[Document]:
    """Each document with its share of the mentions found in all their sentences."""
    waiting = iter(found)
    return [layout.annotate(waiting) for layout in layouts]
