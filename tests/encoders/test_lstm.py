import random

import pytest
import torch
from torch.testing import assert_close

from disco_ner.encoders.lstm import RunLSTM, SentenceLSTM
from disco_ner.encoders.spans import Spans
from disco_ner.encoders.word_cache import WordCache
from disco_ner.structures.packing import Packing


def torch_reference(run):
    """The same weights in `nn.LSTM`, whose gates are in another order."""
    hidden = run.recurrent.shape[1]
    lstm = torch.nn.LSTM(run.input.shape[1], hidden, bidirectional=True).requires_grad_(False)
    for direction, suffix in enumerate(("l0", "l0_reverse")):
        for name, ours in (("weight_ih", run.input), ("weight_hh", run.recurrent), ("bias_ih", run.bias)):
            write, forget, read, content = ours[direction].detach().T.chunk(4)
            getattr(lstm, f"{name}_{suffix}").copy_(torch.cat([write, forget, content / 2, read]).squeeze(1))
        getattr(lstm, f"bias_hh_{suffix}").zero_()
    return lambda items: lstm(items)[1][0].flatten()


def test_shared_runs_equal_a_bilstm_over_each_span_and_series():
    torch.manual_seed(0)
    run, items = RunLSTM(5, 4), torch.randn(7, 5)
    torch.nn.init.normal_(run.bias)
    reference, spans = torch_reference(run), run.spans(items, 3)
    for start in range(7):
        for width in range(min(3, 7 - start)):
            assert_close(spans[start, width], reference(items[start : start + width + 1]))
    rows = torch.tensor([[0, 2, 6], [1, 3, 4]])
    assert_close(next(run.series(items, [rows])), torch.stack([reference(items[row]) for row in rows]))


@pytest.mark.parametrize("passing", [[0, 1, 1, 0, 1, 1, 1], [0] * 7, [1] * 7])
def test_a_screen_changes_no_score_of_a_span_that_passes(passing):
    lstm, scorer, words = RunLSTM(4, 3), torch.nn.Linear(6, 2), torch.randn(7, 4)
    every = Spans.of(lstm, words, 3, None).scores(scorer)
    screened = Spans.of(lstm, words, 3, torch.tensor(passing).bool()).scores(scorer)
    whole = torch.tensor([[sum(passing[i : i + w]) == w for w in (1, 2, 3)] for i in range(7)])
    torch.testing.assert_close(screened[whole], every[whole])
    assert (screened[~whole] < -1e8).all()


def test_prediction_on_the_cpu_gives_what_training_does():
    torch.manual_seed(0)
    lstm, words, packing = SentenceLSTM(5, 4), torch.randn(6, 5), Packing.of([3, 1, 7, 3])
    tokens = torch.randint(6, (14,))
    with torch.no_grad():
        assert_close(lstm.predict(lstm.project(words), tokens, packing), lstm(words[tokens], packing))


def test_the_spans_of_screened_words_are_those_of_all_words():
    torch.manual_seed(0)
    run, words, passing = (
        RunLSTM(5, 4),
        torch.randn(12, 5),
        torch.tensor([0, 1, 1, 1, 1, 0, 1, 0, 0, 1, 1, 1]).bool(),
    )
    some, every = Spans.of(run, words, 3, passing), Spans.of(run, words, 3, None)
    assert_close(some.states[some.rows[some.whole]], every.states[every.rows[some.whole]])


def test_the_cache_of_words_stays_right_and_bounded(monkeypatch):
    monkeypatch.setattr("disco_ner.encoders.word_cache._BYTES", 8 * 20)
    cache, rng = WordCache(), random.Random(1)
    for version in range(200):
        words = [str(number) for number in rng.sample(range(60), rng.randint(1, 8))]

        def work_out(new, shift=version // 100):
            return torch.tensor([[[float(word) + shift] for word in new]] * 2)

        assert_close(cache.rows(words, version // 100, work_out), work_out(words))
    assert cache._rows.shape[1] == 20
