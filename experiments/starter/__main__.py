"""Train the starter model, score it, and put it in the package: `make starter`."""

import random
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

import torch
import typer
from typer import Option

from disco_ner import Document, Recognizer, evaluate, train
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.display.reports import markdown
from disco_ner.storage.folder import load_model, save_model
from disco_ner.storage.location import STARTER
from experiments import open_corpora
from experiments.markup import marked_up
from experiments.records import RESULTS, record
from experiments.starter import convention, tables, variations
from experiments.trial import counts_of

_FROM_PATTERNS = 4500
_SETTINGS = {"epochs": 6, "dropout": 0.4, "state_dropout": 0.3, "l2": 3e-5}
_SOURCES = """## Sources

It was trained on the training splits of these corpora, with their labels changed to one convention, and on
invented, model-labelled sentences.

- Chia: Kury et al. 2020, doi 10.6084/m9.figshare.11855817, CC BY 4.0.
- TAC 2017 Adverse Reactions: Demner-Fushman et al. 2018, U.S. National Library of Medicine and FDA, CC0.
- MACCROBAT: Caufield et al. 2019, doi 10.6084/m9.figshare.9764942, CC BY 4.0.

## Held-out scores

Matching is strict. TAC marks only a drug's reactions, so its precision means little.
"""

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    tac: Annotated[Path, Option()],
    chia: Annotated[Path, Option()],
    maccrobat: Annotated[Path, Option()],
    device: options.Device = "auto",
    runs: Path = Path("runs"),
    results: Path = RESULTS,
    dev_only: Annotated[bool, Option(help="Score on dev, and leave the package as it is.")] = False,
) -> None:
    labels, trials, reports = (
        open_corpora.tac(tac),
        open_corpora.chia(chia),
        open_corpora.maccrobat(maccrobat),
    )
    rng, lines = random.Random(1), variations.written("train-*")
    criteria = convention.only("Condition", convention.sentences(trials.train))
    cases = list(convention.from_case_reports(reports.train))
    known = convention.reliable_terms([*criteria, *cases, *_documents(lines)])
    reactions = list(convention.from_drug_labels(labels.train, known))
    terms = sorted(t for t in known | convention.reliable_terms(reactions) if re.fullmatch(r"[a-z' ]+", t))
    swapped = [variations.with_other_disorders(line, terms, rng) for line in lines * 2]
    invented = _documents([*lines, *swapped, *variations.from_patterns(_FROM_PATTERNS, terms, rng)])
    training = [variations.in_any_case(d, rng) for d in (*criteria, *reactions, *cases, *invented)]
    dev = [
        *convention.only("Condition", trials.dev),
        *convention.from_drug_labels(labels.dev, known),
        *_documents(variations.written("dev") * 2),
    ]
    folder = runs / "starter"
    trained = train(
        training, dev, settings=_SETTINGS, device=device, checkpoint=folder / "checkpoint", resume=True
    )
    trained.save_pretrained(folder / "model")
    network, history = load_model(folder / "model")
    save_model(network, history, folder / "model", torch.float16)  # what is scored is what is shipped

    part = "dev" if dev_only else "test"
    clinical = _documents(variations.written(part))
    scores = _scores(
        Recognizer.from_pretrained(folder / "model", device=device),
        {
            "chia": convention.only("Condition", getattr(trials, part)),
            "tac": convention.only("AdverseReaction", getattr(labels, part)),
            "invented": clinical,
            "upper": [variations.recased(d, str.upper) for d in clinical],
            "lower": [variations.recased(d, str.lower) for d in clinical],
        },
    )
    print(table := markdown(tables.rows(scores)))
    if not dev_only:
        for name, counts in scores.items():
            record("starter", "scores", name, counts, results)
        save_model(network, {**history, "notes": [_SOURCES, table]}, STARTER, torch.float16)


def _documents(lines: Iterable[str]) -> list[Document]:
    return [marked_up(f"invented-{number}", line) for number, line in enumerate(lines, 1)]


def _scores(model: Recognizer, sets: Mapping[str, list[Document]]) -> dict[str, dict[str, list[int]]]:
    return {name: counts_of(evaluate(gold, model.pipe(gold))) for name, gold in sets.items()}


if __name__ == "__main__":
    run(app)
