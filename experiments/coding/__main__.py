"""Train the name encoder and its ranker, and put them in the package: `make name-encoder`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

import numpy as np
import typer
from safetensors.numpy import save
from typer import Option

from disco_ner import Document, Linker, Pipeline, Recognizer, read
from disco_ner.cli.running import run
from disco_ner.linking import ready
from disco_ner.linking.encoder import encoder
from disco_ner.linking.index import Index
from disco_ner.linking.loading import load_terminology
from disco_ner.linking.names import clean
from disco_ner.linking.shipped import ENCODER, ORDINARY, table
from disco_ner.linking.terminology import Terminology
from experiments.coding import encoding, ranker, scoring, synonyms
from experiments.notes import corpus
from experiments.records import RESULTS, record
from experiments.starter.vectors import MEDQUAD

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def train(downloads: Path) -> None:
    """The ranker learns from an encoder that has not seen its questions. A second one sees everything."""
    hpo, mondo, wordings = synonyms.hpo(), synonyms.mondo(), table("wordings")
    prose = [*MEDQUAD.read(downloads).values(), *(n for c in hpo.concepts.values() for n in c.names)]
    prose.append(ready.located("icd10cm").read_text(encoding="utf-8"))
    notes = (note.text for note in corpus.documents(downloads, "train"))
    ORDINARY.write_text("\n".join(synonyms.ordinary_words(prose, notes)) + "\n", encoding="utf-8")

    icd = synonyms.icd_with({w: code for w, code in wordings.items() if not ranker.is_held_out(w)})
    asked = [(wording, code) for wording, code in wordings.items() if ranker.is_held_out(wording)]
    (some_hpo, of_hpo), (some_mondo, of_mondo) = ranker.parted(hpo), ranker.parted(mondo)
    _ship(_encoder(icd, some_hpo, some_mondo))
    weights = ranker.train(
        [
            *[ranker.examples(icd, asked)] * 3,
            *ranker.general_examples(some_hpo, of_hpo, 8000),
            *ranker.general_examples(some_mondo, of_mondo, 2000),
            *ranker.general_examples(
                ranker.by_category(icd), [(w, c[:3]) for w, c in asked if c != "-"], 3000
            ),
        ]
    )
    arrays = {**_encoder(synonyms.icd_with(wordings), hpo, mondo), **weights}
    _ship(arrays | {"exact": np.ones(2)})
    _ship(arrays | {"exact": np.array(_exactness(downloads))})


def _encoder(icd: Terminology, hpo: Terminology, mondo: Terminology) -> dict[str, Any]:
    codes, categories = encoding.of_icd(icd)
    phenotypes = encoding.of_ontology(hpo, synonyms.hpo_definitions())
    tasks = [
        (codes, 3),
        (phenotypes, 1),
        (categories, 12),
        (encoding.of_ontology(mondo, {}), 1),
        (phenotypes, 1),
    ]
    return encoding.train(tasks)


def _exactness(downloads: Path) -> tuple[float, float]:
    """How often a listed name is right on dev: of HPO, which stands for any terminology, and of ICD-10-CM."""
    linked = Linker.from_terminology("hpo").pipe(_gsc(downloads, "dev"))
    phenotypes = [e for d in linked for e in d.entities if e.concepts and e.concepts[0]["probability"] == 1]
    judged = scoring.outcomes(
        Linker.from_terminology("icd10cm").pipe(corpus.real(downloads, "dev")), scoring.answers("dev")
    )
    return (
        mean(entity.concept_ids == [entity.extra["gold"]] for entity in phenotypes),
        mean(scoring.is_right(e, codes) for e, codes in judged if e.concepts and e.concepts[0]["score"] == 1),
    )


def _ship(arrays: Mapping[str, Any]) -> None:
    ENCODER.write_bytes(save(dict(arrays)))
    encoder.cache_clear()


def _gsc(downloads: Path, part: str) -> list[Document]:
    return scoring.gsc(next((downloads / "gsc").rglob(f"GSCplus_{part}_gold.tsv")))


@app.command()
def score(
    downloads: Path,
    part: str = "dev",
    codiesp: Annotated[
        Path | None, Option(help="CodiEsp's dev cases as JSONL, each with its `codes`.")
    ] = None,
    results: Path = RESULTS,
) -> None:
    """Score the shipped linker, beside character trigrams over the same names. Test scores are recorded."""
    notes, key, linker = (
        corpus.real(downloads, part),
        scoring.answers(part),
        Linker.from_terminology("icd10cm"),
    )
    listed, pipeline = set(map(clean, table("wordings"))), Pipeline(Recognizer.from_pretrained(), linker)
    judged = scoring.outcomes(linker.pipe(notes), key)
    new = [replace(n, entities=[e for e in n.entities if clean(e.text) not in listed]) for n in notes]
    icd, obo = synonyms.icd_with(table("wordings")), ready.located("hpo")
    icd.wordings = {clean(wording): code for wording, code in table("wordings").items()}
    uncut = {
        "encoder": linker.with_options(threshold=0),
        "trigrams": Linker(Index.of(icd, {}), {}, threshold=0),
    }
    whole_hpo = {
        "encoder": Linker.from_terminology(obo, threshold=0),
        "trigrams": Linker(Index.of(*load_terminology([obo])), {}, threshold=0),
        "default": Linker.from_terminology("hpo"),
    }
    scores: dict[str, Any] = {
        "mentions": {
            "all": scoring.tally(judged),
            "new": scoring.tally(scoring.outcomes(linker.pipe(new), key)),
        },
        "new_recall_at_90": {
            name: round(scoring.recall_at(scoring.outcomes(own.pipe(new), key), 0.9), 4)
            for name, own in uncut.items()
        },
        "problems": {"notes": scoring.problem_counts(pipeline, notes, key)}
        | ({"codiesp": scoring.codiesp_counts(pipeline, list(read(codiesp)))} if codiesp else {}),
        "gsc": {name: scoring.gsc_counts(own, _gsc(downloads, part)) for name, own in whole_hpo.items()},
    }
    for name, result in scores.items():
        print(name, result)
        if part == "test":
            record("coding", "scores", name, result, results)


if __name__ == "__main__":
    run(app)
