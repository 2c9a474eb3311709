import math

import pytest
import torch

from disco_ner.core.sentence import Sentence
from disco_ner.models.base import Batch
from disco_ner.models.two_stage.additions.language_model import LanguageModel
from disco_ner.models.two_stage.additions.screen import LearntScreen
from disco_ner.structures.packing import Packing


def test_gold_words_pass_a_screen_that_stops_all_others():
    screen, words = LearntScreen(2, 0.5), torch.zeros(6, 2)
    assert not screen(words, Batch([], Packing.of([6]), {}, {}), None, None)[0].any()
    gold = {"segments": torch.tensor([[1, 1, 0], [2, 0, 1], [5, 0, 0]])}
    passing, _ = screen(words, Batch([], Packing.of([6]), {}, gold), None, None)
    assert passing.tolist() == [False, True, True, False, False, True]


def test_each_direction_guesses_its_next_word_within_the_sentence():
    model = LanguageModel(1, ["a", "b", "c"], weight=1)
    for guesser, chances in zip(model.guessers, ([1, 2, 3, 4], [4, 3, 2, 1]), strict=True):
        guesser[2].weight.data.zero_()
        guesser[2].bias.data = torch.tensor(chances).log()
    batch = Batch([Sentence(("A", "b")), Sentence(("c", "rare"))], Packing.of([2, 2]), {}, {})
    rightwards, leftwards = 0.3 * 0.1, 0.3 * 0.1  # "b" and "rare"; "a" and "c"
    loss = model(torch.zeros(4, 2), batch)
    assert loss.item() == pytest.approx(-math.log(rightwards * leftwards))
