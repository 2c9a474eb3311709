import gzip
import json

from disco_ner import Ensemble, Recognizer, evaluate, write
from experiments import ensembles, run
from experiments.records import RESULTS, recorded
from experiments.trial import counts_of


def test_recorded_runs_that_went_on_from_a_model_score_as_their_ensemble_does(model, notes, tmp_path):
    for name, part in (("train", notes[:10]), ("dev", notes[10:40]), ("test", notes[40:80])):
        write(part, tmp_path / "parts" / f"{name}.jsonl")
    corpus, results = str(tmp_path / "parts"), tmp_path / "out"
    run.main(corpus, init=model, set_=["epochs=1"], seed=[1, 2], runs=tmp_path, results=results, keep=True)
    ensembles.main(corpus, results=results)

    name = "fast-from-model+epochs=1"
    members = [Recognizer.from_pretrained(tmp_path / "parts" / name / f"seed-{n}/model") for n in (1, 2)]
    assert all(one.history["fine_tuned"] for one in members)
    live = counts_of(evaluate(notes[40:80], Ensemble(*members).pipe(notes[40:80])))
    assert live["strict"][0] > 100
    assert recorded("parts", "ensembles", results)[f"2 × `{name}`"]["test"] == live


def test_the_committed_predictions_have_what_an_ensemble_needs():
    runs = [json.loads(gzip.decompress(file.read_bytes())) for file in RESULTS.glob("*/predictions/*.gz")]
    assert {tuple(one) for one in runs} == {("labels", "thresholds", "dev", "test")}
