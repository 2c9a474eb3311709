"""The commands that work on files alone."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import disco_ner
from disco_ner.cli import options
from disco_ner.cli.documents import bad_documents, check_output, deliver, read_all
from disco_ner.core import DiscoError, Document, log
from disco_ner.corpus import subsets
from disco_ner.corpus.labels import LabelChoice
from disco_ner.io.atomic import staged


def convert(
    reading: options.Reading,
    inputs: Annotated[list[str], Argument(help=options.CORPUS_HELP, show_default=False)],
    output: options.Output = None,
    to: options.To = None,
    labels: options.Labels = None,
    ids: Annotated[Path | None, Option(help="Keep only the documents listed here, one id a line.")] = None,
    relation: Annotated[str | None, Option(help="The Label Studio relation that joins fragments.")] = None,
    on_error: options.OnError = "stop",
) -> None:
    """Change a corpus's format, or view it."""
    from disco_ner.formats.lists import read_ids

    check_output(output, [*inputs, ids])
    with bad_documents(on_error) as skip:
        everything = read_all(inputs, reading, output, on_error=skip, relation=relation)
        documents = LabelChoice.parse(labels).apply(everything)
        deliver(subsets.with_ids(documents, read_ids(ids)) if ids else documents, output, to, skip)


def inspect(
    reading: options.Reading,
    corpus: options.Corpus,
    as_json: options.Json = False,
    labels: options.Labels = None,
    preset: options.Preset = None,
    config: options.Config = None,
    set_: options.Set = None,
) -> None:
    """Count what a corpus holds, and what a model could not express."""
    from disco_ner.display.reports import print_statistics
    from disco_ner.evaluation.statistics import describe
    from disco_ner.settings.choosing import overrides_from, resolve

    settings = resolve(preset, overrides_from(config, set_))
    statistics = describe(list(LabelChoice.parse(labels).apply(reading.read(corpus))), settings)
    if as_json:
        print(json.dumps(statistics.to_dict(), indent=2))
    else:
        print_statistics(statistics)


def split(
    reading: options.Reading,
    corpus: options.Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The folder for train, dev and test.jsonl.")],
    group_by: Annotated[
        str | None, Option(help="Keep documents with one value of this field together.")
    ] = None,
    group_by_id: Annotated[
        str | None, Option(help="Keep documents together whose ids match this pattern (or its group) alike.")
    ] = None,
    dev_share: Annotated[float, Option(min=0, max=1)] = 0.1,
    test_share: Annotated[float, Option(min=0, max=1)] = 0.1,
    seed: options.Seed = 1,
    labels: options.Labels = None,
) -> None:
    """Deal a corpus into train, dev and test. Copies of one text stay together unless you group otherwise."""

    if dev_share + test_share >= 1:
        raise DiscoError("--dev-share and --test-share leave nothing to train on. Lower them.")
    names = ("train.jsonl", "dev.jsonl", "test.jsonl")
    check_output(output, [corpus])
    group = _grouping(group_by, group_by_id)
    documents = list(LabelChoice.parse(labels).apply(reading.read(corpus)))
    parts = subsets.split(documents, [1 - dev_share - test_share, dev_share, test_share], seed, group)
    with staged(output) as draft:
        if any((output / name).exists() for name in names):
            raise DiscoError(f"{output} already holds a split. Name a new folder, so that nothing is lost.")
        for name, part in zip(names, parts, strict=True):
            disco_ner.write(part, draft / name)
            log.info(
                "%s: %d documents, %d entities", output / name, len(part), sum(len(d.entities) for d in part)
            )


def _grouping(field: str | None, pattern: str | None) -> Callable[[Document], str]:
    if field is not None and pattern is not None:
        raise DiscoError("Give --group-by or --group-by-id, not both.")
    try:
        compiled = re.compile(pattern or "")
    except re.error as error:
        raise DiscoError(f"--group-by-id is not a regular expression: {error}.") from None

    def by_field(document: Document) -> str:
        fields = {"id": document.id, **document.extra}
        if (value := fields.get(str(field))) in (None, ""):
            raise DiscoError(f"Document {document.id} has no {field!r}. Its fields are: {', '.join(fields)}.")
        return str(value)

    def by_id(document: Document) -> str:
        if not (match := compiled.search(document.id)):
            raise DiscoError(f"The id {document.id} does not match --group-by-id. Widen the pattern.")
        return str(match.groups() or match[0])

    return by_field if field is not None else by_id if pattern is not None else lambda document: document.text
