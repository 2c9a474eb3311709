import pytest

from disco_ner.core.sentence import Mention
from disco_ner.text.layout import Layout
from tests.samples import document


def through_tokens(gold, window):
    layout = Layout(gold, window)
    return layout.annotate(sentence.mentions for sentence in layout.sentences())


def test_a_mention_survives_a_line_wrap():
    gold = document("Seen today. The aortic\nroot is mildly\ndilated.", [(16, 27), (38, 45)])
    assert Layout(gold, 200).sentences()[1].mentions == (Mention(((1, 3), (5, 6)), "D"),)
    assert through_tokens(gold, 200) == gold


def test_a_boundary_inside_a_token_moves_outwards():
    assert through_tokens(document("swollen ankles", [(1, 3), (5, 12)]), 200).entities[0].fragments == (
        (0, 14),
    )


@pytest.mark.parametrize("window", [8, 9, 20, 51])
def test_windows_keep_every_mention_that_spreads_over_half_of_one(window):
    spread = window // 2
    pairs = [[(2 * i, 2 * i + 1), (2 * (i + spread - 1), 2 * (i + spread) - 1)] for i in range(121 - spread)]
    gold = document(" ".join("w" * 120), *pairs)
    layout = Layout(gold, window)
    assert max(len(sentence.words) for sentence in layout.sentences()) == window
    assert all(sum(w.owns(layout.segments(e)) for w in layout.windows) == 1 for e in gold.entities)
    assert through_tokens(gold, window) == gold
