"""The command that makes a problem list."""

from typing import Annotated

from typer import Argument, Option

import disco_ner
from disco_ner.cli import options
from disco_ner.cli.documents import bad_documents, check_output, is_for_the_eye, read_all


def problems(
    reading: options.Reading,
    found: Annotated[
        list[str], Argument(help="What predict wrote, or - for standard input.", show_default=False)
    ],
    group_by: Annotated[
        str | None,
        Option(metavar="FIELD", help="The notes' field that names the patient. Else each note alone."),
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="A file, whose extension gives its format.")
    ] = None,
    to: Annotated[str | None, Option("--to", help="csv, tsv, jsonl, parquet or html.")] = None,
    date_field: Annotated[str | None, Option(help="The notes' field of dates, if not detected.")] = None,
    date_format: Annotated[str | None, Option(help="How dates are written, as in %d/%m/%Y.")] = None,
    on_error: options.OnError = "stop",
) -> None:
    """List the problems of each note or patient, with their codes, status and evidence."""
    from disco_ner.display.problem_list import show_problems

    check_output(output, found)
    with bad_documents(on_error) as skip:
        documents = read_all(found, reading, output, on_error=skip)
        listed = disco_ner.problems(
            documents, group_by=group_by, date_field=date_field, date_format=date_format
        )
        if is_for_the_eye(output, to):
            show_problems(listed)
        else:
            disco_ner.write_problems(listed, output or "-", to)
