import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner.core.errors import CrowdedSentenceWarning
from disco_ner.schemes import graph
from tests.samples import every_shape


def link_set(links):
    return {(parent, child) for parent in links for child in links[parent]}


@pytest.mark.parametrize(
    ("split", "counts"), [(False, [2, 8, 80, 3584, 533504]), (True, [2, 8, 80, 6656, 2367488])]
)
def test_the_number_of_distinct_encodings(split, counts):
    grammar = graph.Grammar(3, split)
    for length, expected in enumerate(counts, 1):
        bits, encodings = {}, np.zeros(1, np.uint64)
        for shape in every_shape(length):
            mask = sum(1 << bits.setdefault(link, len(bits)) for link in link_set(grammar.links([shape])))
            both = np.sort(np.concatenate([encodings, encodings | np.uint64(mask)]))
            encodings = both[np.append(True, both[1:] != both[:-1])]
        assert len(encodings) == expected


def test_paths_that_meet_lose_their_pairing():
    grammar = graph.Grammar(3, split=False)
    links = grammar.links([((0, 2),), ((1, 3),)])
    assert links == grammar.links([((0, 3),), ((1, 2),)])
    assert graph.decode_all(links, 100) == {((0, 2),), ((1, 3),), ((0, 3),), ((1, 2),)}
    assert len(graph.decode_enough(links)) == 2


@pytest.mark.parametrize("split", [False, True])
@given(gold=st.lists(st.sampled_from(every_shape(6)), max_size=5))
def test_all_holds_the_gold_and_enough_is_a_smallest_cover(split, gold):
    grammar = graph.Grammar(3, split)
    links = grammar.links(gold)
    every, enough = graph.decode_all(links, 4096), graph.decode_enough(links)
    assert set(gold) | enough <= every
    assert grammar.links(enough) == grammar.links(every) == links
    if enough:
        assert all(grammar.links(fewer) != links for fewer in itertools.combinations(every, len(enough) - 1))


def test_all_is_bounded_and_says_so():
    with pytest.warns(CrowdedSentenceWarning):
        assert len(graph.decode_all(graph.Grammar(3, split=False).links(every_shape(8)), 40)) <= 40
