"""The commands that link entities to concepts."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import disco_ner
from disco_ner.cli import options
from disco_ner.cli.documents import bad_documents, check_output, deliver, read_all
from disco_ner.cli.loading import load_linker
from disco_ner.core import DiscoError, log
from disco_ner.io.atomic import locked


def link(
    reading: options.Reading,
    terminology: options.Terminologies,
    inputs: Annotated[list[str] | None, Argument(help=options.CORPUS_HELP, show_default=False)] = None,
    output: options.Output = None,
    to: options.To = None,
    save_index: Annotated[
        Path | None, Option(help="Save the linker here, to pass as --terminology later.")
    ] = None,
    mapping: options.Mapping = None,
    top_k: options.TopK = None,
    threshold: Annotated[float | None, Option(min=0, max=1, help=options.LINK_THRESHOLD_HELP)] = None,
    min_probability: options.MinProbability = None,
    under: options.Under = None,
    types: options.Types = None,
    split: options.Split = False,
    device: options.Device = "auto",
    on_error: options.OnError = "stop",
) -> None:
    """Give concepts to the entities that a corpus already has."""
    from disco_ner.storage.linker_folder import check_destination

    if not inputs and not save_index:
        raise DiscoError("Name a corpus to link (- for standard input), or pass --save-index.")
    for target in (output, save_index):
        check_output(target, [*(inputs or ()), *(terminology or ()), mapping])
    if save_index:
        check_destination(save_index, trained=False)
    with bad_documents(on_error) as skip:
        documents = read_all(inputs or (), reading, output, on_error=skip)
        linking = {"top_k": top_k, "threshold": threshold, "types": types, "split": split}
        newer = {"min_probability": min_probability, "under": under}
        linker = load_linker(terminology, mapping, device, reading.encoding, **linking, **newer)
        assert linker
        if save_index:
            linker.save_pretrained(save_index)
            log.info(
                "Saved the index. Use it with --terminology %s, and give any --types, --threshold "
                "or --top-k then.",
                save_index,
            )
        if inputs:
            deliver(linker.pipe(documents), output, to, skip)


def train_linker(
    corpus: options.Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The linker folder to write.")],
    dev: Annotated[
        str | None, Option(help="The corpus that picks the best epoch; a tenth is held out unless set.")
    ] = None,
    terminology: Annotated[
        list[Path] | None, Option(help="Names besides the corpus's own. Repeatable.")
    ] = None,
    mapping: options.Mapping = None,
    encoder: Annotated[
        str | None, Option(help="A Hugging Face name or folder; all-MiniLM-L6-v2 unless set.")
    ] = None,
    epochs: Annotated[int | None, Option(min=0, help="4 unless set.")] = None,
    learning_rate: Annotated[float | None, Option(help="0.0001 unless set.")] = None,
    labels: options.Labels = None,
    seed: options.Seed = 1,
    device: options.Device = "auto",
    from_: options.From = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a BioSyn linker on entities that have concepts."""
    from disco_ner.storage.linker_folder import check_destination

    check_output(output, [corpus, dev, mapping, *(terminology or ())])
    check_destination(output, trained=True)
    given: dict[str, Any] = {"encoder": encoder, "epochs": epochs, "learning_rate": learning_rate}
    with locked(output):
        disco_ner.train_linker(
            disco_ner.read(corpus, from_, encoding=encoding),
            None if dev is None else disco_ner.read(dev, from_, encoding=encoding),
            terminology=terminology or (),
            mapping=mapping,
            labels=labels,
            seed=seed,
            device=device,
            encoding=encoding,
            **{name: value for name, value in given.items() if value is not None},
        ).save_pretrained(output)
    log.info("Saved the linker. Use it with --terminology %s.", output)
