import itertools

import pytest
import torch

from disco_ner.structures.candidates import Segments, among, candidates
from disco_ner.structures.packing import Packing


def random_segments(packing, density, seed, labels=2):
    chosen = torch.rand(len(packing.room), 3, labels, generator=torch.Generator().manual_seed(seed)) < density
    return Segments.of(chosen & (torch.arange(3) < packing.room[:, None])[..., None])


@pytest.mark.parametrize("seed", range(5))
def test_against_enumeration(seed):
    packing = Packing.of([9, 1, 7])
    segments = random_segments(packing, 0.3, seed)
    group = list(zip(segments.label.tolist(), packing.sentence[segments.start].tolist(), strict=True))
    start, end = segments.start.tolist(), segments.end.tolist()
    tables, pruned = candidates(segments, packing, 4, 10**6)
    assert not pruned
    for size, table in enumerate(tables, 1):
        assert table.tolist() == [
            list(row)
            for row in itertools.combinations(range(len(start)), size)
            if all(group[a] == group[b] and end[a] < start[b] for a, b in itertools.pairwise(row))
        ]


def test_a_crowded_sentence_keeps_its_singles_and_stays_within_the_budget():
    packing = Packing.of([200])
    segments = random_segments(packing, 1.0, 0, labels=1)
    tables, pruned = candidates(segments, packing, 3, 4096)
    assert pruned
    assert len(tables[0]) == 597
    assert all(597 < len(table) <= 4096 for table in tables[1:])


def test_no_segments_give_no_candidates():
    packing = Packing.of([3])
    assert [len(t) for t in candidates(random_segments(packing, 0.0, 0), packing, 3, 10)[0]] == [0, 0, 0]


def test_among():
    rows = torch.tensor([[0, 1, 2], [0, 2, 1], [5, 1, 2]])
    assert among(rows, torch.tensor([[5, 1, 2], [0, 1, 1]])).tolist() == [False, False, True]
