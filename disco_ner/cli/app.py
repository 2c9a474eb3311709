"""The commands, put together. Each imports its libraries when it runs, so that --help is quick."""

from collections.abc import Sequence
from typing import Annotated

import typer

from disco_ner import __version__
from disco_ner.cli.corpus_commands import convert, inspect, split
from disco_ner.cli.linking_commands import link, train_linker
from disco_ner.cli.model_commands import embeddings, predict, qualify, train
from disco_ner.cli.options import with_reading_options
from disco_ner.cli.problem_commands import problems
from disco_ner.cli.review_commands import review
from disco_ner.cli.running import in_one_line, run
from disco_ner.cli.scoring_commands import compare, evaluate

# Typer's own tracebacks would print local variables, and so clinical text.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    train,
    predict,
    qualify,
    problems,
    review,
    evaluate,
    compare,
    link,
    train_linker,
    convert,
    inspect,
    split,
    embeddings,
):
    app.command(short_help=command.__doc__)(in_one_line(with_reading_options(command)))


@app.callback(invoke_without_command=True)
def _root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Find discontinuous and overlapping entities in clinical text."""
    if version:
        print(f"disco-ner {__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    run(lambda: app(arguments, prog_name="disco-ner"))
