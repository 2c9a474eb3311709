from disco_ner import write
from disco_ner.models.build import new_network
from disco_ner.settings.choosing import resolve
from disco_ner.storage.folder import load_model
from experiments.bench import commands, parts
from tests.samples import random_sentences


def test_the_papers_model_needs_two_and_a_half_million_operations_a_token():
    assert round(parts.flop_a_token(new_network(resolve("paper"), random_sentences(5))), -5) == 2_500_000


def test_the_stages_do_the_whole_work(model, recognizer, notes, tmp_path):
    seconds = parts.stages(load_model(model)[0], notes[:5], tmp_path)
    assert list(seconds) == ["reading", "text", "network", "entities", "writing"]
    write(recognizer.pipe(notes[:5]), tmp_path / "expected.jsonl")
    assert (tmp_path / "found.jsonl").read_bytes() == (tmp_path / "expected.jsonl").read_bytes()


def test_a_commands_memory_is_its_own():
    assert 5 < commands.cost_of("--version").megabytes < 150  # this process holds torch, and so far more
