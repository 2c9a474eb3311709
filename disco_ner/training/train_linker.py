"""The entry point for training a linker."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import torch

from disco_ner.core import DiscoError, Document, counted, log
from disco_ner.corpus.folding import with_concepts_folded
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import hold_out
from disco_ner.encoders.transformer import TransformerEncoder
from disco_ner.linker import Linker
from disco_ner.linking.dense import DenseIndex
from disco_ner.linking.index import Index
from disco_ner.linking.loading import Origin, load_terminology
from disco_ner.linking.names import as_names
from disco_ner.linking.terminology import mentions_in
from disco_ner.models.devices import pick_device
from disco_ner.settings.encoders import TransformerSettings
from disco_ner.training.biosyn import BioSyn, Example
from disco_ner.training.loop import fit
from disco_ner.training.progress import Progress

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_DEV_SHARE = 0.1
_TOO_FEW = "Add concepts to the corpus, or use disco-ner link, which needs no training."


def train_linker(
    documents: Iterable[Document],
    dev: Iterable[Document] | None = None,
    *,
    terminology: Sequence[Origin] | str | PathLike[str] = (),
    mapping: str | Path | None = None,
    encoder: str | Path = ENCODER,
    epochs: int = 4,
    learning_rate: float = 1e-4,
    labels: str | Sequence[str] | None = None,
    seed: int = 1,
    device: str = "auto",
    encoding: str | None = None,
) -> Linker:
    """Train a linker on entities that have concepts. Their words join the terminology's names.

    `dev` chooses the epoch. Without it a seeded share of the documents does, and joins the names at the end.
    """
    if epochs < 0 or not learning_rate > 0:
        raise DiscoError("epochs must be 0 or more, and learning_rate above 0.")
    where, choice = pick_device(device), LabelChoice.parse(labels)
    training = [d for d in choice.apply(documents) if any(e.concept_ids for e in d.entities)]
    if not training:
        raise DiscoError(f"No training entity has a concept. {_TOO_FEW}")
    origins = [terminology] if isinstance(terminology, str | PathLike) else terminology
    whole, folds = load_terminology([*origins, training], mapping, encoding)
    training = [d for d in with_concepts_folded(training, folds) if _examples([d])]
    if not training:
        raise DiscoError(f"No training entity has exactly one concept. {_TOO_FEW}")
    if dev is None:
        training, held_out = _with_own_dev(training, seed)
        known = replace(whole, mentions=whole.mentions - mentions_in(held_out))
    else:
        known, held_out = whole, list(with_concepts_folded(choice.apply(dev, check=False), folds))
    if not (tests := _examples(held_out)):
        raise DiscoError("No dev entity has exactly one concept. Pass a --dev that has some.")
    if not any(id in known.concepts for _, id in tests):
        log.warning(
            "No dev concept is in the terminology, so dev cannot pick an epoch. "
            "Check that both spell ids alike."
        )

    with torch.random.fork_rng([where] if where.type == "cuda" else []):
        torch.manual_seed(seed % 2**63)
        index = Index.of(known, folds)
        start = TransformerEncoder.start(TransformerSettings(transformer=str(encoder)))
        dense = DenseIndex(start.tables, len(index.names.texts)).to(where)
        start.initialise(dense.encoder)
        learner = BioSyn(replace(index, dense=dense), sorted(set(_examples(training))), learning_rate)
        fit(learner, lambda: learner.score(tests), progress := Progress(epochs, first=0), seed)
    log.info("Keeping epoch %d.", progress.best)
    calibration = learner.calibration(tests)
    if dev is None:
        index = Index.of(whole, folds)
    dense.refresh(index.names.texts)
    name, accuracies = dict(start.settings)["transformer"], [epoch.dev.merit for epoch in progress.epochs]
    history = {"encoder": name, "seed": seed, "mentions": len(learner.examples), "dev_accuracy": accuracies}
    return Linker(replace(index, dense=dense, calibration=calibration), history)


def _with_own_dev(documents: Sequence[Document], seed: int) -> tuple[list[Document], list[Document]]:
    if len({document.text for document in documents}) < 2:
        raise DiscoError(
            "Training needs two different documents in which an entity has exactly one concept. Add some, "
            "or pass --dev."
        )
    training, held_out = hold_out(documents, _DEV_SHARE, seed)
    log.info(
        "No dev corpus was given, so the epoch is picked on %s.", counted(len(held_out), "held-out document")
    )
    return training, held_out


def _examples(documents: Iterable[Document]) -> list[Example]:
    return [(text, id) for text, id in as_names(mentions_in(documents)).elements() if text]
