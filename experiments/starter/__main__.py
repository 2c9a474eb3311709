"""Train the starter model, score it, and put it in the package: `make starter`."""

import random
from pathlib import Path
from typing import Annotated

import torch
import typer
from typer import Option

from disco_ner import Recognizer, read, train
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.corpus.attributes import to_learn
from disco_ner.display.reports import markdown
from disco_ner.settings import flat
from disco_ner.storage.folder import load_model, save_model
from disco_ner.storage.location import STARTER
from disco_ner.training.train_judge import train_judge
from experiments.notes import corpus
from experiments.records import RESULTS, record
from experiments.starter import scoring, tables, vectors
from experiments.starter.heads import shortened
from experiments.starter.variations import recased, stressed

_LONGEST_SEGMENT = 10
_SETTINGS = {
    "epochs": 14,
    "patience": 14,
    "learning_rate": 0.006,
    "warmup": 0.03,
    "averaging": 1,
    "dropout": 0.4,
    "state_dropout": 0.3,
    "l2": 3e-5,
    "threshold": 0.375,  # stays the same from one release to the next
    "precedents": False,  # a hospital's notes need not share the habits of these
    "rescue": 0.6,
    "screen": 0.05,  # lower values of these two are slower, and find no more on dev
    "segment_threshold": 0.05,
    "max_segment_length": _LONGEST_SEGMENT,
}
_DRILL = "invented/drill-"  # short passages of hard constructions, which are read twice
_CASES, _SHARES = (str, str.upper, str.lower), (86, 8, 6)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    downloads: Path,
    device: options.Device = "auto",
    runs: Path = Path("runs"),
    results: Path = RESULTS,
    dev_only: Annotated[bool, Option(help="Score on dev, and leave the package as it is.")] = False,
    by_people: Annotated[Path | None, Option(help="NegEx's own labels of its phrases, as JSONL.")] = None,
    peers: Annotated[Path | None, Option(help="A Python that has medspaCy, to score beside ours.")] = None,
) -> None:
    notes, dev = (corpus.documents(downloads, part) for part in ("train", "dev"))
    folder, rng = runs / "starter", random.Random(1)
    file, checkpoint = folder / "open-medical-text.bin", folder / "checkpoint"
    if not (checkpoint.exists() and file.exists()):
        vectors.learn(downloads, notes, file)
    training = [
        recased(stressed(shortened(note, _LONGEST_SEGMENT), rng), rng.choices(_CASES, _SHARES)[0])
        for note in (*notes, *(note for note in notes if note.id.startswith(_DRILL)))
    ]
    settings = _SETTINGS | {"vectors": file}
    trained = train(
        training, dev, settings=settings, device=device, checkpoint=checkpoint, resume=True, attributes="none"
    )
    trained.save_pretrained(folder / "model")
    network, history = load_model(folder / "model")
    network.settings = flat.changed(network.settings, precedents=True)  # for the models that go on from it
    judged = [*training, *corpus.invented("attributes") * 2]
    judge = train_judge(to_learn(judged, None, ()), judged, dev)
    save_model(network, history, folder / "model", torch.float16, judge)  # what is scored is what is shipped

    model = Recognizer.from_pretrained(folder / "model", device=device)
    sets = scoring.held_out(downloads, "dev" if dev_only else "test")
    asked = {"all": sets["all"]} | ({"by-people": list(read(by_people))} if by_people else {})
    results_of = {
        "scores": scoring.scores(model, sets),
        "attributes": scoring.attribute_scores(model, asked, peers),
    }
    shown = {
        "scores": markdown(tables.rows(results_of["scores"])),
        "attributes": markdown(tables.attribute_rows(results_of["attributes"])),
    }
    print(*shown.values(), sep="\n")
    if not dev_only:
        for kind, own in results_of.items():
            for name, counts in own.items():
                record("starter", kind, name, counts, results)
        card = Path(__file__).with_name("card.md").read_text(encoding="utf-8").format(**shown)
        save_model(network, {**history, "notes": [card]}, STARTER, torch.float16, judge)


if __name__ == "__main__":
    run(app)
