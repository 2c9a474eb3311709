"""The linkers' accuracy on CADEC, and their speed on a large invented terminology."""

import random
import resource
import time
from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

import disco_ner
from disco_ner import Document, Entity, Linker
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.evaluation.counts import Share
from disco_ner.linking.names import clean
from experiments import open_corpora
from experiments.records import RESULTS, record

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Results = Annotated[Path, Option(help="Where the figures are recorded.")]


@app.command()
def accuracy(
    data: Path = Path("data/CADEC.v2.zip"),
    cadec_split: Path = Path("data/cadec-split"),
    device: options.Device = "auto",
    results: Results = RESULTS,
) -> None:
    """Link the gold mentions that have one SNOMED CT code. The only names are the training set's mentions."""
    splits = open_corpora.cadec(data, cadec_split, labels=None)
    train = [_with_bare_codes(document) for document in splits.train]
    seen = {clean(entity.text) for document in train for entity in document.entities}
    for name, make in (
        ("untrained", lambda: Linker.from_terminology(train)),
        ("biosyn", lambda: disco_ner.train_linker(train, splits.dev, device=device)),
    ):
        began, linker = time.perf_counter(), make().with_options(threshold=0.3)
        result: dict[str, object] = {"seconds": round(time.perf_counter() - began)}
        for part, documents in (("dev", splits.dev), ("test", splits.test)):
            shares = _shares(linker, [_with_bare_codes(document) for document in documents], seen)
            print(
                name,
                part,
                *(f"{key} {100 * s.value:.1f}% of {s.total}" for key, s in shares.items()),
                sep="  ",
            )
            result[part] = {key: astuple(share) for key, share in shares.items()}
        record("cadec", "linkers", name, result, results)


def _with_bare_codes(document: Document) -> Document:
    single = [entity for entity in document.entities if len(entity.concepts) == 1]
    return replace(document, entities=[replace(e, concepts=[{"id": e.concepts[0]["id"]}]) for e in single])


def _shares(linker: Linker, documents: Sequence[Document], seen: set[str]) -> dict[str, Share]:
    shares = dict.fromkeys(("all", "unseen", "ADR", "unseen ADR"), Share())
    bare = [replace(d, entities=[replace(e, concepts=()) for e in d.entities]) for d in documents]
    for gold, linked in zip(documents, linker.pipe(bare), strict=True):
        for truth, guess in zip(gold.entities, linked.entities, strict=True):
            share = Share(int([c["id"] for c in guess.concepts] == [truth.concepts[0]["id"]]), 1)
            new, reaction = clean(truth.text) not in seen, truth.label == "ADR"
            for name, belongs in zip(shares, (True, new, reaction, new and reaction), strict=True):
                shares[name] += share if belongs else Share()
    return shares


@app.command()
def speed(names: int = 1_000_000, mentions: int = 5000, results: Results = RESULTS) -> None:
    """Index a terminology, save and load it, and link mentions that are all different and all misspelt."""
    rng = random.Random(1)
    syllables = [a + b + c for a in "bcdfghlmnprstv" for b in "aeiou" for c in ("", "l", "n", "r", "s", "t")]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(max(100, names // 10))]
    weights = list(
        accumulate(1 / rank for rank in range(10, len(words) + 10))
    )  # Zipf's law, as in real names
    documents = []
    with TemporaryDirectory() as folder:
        with Path(folder, "names.tsv").open("w", encoding="utf-8") as file:
            for number in range(names):
                name = " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(2, 6)))
                file.write(f"C{number // 3}\t{name}\n")
                if number < mentions:
                    typed = name[:3] + name[4:]
                    documents.append(
                        Document(f"C{number // 3}", typed, [Entity("Disorder", [(0, len(typed))])])
                    )
        began = time.perf_counter()
        Linker.from_terminology(Path(folder, "names.tsv")).save_pretrained(Path(folder, "index"))
        indexed, linker, loaded = (
            time.perf_counter(),
            Linker.from_pretrained(Path(folder, "index")),
            time.perf_counter(),
        )
    right = sum(c["id"] == d.id for d in linker.pipe(documents) for c in d.entities[0].concepts)
    result = {
        "seconds_to_index": round(indexed - began, 1),
        "seconds_to_load": round(loaded - indexed, 1),
        "mentions_a_second": round(len(documents) / (time.perf_counter() - loaded)),
        "accuracy": round(right / len(documents), 3),
        "peak_gigabytes": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, 2),
    }
    print(result)
    record("speed", "linker", names, result, results)


if __name__ == "__main__":
    run(app)
