"""The commands that train or run a model."""

import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import disco_ner
from disco_ner.cli import options
from disco_ner.core.atomic import current, staged
from disco_ner.core.document import Document
from disco_ner.core.errors import DiscoError
from disco_ner.storage.location import CONFIG, located

log = logging.getLogger(__name__)

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest of a longer one


def train(
    corpus: options.Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    dev: Annotated[str | None, Option(help="The corpus that picks the best epoch.")] = None,
    preset: options.Preset = None,
    init: Annotated[Path | None, Option(help="A model folder, or starter, to go on from.")] = None,
    config: options.Config = None,
    set_: options.Set = None,
    labels: options.Labels = None,
    unannotated: options.IfUnannotated = "refuse",
    seed: options.Seed = 1,
    device: options.Device = "auto",
    resume: Annotated[bool, Option("--resume", help="Go on from OUTPUT.checkpoint.")] = False,
    from_: options.From = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on an annotated corpus."""
    from disco_ner import config as configuration
    from disco_ner.cli.documents import check_output
    from disco_ner.storage.folder import check_destination

    check_output(output, [corpus, dev, init])
    check_destination(output)
    if (output / CONFIG).exists() and not resume:
        log.warning("The model in %s will be replaced when this run ends.", output)
    checkpoint = Path(f"{output.resolve() if output.name in ('', '..') else output}.checkpoint")
    disco_ner.train(
        disco_ner.read(corpus, from_, encoding=encoding, text_column=text_column, id_column=id_column),
        None
        if dev is None
        else disco_ner.read(dev, from_, encoding=encoding, text_column=text_column, id_column=id_column),
        preset=preset,
        init=init,
        settings=configuration.overrides_from(config, set_),
        labels=labels,
        unannotated=unannotated,
        seed=seed,
        device=device,
        checkpoint=checkpoint,
        resume=resume,
    ).save_pretrained(output)
    log.info("Saved the model in %s. Only --resume needs %s.", output, checkpoint)


def predict(
    inputs: Annotated[list[str] | None, Argument(help=options.CORPUS_HELP, show_default=False)] = None,
    text: Annotated[list[str] | None, Option(help="A text to read, in place of files. Repeatable.")] = None,
    model: Annotated[Path | None, Option(help="A model folder. Without it, the starter model.")] = None,
    output: options.Output = None,
    to: options.To = None,
    threshold: options.Threshold = None,
    set_: options.SetDecoding = None,
    terminology: options.Terminologies = None,
    mapping: options.Mapping = None,
    top_k: options.TopK = None,
    link_threshold: options.LinkThreshold = None,
    types: options.Types = None,
    split: options.Split = False,
    device: options.Device = "auto",
    jobs: Annotated[int, Option(min=1, help="How many processes to use. One for each core is fastest.")] = 1,
    from_: options.From = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = "stop",
    resume: Annotated[bool, Option("--resume", help="Go on from OUTPUT.journal.")] = False,
) -> None:
    """Find the entities in new text, and with --terminology their concepts."""
    from disco_ner.cli.documents import bad_documents, check_output, deliver, read_all
    from disco_ner.cli.journal import Journal
    from disco_ner.cli.loading import load_linker, load_recognizer
    from disco_ner.formats.writing import is_stream

    if bool(inputs) == bool(text):
        raise DiscoError("Give either inputs (- for standard input) or --text.")
    for number, path in enumerate(inputs or (), 1):
        if " " in path and not os.path.exists(path):  # noqa: PTH110  (Path.exists fails on a long name)
            raise DiscoError(
                f"Input {number} is not a file or folder. To read a sentence, pass it with --text."
            )
    check_output(output, [*(inputs or ()), *(terminology or ()), mapping, model])
    to_disk = output is not None and output != "-" and not is_stream(Path(output))
    if resume and not to_disk:
        raise DiscoError("--resume goes on with a run that writes to a file or folder. Name it with -o.")
    with bad_documents(on_error) as skip:
        typed = (Document(f"text-{number}", one) for number, one in enumerate(text or (), 1))
        columns = {"text_column": text_column, "id_column": id_column}
        documents = (
            read_all(inputs, from_, output, encoding=encoding, on_error=skip, **columns) if inputs else typed
        )
        recognizer = load_recognizer(model, device, set_, threshold)
        linking = {"top_k": top_k, "threshold": link_threshold, "types": types, "split": split}
        linker = load_linker(terminology, mapping, device, encoding, **linking)

        def annotate(waiting: Iterable[Document]) -> Iterable[Document]:
            found = recognizer.pipe(waiting, jobs=jobs)
            return linker.pipe(found) if linker else found

        if not (output and to_disk):
            deliver(annotate(documents), output, to)
            return
        run = (current(located(model), CONFIG).read_bytes(), set_, threshold, terminology, mapping, linking)
        with Journal(Path(output), run, resume) as journal:
            deliver(journal.through(annotate, documents), output, to)


def embeddings(
    inputs: Annotated[list[str], Argument(help=options.CORPUS_HELP, show_default=False)],
    output: Annotated[Path, Option("--output", "-o", help="Binary if it ends in .bin, else text.")],
    dimensions: Annotated[int, Option(min=1)] = 200,
    epochs: Annotated[int, Option(min=1)] = 10,
    min_count: Annotated[int, Option(min=1, help="Leave out words that occur less often.")] = 2,
    jobs: Annotated[int, Option(min=1, help="More are faster, but only one is repeatable.")] = 1,
    seed: options.Seed = 1,
    from_: options.From = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Train word vectors on your own notes, which need no annotations."""
    from disco_ner.cli.documents import check_output, read_all
    from disco_ner.encoders.vectors import save_vectors, train_vectors
    from disco_ner.text.layout import Layout

    check_output(output, inputs)
    if output.is_dir():
        raise DiscoError(f"{output} is a folder. Name a file, such as {output / 'vectors.bin'}.")
    layouts = (
        Layout(document, _LONGEST_SENTENCE)
        for document in read_all(
            inputs, from_, output, encoding=encoding, text_column=text_column, id_column=id_column
        )
    )
    # Interned, a token costs only a pointer.
    sentences = [[sys.intern(w.lower()) for w in s.words] for layout in layouts for s in layout.sentences()]
    log.info("Training on %s tokens.", f"{sum(map(len, sentences)):,}")
    vectors = train_vectors(
        sentences, dimensions, epochs=epochs, min_count=min_count, seed=seed, workers=jobs
    )
    with staged(output) as draft:
        save_vectors(vectors, draft)
    log.info("Saved %s vectors. Train with --set vectors=%s.", f"{len(vectors.words):,}", output)
