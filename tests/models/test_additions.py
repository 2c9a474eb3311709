import math

import pytest
import torch

from disco_ner import Recognizer, train
from disco_ner.core.sentence import Sentence
from disco_ner.models.base import Batch
from disco_ner.models.two_stage.additions.language_model import LanguageModel
from disco_ner.models.two_stage.additions.screen import LearntScreen
from disco_ner.structures.packing import Packing
from disco_ner.text.layout import Layout
from tests.samples import TINY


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


def test_a_second_encoder_predicts_with_its_own_weights(notes):
    settings = TINY | {"shared_encoder": False, "epochs": 6}
    network = train(notes[:60], notes[60:70], settings=settings)._network.eval()
    sentences = [sentence for note in notes[70:80] for sentence in Layout(note, 200).sentences()]
    slowly = network.decode(network.collate(sentences, gold=False))  # with gradients, so with no cache
    assert any(slowly)
    assert network.propose(sentences) == list(map(sorted, slowly))


def test_prediction_in_and_out_of_inference_mode(model):
    with torch.inference_mode():
        recognizer = Recognizer.from_pretrained(model)
        inside = recognizer.predict("He has hip pain.")
    assert [entity.key for entity in recognizer.predict("He has hip pain.\nNew words.")][:1] == [
        inside[0].key
    ]
