"""What the attribute classifier reads of a document: each mention's sentence, section and neighbours."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from disco_ner.core import Context, Mention, Segment
from disco_ner.text.layout import Layout, shifted

WINDOW = 200  # a longer sentence is read in windows
_BEFORE = 30  # the last words of the sentence before
_ANSWER = 4  # a next sentence of up to so many tokens may be an answer, as in "Fever? No."
_BULLETS = frozenset("-–—*o•·▪◦●○■\uf0a7\uf0b7")
_WIDEST = 1000  # of an entity that spreads over more tokens, only so many are read


def mentions_of(layout: Layout) -> list[Mention]:
    """A mention for each of the document's entities. One that covers only markup gets the next word."""
    last, mentions = len(layout.tokens) - 1, []
    for entity in layout.document.entities:
        segments = layout.segments(entity)
        worded = tuple((start, end) for start, end in segments if start < end)
        near = max(0, min(segments[0][0], last))
        mentions.append(Mention(worded or ((near, near + 1),), entity.label))
    return mentions


def contexts(layout: Layout, mentions: Sequence[Mention]) -> Iterator[Context]:
    """Contexts that hold these mentions, in the same order. Neighbours in one sentence share a context."""
    if not mentions:
        return
    if not layout.windows:  # the text is all markup
        yield Context([""], mentions, [()] * len(mentions), (), ())
        return
    words, windows = [word.lower() for word in layout.words], layout.windows
    outline = layout.outline(words)
    for first, end in (window.tokens for window in windows):
        if (
            words[first] in _BULLETS
            and end - first > 1
            and layout.tokens[first][1] < layout.tokens[first + 1][0]
        ):
            words[first] = "•"  # "- cough" is an item of a list, while "-cough" is a denial

    def spread(mention: Mention) -> Segment:
        return layout.window_at(mention.segments[0][0]), layout.window_at(mention.segments[-1][1] - 1)

    for (first, last), group in groupby(mentions, spread):
        start, own = windows[first].tokens[0], list(group)
        end = min(windows[last].tokens[1], start + max(_WIDEST, windows[first].tokens[1] - start))
        before = windows[first - 1].tokens[0] if first else 0
        after = windows[last + 1].tokens[1] if last + 1 < len(windows) else end
        yield Context(
            words[start:end],
            [shifted(_cut(mention, end), -start) for mention in own],
            [outline.describe(mention.segments[0][0]) for mention in own],
            words[max(before, start - _BEFORE) : start],
            words[end:after] if after - end <= _ANSWER else (),
        )


def _cut(mention: Mention, limit: int) -> Mention:
    if mention.segments[-1][1] <= limit:
        return mention
    return Mention(
        tuple((start, min(end, limit)) for start, end in mention.segments if start < limit), mention.label
    )
