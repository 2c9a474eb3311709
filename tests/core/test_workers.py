import itertools
import multiprocessing
import os

import pytest

from disco_ner import DiscoError
from disco_ner.core.workers import in_order


def test_results_keep_their_order_and_few_items_are_taken_ahead():
    items = itertools.count()
    results = in_order(str, items, 3, int)
    assert list(itertools.islice(results, 10)) == [str(n) for n in range(10)]
    assert next(items) == 13
    results.close()
    assert not multiprocessing.active_children()


def test_a_workers_error_or_death_reaches_the_caller():
    with pytest.raises(ValueError, match="literal"):
        list(in_order(int, "12x4", 2, int))
    with pytest.raises(DiscoError, match="--jobs"):
        list(in_order(os._exit, [1] * 5, 2, int))
