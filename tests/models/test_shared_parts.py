import itertools

import torch
from hypothesis import given
from hypothesis import strategies as st

from disco_ner.models.two_stage.additions import shared_parts
from disco_ner.structures.candidates import Segments
from disco_ner.structures.packing import Packing


def test_a_likely_segment_lends_its_openings_and_endings():
    marginals = torch.zeros(6, 3, 1)
    marginals[1, 2], marginals[4, 1] = 0.75, 0.25
    opens, ends = shared_parts.lent(marginals)
    assert (opens.nonzero()[:, :2].tolist(), ends.nonzero()[:, :2].tolist()) == (
        [[1, 0], [1, 1]],
        [[2, 1], [3, 0]],
    )
    assert opens.max() == ends.max() == 0.75


@given(st.lists(st.integers(1, 20), min_size=1, max_size=3), st.integers(0, 99))
def test_pairs_equal_enumeration(lengths, seed):
    torch.manual_seed(seed)
    packing = Packing.of(lengths)
    inside = (torch.arange(3) < packing.room[:, None])[..., None]
    segments = Segments.of((torch.rand(sum(lengths), 3, 2) < 0.2) & inside)
    firsts, seconds = torch.rand(2, len(segments.start)) < 0.5
    label, start, end = segments.label.tolist(), segments.start.tolist(), segments.end.tolist()
    expected = [
        [a, b]
        for a, b in itertools.product(range(len(start)), repeat=2)
        if firsts[a] and seconds[b] and label[a] == label[b] and 1 <= start[b] - end[a] <= 12
        if packing.sentence[start[a]] == packing.sentence[start[b]]
    ]
    assert shared_parts.pairs(segments, firsts, seconds, packing).tolist() == expected
