import random
from dataclasses import replace

import pytest
import torch

from disco_ner import DiscoError, Document, Recognizer, evaluate, train
from disco_ner.core.sentence import Sentence
from disco_ner.evaluation.counts import Counts
from disco_ner.models.build import new_network
from disco_ner.settings.choosing import resolve
from disco_ner.text.layout import Layout
from disco_ner.training.adam import Adam
from disco_ner.training.checkpoint import Checkpoint
from disco_ner.training.progress import DevCounts, Epoch, Progress
from disco_ner.training.tuning import Tuner
from tests.samples import TINY, document, keys, random_sentences, tiny


def quick(notes, preset="paper", settings=None, device="cpu", **options):
    return train(
        notes[:20],
        notes[20:25],
        preset=preset,
        settings=tiny(preset, **(settings or {})),
        device=device,
        **options,
    )


def same_weights(*recognizers):
    first, second = (recognizer._network.state_dict() for recognizer in recognizers)
    return all(torch.equal(first[name], second[name]) for name in first)


def test_a_seed_repeats_a_run(notes):
    assert same_weights(quick(notes), quick(notes))
    assert not same_weights(quick(notes), quick(notes, seed=2))


@pytest.mark.parametrize("preset", ["paper", "fast", "neural-crf"])
def test_a_resumed_run_ends_at_the_weights_of_an_unbroken_one(preset, notes, tmp_path, monkeypatch):
    settings = {"epochs": 3, "warmup": 0.5 * (preset == "paper")}
    options = {"preset": preset, "settings": settings, "checkpoint": tmp_path / "checkpoint"}
    save = Checkpoint.save

    def save_and_die(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_die)
        quick(notes, **options)
    with pytest.raises(DiscoError, match="--resume"):
        quick(notes, **options)
    with pytest.raises(DiscoError, match="another seed"):
        quick(notes, **options, seed=2, resume=True)
    with pytest.raises(DiscoError, match="another corpus"):
        quick(notes[1:], **options, resume=True)
    assert same_weights(quick(notes, **options, resume=True), quick(notes, preset, settings))


def test_the_kept_model_has_the_reported_dev_score(notes):
    recognizer = quick(notes, settings={"epochs": 12})
    score = evaluate(notes[20:25], recognizer.pipe(notes[20:25])).strict
    assert score.tp > 0
    assert recognizer.history["dev_scores"]["strict"] == score.to_dict()


def test_early_stopping_waits_for_the_merger():
    def epoch(right, merged):
        return Epoch(
            1.0, 1.0, DevCounts(Counts(right, 100 - right, 100 - right), Counts(merged, 0, 10 - merged))
        )

    progress = Progress(25, patience=2, awaits_merges=True, epochs=[epoch(70, 0), *[epoch(60, 0)] * 5])
    assert not progress.finished
    progress.epochs += [epoch(30, 1), epoch(60, 1)]
    assert (progress.best, progress.finished) == (1, False)
    progress.epochs += [epoch(68, 3), epoch(60, 1)]
    assert (progress.best, progress.finished) == (9, False)
    progress.epochs.append(epoch(60, 1))
    assert progress.finished


def test_training_first_says_what_the_user_should_know(notes, logged):
    long = document("a b c d e f g h", [(0, 15)], id="long", label="Disorder")
    train([*notes[:9], long], [replace(notes[0], id="copy")], preset="paper", settings=TINY)
    for said in (
        "cannot express 1 of",
        "too long",
        "same text as a training document",
        "copy",
        "random word vectors",
    ):
        assert said in logged.text
    assert not any(word in logged.text for word in notes[0].text.split() if len(word) > 5)


def test_a_note_that_was_never_annotated_is_not_a_negative_example(notes):
    corpus = [*notes[:9], Document("bare", "He has fever.")]
    with pytest.raises(DiscoError, match="bare"):
        train(corpus, settings=TINY)
    history = train(corpus, settings=TINY, unannotated="skip").history
    assert (history["documents"], history["dev_documents"]) == (8, 1)


def test_the_papers_setting_keeps_only_sentences_with_a_discontinuous_mention(logged):
    gold = document("Fever. Hip and knee pain. Cough.", [(0, 5)], [(7, 10), (20, 24)], [(15, 24)])
    history = train([gold], [gold], settings=TINY | {"discontinuous_sentences_only": True}).history
    assert "on 1 sentences" in logged.text
    assert history["dev_scores"]["strict"]["tp"] + history["dev_scores"]["strict"]["fn"] == 2


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_a_run_on_cuda_is_repeatable_and_resumes_on_the_cpu(notes, tmp_path):
    first = quick(notes, device="cuda", checkpoint=tmp_path / "checkpoint")
    assert same_weights(first, quick(notes, device="cuda"))
    resumed = quick(notes, settings={"epochs": 3}, checkpoint=tmp_path / "checkpoint", resume=True)
    assert resumed.history["epochs"][:2] == first.history["epochs"]


def test_other_vectors_under_the_same_name_do_not_resume(notes, tmp_path):
    options = {
        "settings": {"vectors": tmp_path / "v.txt"},
        "checkpoint": tmp_path / "checkpoint",
        "resume": True,
    }
    (tmp_path / "v.txt").write_text("pain 1 0\nhip 0 1\n")
    quick(notes, **options)
    (tmp_path / "v.txt").write_text("pain 1 1\nhip 0 1\n")
    with pytest.raises(DiscoError, match="vector file"):
        quick(notes, **options)


def test_dev_chooses_a_span_bound_that_changes_no_prediction(notes, tmp_path):
    trained = train(notes[:50], notes[50:], preset="paper", settings=TINY | {"epochs": 8}, device="cpu")
    trained.save_pretrained(tmp_path)
    exact, harsh = (Recognizer.from_pretrained(tmp_path, settings={"span_bound": b}) for b in (None, -50))
    assert trained._network.settings.decoding.span_bound is not None
    assert keys(trained.pipe(notes[50:])) == keys(exact.pipe(notes[50:])) != keys(harsh.pipe(notes[50:]))
    assert quick(notes)._network.settings.decoding.span_bound is None  # its dev set is too small to tell


def test_unused_weights_become_zero_and_not_denormal():
    sentences = random_sentences(4)
    network = new_network(
        resolve("paper", TINY | {"batch_size": 1, "l2": 0}), [*sentences, Sentence(("zebra",) * 2)]
    )
    unused = network.encoder.words.learnt.weight.detach()[network.tables["words"].index("zebra") + 1]
    unused.fill_(1e-39)
    Adam(network, sentences * 8, network.settings.optimizer, 1).epoch("", random.Random(1))
    assert not unused.any()


def test_tuning_leaves_the_model_that_it_was_given_as_it_was(recognizer, notes):
    network = recognizer._network.tuned(resolve("fast", TINY))
    tuned, counts = Tuner(network, [Layout(note, 200) for note in notes[:30]]).finish(fixed=())
    assert (network.settings, network.calibration) == (resolve("fast", TINY), None)
    assert (tuned.settings.decoding.threshold > 0, counts.strict.f1 > 0.9) == (True, True)
