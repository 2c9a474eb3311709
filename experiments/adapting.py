"""How much fine-tuning gives for so many annotated documents: `make adapting CORPUS=cadec`."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from disco_ner import Recognizer, evaluate, train
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.corpus.labels import LabelChoice
from experiments import corpora
from experiments.records import RESULTS, figure, record, recorded
from experiments.trial import counts_of

SIZES = (20, 50, 200)
_CORPORA = {"cadec": ("CADEC, ADR", "ADR"), "chia": ("Chia, Condition", "Condition")}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    corpus: str,
    data: Path | None = None,
    cadec_split: Path = Path("data/cadec-split"),
    seed: Annotated[list[int] | None, Option(help="Repeatable; 1, 2 and 3 unless set.")] = None,
    device: options.Device = "auto",
    results: Path = RESULTS,
) -> None:
    """Each run sees only its sample of the training set, and no dev set. One that is recorded is skipped."""
    splits, label = corpora.load(corpus, data, cadec_split, None), _CORPORA[corpus][1]
    choice = LabelChoice.parse(label)
    documents, test = (list(choice.apply(part)) for part in (splits.train, splits.test))

    def scored(model: Recognizer) -> dict[str, Any]:
        found = (replace(d, entities=[replace(e, label=label) for e in d.entities]) for d in model.pipe(test))
        counts = counts_of(evaluate(test, found))
        return {"test": {row: counts[row] for row in ("strict", "discontinuous")}}

    record(f"adapting-{corpus}", "starter", 1, scored(Recognizer.from_pretrained(device=device)), results)
    for number in seed or [1, 2, 3]:
        for size in SIZES:
            sample = random.Random(number).sample(documents, size)
            for name, init in (("tuned", "starter"), ("scratch", None)):
                if str(number) not in recorded(f"adapting-{corpus}", f"{name}-{size}", results):
                    began = time.perf_counter()
                    model = train(
                        sample,
                        init=init,
                        from_scratch=not init,
                        seed=number,
                        device=device,
                        attributes="none",
                    )
                    result = {"seconds": round(time.perf_counter() - began), **scored(model)}
                    record(f"adapting-{corpus}", f"{name}-{size}", number, result, results)


def rows() -> Iterator[Sequence[object]]:
    def cell(corpus: str, system: str) -> str:
        runs = recorded(f"adapting-{corpus}", system)
        return " / ".join(figure(runs, row) for row in ("strict", "discontinuous"))

    yield "Corpus", "Documents", "The starter as it is", "From nothing", "Fine-tuned"
    for corpus, (title, _) in _CORPORA.items():
        for size in SIZES:
            yield (
                title,
                size,
                *(cell(corpus, name) for name in ("starter", f"scratch-{size}", f"tuned-{size}")),
            )


if __name__ == "__main__":
    run(app)
