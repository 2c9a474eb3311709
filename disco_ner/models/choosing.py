"""Which of a sentence's scored mentions become entities."""

from collections.abc import Sequence

from disco_ner.core import Mention
from disco_ner.settings.models import DecodingSettings


def chosen(mentions: Sequence[Mention], settings: DecodingSettings) -> list[Mention]:
    """Those that reach the threshold, and with `rescue` the best reading of any finding that would vanish.

    The model may be sure that a long finding is there, but not where it ends. Its probability is then shared
    among readings that overlap, and none reaches the threshold alone.
    """
    whole, apart = settings.thresholds(0)
    kept = [m for m in mentions if m.score is None or m.score >= (apart if len(m.segments) > 1 else whole)]
    if settings.rescue is None or len(kept) == len(mentions):
        return kept
    taken = {token for mention in kept for token in mention.tokens}
    free = [(m.score or 0, own, m) for m in mentions if taken.isdisjoint(own := m.tokens)]
    for _, own, mention in sorted(free, key=lambda reading: -reading[0]):
        if taken.isdisjoint(own) and sum(score for score, other, _ in free if own & other) >= settings.rescue:
            kept.append(mention)
            taken |= own
    return sorted(kept)
