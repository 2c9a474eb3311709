"""Which gold entities a model cannot express however well it learns, and why."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from disco_ner.core import Mention, Sentence, reach
from disco_ner.schemes.roundtrip import round_trip
from disco_ner.settings import flat
from disco_ner.settings.models import Limits, TwoStageSettings
from disco_ner.settings.whole import AnySettings
from disco_ner.text.layout import Layout, shifted

REASONS = {
    "inside_token": "a boundary lies inside a token, or in markup",
    "across_sentences": "it crosses a sentence break",
    "beyond_window": "it spreads beyond its window (setting window)",
    "long_segment": "a segment is too long (setting max_segment_length)",
    "many_segments": "it has too many segments (setting max_segments)",
    "crowded": "its sentence has too many candidates (setting max_candidates)",
    "ambiguous": "its tags or graph are read back as something else (settings scheme, graph, heuristic)",
}


@dataclass(frozen=True)
class Ceiling:
    """How many gold entities a model cannot express.

    `lost` counts each such entity once, under the first of `REASONS` that holds.
    """

    entities: int
    lost: Mapping[str, int]

    @property
    def recall(self) -> float:
        return 1 - sum(self.lost.values()) / self.entities if self.entities else 1.0

    def to_dict(self) -> dict[str, Any]:
        return {"recall": self.recall, "lost": dict(self.lost)}

    def __str__(self) -> str:
        if not any(self.lost.values()):
            return f"The model can express all {self.entities:,} gold entities."
        headline = (
            f"The model cannot express {sum(self.lost.values()):,} of {self.entities:,} gold entities, "
            f"so recall cannot pass {self.recall:.1%}."
        )
        return "\n".join([headline, *(f"  {n:>6,}  {REASONS[r]}" for r, n in self.lost.items() if n)])


def ceiling(layouts: Iterable[Layout], settings: AnySettings) -> Ceiling:
    reasons = Counter(reason for layout in layouts for reason in _reasons(layout, settings))
    return Ceiling(reasons.total(), {reason: reasons[reason] for reason in REASONS})


def covering(layouts: Sequence[Layout], settings: AnySettings) -> AnySettings:
    """The settings with the two-stage limits raised until the share `coverage` of the entities fits.

    The other entities may be lost, and those that tokens and sentence breaks lose count among them. But the
    limits may always lose a quarter of that allowance, and at least two entities, so that one stray
    annotation cannot slow every sentence.
    """
    if not isinstance(settings.model, TwoStageSettings) or not (limits := settings.model.limits).coverage:
        return settings
    found = ceiling(layouts, settings)
    spare = (1 - limits.coverage) * found.entities
    spare_after_text = spare - sum(
        found.lost[r] for r in ("inside_token", "across_sentences", "beyond_window")
    )
    allowed = int(max(spare_after_text, spare / 4, 2 if spare else 0))
    shapes = [m.segments for layout in layouts for sentence in layout.sentences() for m in sentence.mentions]

    def least(values: list[int], floor: int, losing: int) -> int:
        return max([floor, *sorted(values, reverse=True)[losing:][:1]])

    most = least([len(shape) for shape in shapes], limits.max_segments, allowed // 2)
    lengths = [max(end - start for start, end in shape) for shape in shapes if len(shape) <= most]
    longest = least(lengths, limits.max_segment_length, allowed - (len(shapes) - len(lengths)))
    return flat.changed(settings, max_segments=most, max_segment_length=longest)


def _reasons(layout: Layout, settings: AnySettings) -> Iterator[str | None]:
    """For each gold entity, the key in `REASONS` of why the model cannot express it, or None if it can."""
    sentences, model, decoding = layout.sentences(), settings.model, settings.decoding
    recovered = [] if isinstance(model, TwoStageSettings) else round_trip(model, decoding, sentences)
    for entity in layout.document.entities:
        segments = layout.segments(entity)
        first, last = segments[0][0], segments[-1][1] - 1
        if any(start >= end for start, end in segments) or layout.fragments(segments) != entity.fragments:
            yield "inside_token"
            continue
        window = layout.windows[index := layout.window_at((first + last) // 2)]
        if len({layout.windows[layout.window_at(token)].sentence for token in (first, last)}) > 1:
            yield "across_sentences"
        elif not window.owns(segments):
            yield "beyond_window"
        else:
            mention = shifted(Mention(segments, entity.label), -window.tokens[0])
            if isinstance(model, TwoStageSettings):
                yield _two_stage_limit(mention, sentences[index], model.limits, decoding.max_candidates)
            else:
                yield None if mention in recovered[index] else "ambiguous"


def _two_stage_limit(mention: Mention, sentence: Sentence, limits: Limits, budget: int) -> str | None:
    if any(end - start > limits.max_segment_length for start, end in mention.segments):
        return "long_segment"
    if len(mention.segments) > limits.max_segments:
        return "many_segments"
    gold = {
        (m.label, (start, end))
        for m in sentence.mentions
        for start, end in m.segments
        if end - start <= limits.max_segment_length
    }
    allowed = reach(len(gold), len(mention.segments), budget)
    for left, right in pairwise(mention.segments):
        if sum(label == mention.label and left[1] < s[0] and s <= right for label, s in gold) > allowed:
            return "crowded"
    return None
