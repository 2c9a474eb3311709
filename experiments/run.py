"""Train on a known corpus and score its test set: `python -m experiments.run --help`."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from disco_ner import DiscoError
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.corpus.labels import LabelChoice
from disco_ner.display.reports import markdown
from disco_ner.settings.choosing import overrides_from, resolve
from disco_ner.storage.folder import load_description
from experiments import baselines, corpora, ensembles
from experiments.concept_types import typed
from experiments.records import RESULTS, record
from experiments.round_trips import record_round_trips
from experiments.trial import System, Task, folder_of, run_trial

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    corpus: Annotated[str, Argument(help="share, cadec, tac, chia, or a folder made by disco-ner split.")],
    data: Annotated[Path | None, Option(help="Where a named corpus lies.")] = None,
    cadec_split: Annotated[Path, Option(help="The folder of Dai's id lists.")] = Path("data/cadec-split"),
    edition: Annotated[str | None, Option(help="Of ShARe: 2013, 2014 or semeval.")] = None,
    paper_setting: Annotated[bool, Option(help="Only the sentences with a discontinuous mention.")] = False,
    labels: options.Labels = None,
    types: Annotated[
        str | None, Option(help="Label by concept: parity, or a file of concept, tab, type.")
    ] = None,
    preset: Annotated[str | None, Option(help="paper, unless you name another.")] = None,
    all_baselines: Annotated[bool, Option("--baselines", help="Every row of the paper's table.")] = False,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Not from the starter's weights.")] = False,
    init: Annotated[Path | None, Option(help="Go on from this model, with its preset.")] = None,
    set_: options.Set = None,
    vary: Annotated[list[str] | None, Option(metavar="KEY=A,B", help="Try each value, on dev only.")] = None,
    seed: Annotated[list[int] | None, Option(help="Repeat it for several runs.")] = None,
    device: options.Device = "auto",
    runs: Annotated[Path, Option(help="Where models and predictions go.")] = Path("runs"),
    results: Annotated[Path, Option(help="Where scores are recorded.")] = RESULTS,
    keep: Annotated[bool, Option("--record", help="Record the scores. --baselines always does.")] = False,
) -> None:
    if init and (preset or all_baselines):
        raise DiscoError("--init takes its settings from that model. Leave out --preset and --baselines.")
    preset = str(load_description(init)[1]["preset"]) if init else preset or "paper"
    changes = overrides_from(None, set_)
    resolve(preset, System(preset).changed(changes).settings if all_baselines else changes)
    splits = corpora.load(corpus, data, cadec_split, edition or ("paper" if paper_setting else None))
    choice = LabelChoice.parse(labels)
    parts = {n: list(choice.apply(getattr(splits, n), check=n == "train")) for n in ("train", "dev", "test")}
    train, dev, test = (typed(part, types) if types else part for part in parts.values())
    words = [Path(corpus).resolve().name, edition, *choice.names, types and Path(types).stem]
    name = "-".join(filter(None, [*words, "subset" if paper_setting else None])).lower()
    task = Task(name, replace(splits, train=train, dev=dev, test=test), paper_setting)

    table = 3 if len({entity.label for document in train for entity in document.entities}) > 1 else 2
    if all_baselines:
        trials = baselines.trials(table, changes, seed or [1, 2, 3])
    else:
        grid = [
            [(key, v) for v in str(values).split(",")] for key, values in overrides_from(None, vary).items()
        ]
        systems = (System(preset, changes | dict(c), from_scratch, init) for c in product(*grid))
        trials = list(product(systems, seed or [1]))
    for system, number in trials:
        result = run_trial(task, system, number, runs, device, test=all_baselines or not vary)
        # A run with other shapes also starts from nothing.
        bare = system.preset == "fast" and not (result.pop("from_starter", False) or init)
        title = replace(system, from_scratch=bare).name
        if keep or all_baselines:
            record(name, title, number, result, results)
        if keep and "test" in result and not paper_setting:
            model = folder_of(runs, task, system, number) / "model"
            ensembles.record_predictions(task, f"{title}-{number}", model, device, results)
    if all_baselines:
        if not paper_setting:
            record_round_trips(name, train, results)
        print(f"\nTable {table} on {name}, with the counts in {results / name}:\n")
        print(markdown(baselines.table_rows(name, table, changes, results)))


if __name__ == "__main__":
    run(app)
