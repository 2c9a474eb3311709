"""Train on a known corpus and score its test set: `python -m experiments.run --help`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.config import overrides_from, resolve
from disco_ner.core.corpus import LabelChoice
from experiments import corpora
from experiments.trial import System, Task, record, run_trial

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    corpus: Annotated[str, Argument(help="share, cadec, tac, chia, or a folder made by disco-ner split.")],
    data: Annotated[Path | None, Option(help="Where a named corpus lies.")] = None,
    cadec_split: Annotated[Path, Option(help="The folder of Dai's id lists.")] = Path("data/cadec-split"),
    edition: Annotated[str | None, Option(help="Of ShARe: 2013, 2014 or semeval.")] = None,
    paper_setting: Annotated[bool, Option(help="Only the sentences with a discontinuous mention.")] = False,
    labels: options.Labels = None,
    preset: str = "paper",
    set_: options.Set = None,
    seed: Annotated[list[int] | None, Option(help="Repeat it for several runs.")] = None,
    device: options.Device = "auto",
    runs: Annotated[Path, Option(help="Where models and predictions go.")] = Path("runs"),
    test: Annotated[bool, Option(help="Turn it off while tuning.")] = True,
    keep: Annotated[bool, Option("--record", help="Keep the scores in experiments/results.")] = False,
) -> None:
    system = System(preset, overrides_from(None, set_))
    resolve(system.preset, system.settings)
    splits = corpora.load(corpus, data, cadec_split, edition or ("paper" if paper_setting else None))
    choice = LabelChoice.parse(labels)
    splits = replace(
        splits,
        train=list(choice.apply(splits.train)),
        dev=list(choice.apply(splits.dev, check=False)),
        test=list(choice.apply(splits.test, check=False)),
    )
    parts = [Path(corpus).resolve().name, edition, *choice.names, "subset" if paper_setting else None]
    task = Task("-".join(filter(None, parts)).lower(), splits, paper_setting)
    for number in seed or [1]:
        result = run_trial(task, system, number, runs, device, test=test)
        if keep:
            record(task.name, system.name, number, result)
    if paper_setting and test:
        print('The paper\'s score is the row "sentences with a disc. entity".')


if __name__ == "__main__":
    run(app)
