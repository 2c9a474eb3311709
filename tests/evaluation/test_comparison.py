import pytest

from disco_ner import DiscoError
from disco_ner.evaluation.comparison import compare
from tests.samples import document


def system(right, documents=100):
    return [document("ab", [(0, 1)] if n < right else [(1, 2)], id=str(n)) for n in range(documents)]


def test_the_interval_is_that_of_a_binomial_share():
    estimate = compare(system(100), {"half": system(50)}).systems["half"]["strict"]
    assert (estimate.counts.f1, estimate.p_value) == (0.5, None)
    assert estimate.interval == pytest.approx((0.40, 0.60), abs=0.011)


def test_the_p_value_is_that_of_a_sign_test():
    """Five documents differ, all one way: 2 of the 32 ways to swap them are as extreme."""
    result = compare(system(100), {"base": system(50), "same": system(50)[::-1], "better": system(55)})
    assert result.systems["same"]["strict"].p_value == 1
    assert result.systems["better"]["strict"].p_value == pytest.approx(2 / 32, abs=0.01)


def test_a_mismatch_names_the_system():
    with pytest.raises(DiscoError, match=r"Scoring short: .*no prediction"):
        compare(system(3, 3), {"whole": system(3, 3), "short": system(2, 2)})
