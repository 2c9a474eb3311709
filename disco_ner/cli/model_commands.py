"""The commands that train or run a model."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import disco_ner
from disco_ner.cli import options
from disco_ner.cli.documents import bad_documents, check_output, deliver, is_for_the_eye, read_all
from disco_ner.cli.loading import load_linker, load_qualifier, load_recognizer
from disco_ner.cli.throughput import cores, for_throughput
from disco_ner.core import DiscoError, Document, log
from disco_ner.io import journal
from disco_ner.io.atomic import current, locked, staged
from disco_ner.storage.location import CONFIG, located

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest of a longer one


def train(
    reading: options.Reading,
    corpus: options.Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    dev: Annotated[str | None, Option(help="The corpus that picks the best epoch.")] = None,
    preset: options.Preset = None,
    init: Annotated[Path | None, Option(help="A model folder, or starter, to go on from.")] = None,
    keep_labels: Annotated[
        bool, Option("--keep-labels", help="With --init, keep its labels that the corpus lacks.")
    ] = False,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from nothing, and not from the starter's weights.")
    ] = False,
    config: options.Config = None,
    set_: options.Set = None,
    labels: options.Labels = None,
    attributes: Annotated[
        str | None, Option(metavar="A,B", help="The attributes to learn, or none. Else all categorical ones.")
    ] = None,
    unannotated: options.IfUnannotated = "refuse",
    seed: options.Seed = 1,
    device: options.Device = "auto",
    resume: Annotated[bool, Option("--resume", help="Go on from OUTPUT.checkpoint.")] = False,
) -> None:
    """Train a model on an annotated corpus."""
    from disco_ner.settings.choosing import overrides_from
    from disco_ner.storage.folder import check_destination

    check_output(output, [corpus, dev, init])
    check_destination(output)
    if (output / CONFIG).exists() and not resume:
        log.warning("The model in %s will be replaced when this run ends.", output)
    checkpoint = Path(f"{output.resolve() if output.name in ('', '..') else output}.checkpoint")
    with locked(output):
        disco_ner.train(
            reading.read(corpus),
            None if dev is None else reading.read(dev),
            preset=preset,
            init=init,
            settings=overrides_from(config, set_),
            labels=labels,
            unannotated=unannotated,
            seed=seed,
            device=device,
            checkpoint=checkpoint,
            resume=resume,
            attributes=attributes,
            keep_labels=keep_labels,
            from_scratch=from_scratch,
        ).save_pretrained(output)
    log.info("Saved the model in %s. Only --resume needs %s.", output, checkpoint)


def predict(
    reading: options.Reading,
    inputs: Annotated[list[str] | None, Argument(help=options.CORPUS_HELP, show_default=False)] = None,
    text: Annotated[list[str] | None, Option(help="A text to read, in place of files. Repeatable.")] = None,
    model: options.Models = None,
    output: options.Output = None,
    to: options.To = None,
    threshold: options.Threshold = None,
    set_: options.SetDecoding = None,
    qualifier: options.Borrowed = None,
    terminology: options.Terminologies = None,
    mapping: options.Mapping = None,
    top_k: options.TopK = None,
    link_threshold: options.LinkThreshold = None,
    min_probability: options.MinProbability = None,
    under: options.Under = None,
    types: options.Types = None,
    split: options.Split = False,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    on_error: options.OnError = "stop",
    resume: Annotated[bool, Option("--resume", help="Go on from OUTPUT.journal.")] = False,
) -> None:
    """Find the entities in new text, with their attributes, and with --terminology their concepts."""

    if bool(inputs) == bool(text):
        raise DiscoError(
            "Give either inputs (- for standard input) or --text. For several models, repeat --model."
        )
    for number, path in enumerate(inputs or (), 1):
        if " " in path and not os.path.exists(path):  # noqa: PTH110  (Path.exists fails on a long name)
            raise DiscoError(
                f"Input {number} is not a file or folder. To read a sentence, pass it with --text."
            )
    check_output(output, [*(inputs or ()), *(terminology or ()), mapping, *(model or ()), qualifier])
    with bad_documents(on_error) as skip:
        typed = (Document(f"text-{number}", one) for number, one in enumerate(text or (), 1))
        documents = read_all(inputs, reading, output, on_error=skip) if inputs else typed
        recognizer = load_recognizer(model, device, set_, threshold)
        linking = {"top_k": top_k, "threshold": link_threshold, "types": types, "split": split}
        newer = {"min_probability": min_probability, "under": under}
        linker = load_linker(terminology, mapping, device, reading.encoding, **linking, **newer)
        pipeline = disco_ner.Pipeline(recognizer, load_qualifier(qualifier, device), linker)
        if resume and output and not qualifier and len(model or ()) < 2:
            stored = current(located(model[0] if model else None), CONFIG).read_bytes()
            choices = stored, set_, threshold, terminology, mapping, linking
            journal.upgrade(Path(output), choices, pipeline.fingerprint)
        for_throughput()
        if is_for_the_eye(output, to) and not resume:
            disco_ner.show(pipeline.pipe(documents, jobs=jobs or cores()))
        else:
            pipeline.write(documents, output or "-", to, jobs=jobs or cores(), resume=resume, on_error=skip)


def qualify(
    reading: options.Reading,
    inputs: Annotated[list[str], Argument(help=options.CORPUS_HELP, show_default=False)],
    model: Annotated[Path | None, Option(help="A model folder. Without it, the starter model.")] = None,
    output: options.Output = None,
    to: options.To = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    on_error: options.OnError = "stop",
) -> None:
    """Give attributes, such as negation, to the entities that a corpus already has."""
    check_output(output, [*inputs, model])
    with bad_documents(on_error) as skip:
        documents = read_all(inputs, reading, output, on_error=skip)
        qualifier = disco_ner.Qualifier.from_pretrained(model, device=device)
        for_throughput()
        deliver(qualifier.pipe(documents, jobs=jobs or cores()), output, to, skip)


def embeddings(
    reading: options.Reading,
    inputs: Annotated[list[str], Argument(help=options.CORPUS_HELP, show_default=False)],
    output: Annotated[Path, Option("--output", "-o", help="Binary if it ends in .bin, else text.")],
    dimensions: Annotated[int, Option(min=1)] = 200,
    epochs: Annotated[int, Option(min=1)] = 10,
    min_count: Annotated[int, Option(min=1, help="Leave out words that occur less often.")] = 2,
    jobs: Annotated[int, Option(min=1, help="More are faster, but only one is repeatable.")] = 1,
    seed: options.Seed = 1,
) -> None:
    """Train word vectors on your own notes, which need no annotations."""
    from disco_ner.encoders.vectors import save_vectors, train_vectors
    from disco_ner.text.layout import Layout

    check_output(output, inputs)
    if output.is_dir():
        raise DiscoError(f"{output} is a folder. Name a file, such as {output / 'vectors.bin'}.")
    notes = read_all(inputs, reading, output)
    layouts = (Layout(note, _LONGEST_SENTENCE) for note in notes)
    # Interning keeps one copy of each word, so that a token costs only a pointer.
    sentences = [[sys.intern(w.lower()) for w in s.words] for layout in layouts for s in layout.sentences()]
    log.info("Training on %s tokens.", f"{sum(map(len, sentences)):,}")
    vectors = train_vectors(
        sentences, dimensions, epochs=epochs, min_count=min_count, seed=seed, workers=jobs
    )
    with staged(output) as draft:
        save_vectors(vectors, draft)
    log.info("Saved %s vectors. Train with --set vectors=%s.", f"{len(vectors.words):,}", output)
