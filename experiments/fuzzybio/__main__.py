"""Running the study. What a fold has finished is kept under --runs, and is not done again."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from disco_ner import DiscoError, Document, Linker, Recognizer, read, train, train_linker, write
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.corpus.folding import with_concepts_folded
from disco_ner.corpus.subsets import hold_out
from disco_ner.display.reports import markdown
from disco_ner.evaluation.concepts import concept_scores
from disco_ner.evaluation.lenient import KINDS, kinds_of, lenient_scores
from disco_ner.io.finding import sources_in
from disco_ner.linking.loading import load_terminology
from disco_ner.models.devices import pick_device
from disco_ner.settings.choosing import overrides_from, resolve, usable
from disco_ner.training.train_linker import ENCODER
from experiments.fuzzybio import tables, units
from experiments.fuzzybio.tagger import Unit, read_back, tagged
from experiments.fuzzybio.threshold import THRESHOLDS, best_for_tokens
from experiments.records import RESULTS, record

log = logging.getLogger("disco_ner.experiments")
_TAGGER_ENCODER = "distilbert/distilbert-base-cased"
_TAGGERS, _SEED = ("biohd", "fuzzybio"), 1

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@dataclass(frozen=True)
class Study:
    documents: Sequence[Document]
    home: Path
    tagger_encoder: str
    settings: dict[str, Any]
    linking: dict[str, Any]
    device: str

    @cached_property
    def encoded(self) -> list[Unit]:
        return Unit.all_of(self.documents, self.tagger_encoder, self.home, pick_device(self.device))

    def extract(self, row: str, training: list[int], test: list[int]) -> list[Document]:
        def by_tagger(file: Path) -> None:
            write(tagged([self.encoded[at] for at in training], [self.encoded[at] for at in test], row), file)

        def by_two_stages(file: Path) -> None:
            folder = self._two_stage_model(training)

            def found(documents: list[Document], **settings: float) -> list[Document]:
                model = Recognizer.from_pretrained(folder, device=self.device, settings=settings)
                return list(model.pipe(documents))

            chosen = {}
            if row == "two-stage-lenient":
                dev = hold_out(self.some(training), resolve(None, self.settings).text.dev_share, _SEED)[1]
                chosen["threshold"] = best_for_tokens(dev, found(dev, threshold=min(THRESHOLDS)))
            write(found(self.some(test), **chosen), file)

        make, choices = (
            (by_tagger, self.tagger_encoder)
            if row in _TAGGERS
            else (by_two_stages, resolve(None, self.settings))
        )
        return list(read(self._kept(f"{row}.jsonl", training, choices, make)))

    def _two_stage_model(self, training: list[int]) -> Path:
        def make(folder: Path) -> None:
            checkpoint = folder.with_suffix(".checkpoint")
            train(
                self.some(training),
                settings=self.settings,
                from_scratch=True,  # as the taggers are
                attributes="none",
                seed=_SEED,
                device=self.device,
                checkpoint=checkpoint,
                resume=True,
            ).save_pretrained(folder)
            checkpoint.unlink()

        return self._kept("two-stage", training, resolve(None, self.settings), make)

    def linker(self, training: list[int]) -> Linker:
        def make(folder: Path) -> None:
            train_linker(self.some(training), device=self.device, **self.linking).save_pretrained(folder)

        files = (
            source
            for path in (*self.linking["terminology"], self.linking["mapping"])
            if path
            for source in sources_in(path)
        )
        contents = [hashlib.sha256(source.data()).hexdigest() for source in files]
        return Linker.from_pretrained(
            self._kept("linker", training, (self.linking, contents), make), device=self.device
        )

    def some(self, indices: Sequence[int]) -> list[Document]:
        return [self.documents[at] for at in indices]

    def _kept(self, name: str, training: list[int], choices: object, make: Callable[[Path], None]) -> Path:
        """The name holds a digest of what went in, so that a changed corpus or setting is never
        mistaken for done.
        """
        digest = hashlib.sha256(ascii((self.documents, training, choices)).encode()).hexdigest()
        if not (path := self.home / f"{digest[:16]}-{name}").exists():
            make(path)
        return path


@app.command()
def main(
    corpus: Annotated[str, Argument(help="cadec, share, psytar, or the path of a corpus.")],
    data: Annotated[Path | None, Option(help="Where a named corpus lies.")] = None,
    edition: Annotated[str | None, Option(help="Of ShARe: 2013, 2014 or semeval.")] = None,
    labels: options.Labels = None,
    folds: Annotated[int, Option(min=2)] = 10,
    fold: Annotated[list[int] | None, Option(min=1, help="Run only this fold. Repeatable.")] = None,
    row: Annotated[
        list[str] | None, Option(help="Run only biohd, fuzzybio, two-stage or two-stage-lenient. Repeatable.")
    ] = None,
    tagger_encoder: str = _TAGGER_ENCODER,
    linker_encoder: str = ENCODER,
    terminology: Annotated[
        list[Path] | None, Option(help="Names besides those of the training folds.")
    ] = None,
    mapping: options.Mapping = None,
    set_: options.Set = None,
    device: options.Device = "auto",
    runs: Annotated[Path, Option(help="Where models and predictions go.")] = Path("runs"),
    results: Annotated[Path, Option(help="Where scores are recorded.")] = RESULTS,
) -> None:
    if set(row or ()) - tables.ROWS.keys() or max(fold or [0]) > folds:
        raise DiscoError(
            f"The rows are {', '.join(tables.ROWS)}, and the folds 1 to {folds}. Choose from those."
        )
    documents = units.load(corpus, data, edition, labels)
    if mapping:
        documents = list(with_concepts_folded(documents, load_terminology(terminology or (), mapping)[1]))
    # Runs with other choices are recorded apart.
    changed = [
        edition,
        labels,
        f"{folds}-folds" * (folds != 10),
        *sorted(set_ or ()),
        *(terminology or ()),
        mapping,
    ]
    changed += [
        encoder for encoder in (tagger_encoder, linker_encoder) if encoder not in (_TAGGER_ENCODER, ENCODER)
    ]
    name = "+".join(
        [Path(corpus).resolve().stem, *(Path(choice).name for choice in changed if choice)]
    ).lower()
    task, linking = (
        tables.task_of(name),
        {"terminology": terminology or (), "mapping": mapping, "encoder": linker_encoder},
    )
    study = Study(
        documents,
        runs / tables.task_of(name.partition("+")[0]),
        tagger_encoder,
        overrides_from(None, set_),
        linking,
        device,
    )
    thresholded = "threshold" in usable(resolve(None, study.settings))
    rows = row or [one for one in tables.ROWS if thresholded or one != "two-stage-lenient"]
    for source, counted in (("all", documents), ("biohd", [read_back(one, "biohd") for one in documents])):
        kinds = Counter(kind for document in counted for kind in kinds_of(document.entities))
        record(task, "sizes", source, {kind: kinds[kind] for kind in KINDS}, results)
    if not (linked := any(entity.concept_ids for document in documents for entity in document.entities)):
        log.warning("No entity has a concept, so there is no Table 4.")

    for number, (training, test) in enumerate(units.folds(documents, folds), 1):
        if fold and number not in fold:
            continue
        linker = study.linker(training) if linked else None
        for one in rows:
            log.info("Fold %d of %d: %s.", number, folds, tables.ROWS[one])
            gold, found = study.some(test), study.extract(one, training, test)
            lenient = lenient_scores(zip(gold, found, strict=True))
            result: dict[str, dict[str, Any]] = {"extraction": {"counts": lenient.tokens, **lenient.recall}}
            if linker:  # the two-stage model has already parted coordinations
                scores = concept_scores(
                    zip(gold, linker.with_options(split=one in _TAGGERS).pipe(found), strict=True)
                )
                result["end_to_end"] = {"counts": scores.end_to_end, **scores.recall}
            counts = {
                part: {key: astuple(value) for key, value in own.items()} for part, own in result.items()
            }
            record(task, one, number, counts, results)
    for number in (2, 3, 4)[: 2 + linked]:
        print(f"\nTable {number} on {name}:\n\n{markdown(tables.TABLES[number](name, results))}")


if __name__ == "__main__":
    run(app)
