import pytest

from disco_ner.evaluation.ceiling import covering
from disco_ner.evaluation.statistics import Census, describe
from disco_ner.settings.choosing import resolve
from disco_ner.text.layout import Layout
from experiments import open_corpora
from tests.samples import document


def words(*segments):
    return [(3 * start, 3 * end - 1) for start, end in segments]


def test_table_1():
    gold = document("Hip and knee pain. Fever.", [(0, 3), (13, 17)], [(8, 17)], [(19, 24)])
    statistics = describe([gold], resolve("paper"))
    assert statistics.all_sentences == Census(2, 3, {1: 2, 2: 1}, 1, 2)
    assert statistics.discontinuous_sentences == Census(1, 2, {1: 1, 2: 1}, 1, 2)


@pytest.mark.parametrize(
    ("reason", "entities"),
    [
        (None, [words((0, 6), (7, 8), (9, 10))]),
        ("inside_token", [[(0, 1)]]),
        ("across_sentences", [[(0, 2), (122, 126)]]),
        ("beyond_window", [words((0, 1), (30, 31))]),
        ("long_segment", [words((0, 7))]),
        ("many_segments", [words((0, 1), (2, 3), (4, 5), (6, 7))]),
        ("crowded", [words((0, 1), (10, 11)), *(words((at, at + 1)) for at in (2, 4, 6, 8))]),
    ],
)
def test_the_ceiling_gives_each_lost_entity_its_reason(reason, entities):
    gold = document("ab " * 40 + "\n\nNext.", *entities)
    lost = describe([gold], resolve("paper", {"window": 20, "max_candidates": 6})).ceiling.lost
    assert {name: count for name, count in lost.items() if count} == ({reason: 1} if reason else {})


@pytest.mark.parametrize(
    ("load", "folder", "sizes"),
    [(open_corpora.tac, "tac2017adr", 476), (open_corpora.chia, "chia", 2000)],
)
def test_tokens_and_sentences_lose_under_one_percent_of_a_real_corpus(load, folder, sizes, corpora):
    splits = load(corpora / folder)
    documents = [*splits.train, *splits.dev, *splits.test]
    ceiling = describe(documents, resolve("paper")).ceiling
    assert len({d.id for d in documents}) == sizes
    assert (
        sum(ceiling.lost[r] for r in ("inside_token", "across_sentences", "beyond_window"))
        < ceiling.entities / 100
    )


def test_the_limits_of_fast_follow_the_corpus_unless_the_user_sets_them():
    sizes = [1] * 190 + [8] * 8 + [12, 30]
    layouts = [Layout(document("ab " * 40, words((0, size))), 200) for size in sizes]
    layouts += [Layout(document("ab " * 40, words((0, 1), (2, 3), (4, 5), (6, 7))), 200)] * 3
    chosen = covering(layouts, resolve("fast")).model.limits
    assert (chosen.max_segment_length, chosen.max_segments) == (8, 4)
    assert covering(layouts, resolve("fast", {"max_segment_length": 3})).model.limits.max_segment_length == 3
    assert covering(layouts, resolve("paper")) == resolve("paper")


def test_a_stray_annotation_does_not_set_the_limits_of_a_small_corpus():
    layouts = [Layout(document("ab " * 40, words((0, size))), 200) for size in (1, 2, 3, 30)]
    assert covering(layouts, resolve("fast")).model.limits.max_segment_length == 6
