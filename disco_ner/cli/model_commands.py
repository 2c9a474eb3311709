"""The commands that train or run a model. Each imports torch only when it needs it."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import disco_ner
from disco_ner import config as configuration
from disco_ner.cli import options
from disco_ner.cli.documents import check_output, deliver, read_all
from disco_ner.cli.linking_commands import load_linker
from disco_ner.core.atomic import staged
from disco_ner.core.document import Document
from disco_ner.core.errors import DiscoError
from disco_ner.formats.reading import read
from disco_ner.text.layout import Layout

log = logging.getLogger(__name__)

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest of a longer one


def load_recognizer(
    folder: Path, device: str, assignments: list[str] | None = None, threshold: float | None = None
) -> "disco_ner.Recognizer":
    changes = configuration.overrides_from(None, assignments) | (
        {} if threshold is None else {"threshold": threshold}
    )
    return disco_ner.Recognizer.from_pretrained(folder, device=device, settings=changes)


def train(
    corpus: options.Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    dev: Annotated[str | None, Option(help="The corpus that picks the best epoch.")] = None,
    preset: options.Preset = None,
    init: Annotated[Path | None, Option(help="A trained model to start from, in place of a preset.")] = None,
    config: options.Config = None,
    set_: options.Set = None,
    labels: options.Labels = None,
    unannotated: options.IfUnannotated = "refuse",
    seed: options.Seed = 1,
    device: options.Device = "auto",
    resume: Annotated[bool, Option("--resume", help="Go on from OUTPUT.checkpoint.")] = False,
    from_: options.From = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on an annotated corpus."""
    from disco_ner.storage.folder import CONFIG, check_destination

    check_output(output, [corpus, dev, init])
    check_destination(output)
    if (output / CONFIG).exists() and not resume:
        log.warning("The model in %s will be replaced when this run ends.", output)
    checkpoint = Path(f"{output.resolve() if output.name in ('', '..') else output}.checkpoint")
    disco_ner.train(
        read(corpus, from_, encoding=encoding),
        None if dev is None else read(dev, from_, encoding=encoding),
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
    model: Annotated[Path | None, Option(help="A model folder.")] = None,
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
) -> None:
    """Find the entities in new text, and with --terminology their concepts."""
    if bool(inputs) == bool(text):
        raise DiscoError("Give either inputs (- for standard input) or --text.")
    if model is None:
        raise DiscoError("Name a model with --model. Make one with disco-ner train.")
    for number, path in enumerate(inputs or (), 1):
        if " " in path and not os.path.exists(path):  # noqa: PTH110  (Path.exists fails on a long name)
            raise DiscoError(
                f"Input {number} is not a file or folder. To read a sentence, pass it with --text."
            )
    check_output(output, [*(inputs or ()), *(terminology or ()), mapping, model])
    typed = (Document(f"text-{number}", one) for number, one in enumerate(text or (), 1))
    documents = read_all(inputs, from_, encoding, text_column, id_column) if inputs else typed
    found = load_recognizer(model, device, set_, threshold).pipe(documents, jobs=jobs)
    linker = load_linker(
        terminology,
        mapping,
        device,
        encoding,
        top_k=top_k,
        threshold=link_threshold,
        types=types,
        split=split,
    )
    deliver(linker.pipe(found) if linker else found, output, to)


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
    from disco_ner.encoders.vectors import save_vectors, train_vectors

    check_output(output, inputs)
    if output.is_dir():
        raise DiscoError(f"{output} is a folder. Name a file, such as {output / 'vectors.bin'}.")
    layouts = (
        Layout(document, _LONGEST_SENTENCE)
        for document in read_all(inputs, from_, encoding, text_column, id_column)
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
