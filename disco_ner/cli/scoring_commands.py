"""The commands that score predictions or models against gold."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import disco_ner
from disco_ner.cli import options
from disco_ner.cli.documents import check_output
from disco_ner.cli.loading import load_linker, load_qualifier, load_recognizer
from disco_ner.core import DiscoError, log
from disco_ner.corpus.folding import with_concepts_folded
from disco_ner.storage.location import is_model


def evaluate(
    reading: options.Reading,
    gold: options.Corpus,
    predicted: Annotated[str | None, Argument(help="The same documents with predicted entities.")] = None,
    model: options.Models = None,
    labels: options.Labels = None,
    as_json: options.Json = False,
    errors: Annotated[bool, Option("--errors", help="Sort the mistakes by kind; --json lists each.")] = False,
    html: Annotated[Path | None, Option(help="Write a page of gold against predicted here.")] = None,
    lenient: Annotated[
        bool, Option("--lenient", help="Add token scores, and recall by any overlap.")
    ] = False,
    threshold: options.Threshold = None,
    qualifier: options.Borrowed = None,
    terminology: options.Terminologies = None,
    mapping: options.Mapping = None,
    link_threshold: options.LinkThreshold = None,
    min_probability: options.MinProbability = None,
    under: options.Under = None,
    types: options.Types = None,
    split: options.Split = False,
    set_: options.SetDecoding = None,
    unannotated: options.IfUnannotated = "refuse",
    device: options.Device = "auto",
) -> None:
    """Score predictions, or a model, against gold."""
    from disco_ner.display.mistakes_page import mistakes_page
    from disco_ner.display.reports import print_lenient, print_scores, print_table
    from disco_ner.evaluation import scores
    from disco_ner.evaluation.mistakes import mistakes, tally
    from disco_ner.io.atomic import output_stream

    check_output(html, [gold, predicted, *(model or ()), qualifier, mapping, *(terminology or ())])
    truth, encoding = list(reading.read(gold)), reading.encoding
    if predicted is None:
        if not model:
            log.info("With no predictions and no --model, these are the starter model's scores.")
        guesses = list(load_recognizer(model, device, set_, threshold).pipe(truth))
    elif not model and not set_ and threshold is None:
        guesses = list(disco_ner.read(predicted, encoding=encoding))
    else:
        raise DiscoError(
            "Give either a corpus of predictions, or --model with any --set or --threshold. "
            "For several models, repeat --model."
        )
    if borrowed := load_qualifier(qualifier, device):
        guesses = list(borrowed.pipe(guesses))
    choices: dict[str, object] = {"threshold": link_threshold, "types": types, "split": split}
    choices |= {"min_probability": min_probability, "under": under}
    if linker := load_linker(terminology, mapping if terminology else None, device, encoding, **choices):
        if any(entity.concept_ids for guess in guesses for entity in guess.entities):
            log.info(
                "The predictions have concepts, which are scored as they are. disco-ner link replaces them."
            )
        else:
            guesses = list(linker.pipe(guesses))
        truth, guesses = list(linker.fold(truth)), list(linker.fold(guesses))
    elif mapping:
        from disco_ner.linking.loading import load_terminology

        folds = load_terminology([], mapping, encoding)[1]
        truth, guesses = (list(with_concepts_folded(side, folds)) for side in (truth, guesses))
    pairs = scores.paired(truth, guesses, labels, unannotated)
    result, wrong = scores.score(pairs, linked=bool(linker)), list(mistakes(pairs)) if errors else []
    if html:
        with output_stream(html) as stream:
            stream.write(mistakes_page(pairs).encode(errors="replace"))
    if as_json:
        details = (
            {"errors": tally(wrong), "mistakes": [mistake.to_dict() for mistake in wrong]} if errors else {}
        )
        print(json.dumps(result.to_dict() | details, indent=2))
        return
    print_scores(result)
    if lenient:
        print_lenient(result.lenient)
    if errors:
        print_table(
            ["mistakes", "FN", "FP"],
            ([kind.replace("_", " "), *sides.values()] for kind, sides in tally(wrong).items()),
        )


def compare(
    gold: options.Corpus,
    systems: Annotated[
        list[str], Argument(help="Model folders or predictions. Each is tested against the first.")
    ],
    labels: options.Labels = None,
    as_json: options.Json = False,
    as_markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
    samples: Annotated[int, Option(min=100, help="How many times to resample.")] = 10_000,
    seed: options.Seed = 1,
    unannotated: options.IfUnannotated = "refuse",
    device: options.Device = "auto",
    from_: options.GoldFrom = None,
    encoding: options.Encoding = None,
) -> None:
    """Score several systems side by side, with confidence intervals and significance."""
    from disco_ner.display.reports import comparison_table, markdown, print_table
    from disco_ner.evaluation import comparison

    if as_json and as_markdown:
        raise DiscoError("Give --json or --markdown, not both.")
    if len(set(systems)) < len(systems):
        raise DiscoError("A system is named twice. Name each once.")
    truth = list(disco_ner.read(gold, from_, encoding=encoding))
    found = {
        name: load_recognizer([Path(name)], device).pipe(truth)
        if is_model(name)
        else disco_ner.read(name, encoding=encoding)
        for name in systems
    }
    result = comparison.compare(
        truth, found, labels=labels, unannotated=unannotated, samples=samples, seed=seed
    )
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
        return
    header, *rows = comparison_table(result)
    if as_markdown:
        print(markdown([header, *rows]))
    else:
        print_table(header, rows)
    print(
        f"Strict F1 on {result.documents:,} documents, with 95% bootstrap intervals.\n"
        f"p is the chance of so large a difference from {systems[0]} if the two were alike."
    )
