"""The entry point for training any recogniser."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from disco_ner.core import DiscoError, Document, Sentence, log
from disco_ner.core.errors import CrowdedSentenceWarning
from disco_ner.corpus.attributes import chosen_names, to_learn
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import Unannotated
from disco_ner.models.base import Network, pick_device
from disco_ner.models.baselines.crf import CRF
from disco_ner.models.build import grown_network, new_network
from disco_ner.recognizer import Recognizer
from disco_ner.settings.choosing import for_fine_tuning, resolve
from disco_ner.settings.presets import DEFAULT_PRESET
from disco_ner.settings.training import AdamSettings
from disco_ner.storage.folder import load_judge, load_model
from disco_ner.training.adam import Adam
from disco_ner.training.checkpoint import Checkpoint
from disco_ner.training.crfsuite import CRFSuite
from disco_ner.training.data import prepare
from disco_ner.training.lbfgs import LBFGS
from disco_ner.training.learner import Learner
from disco_ner.training.loop import fit
from disco_ner.training.progress import Progress
from disco_ner.training.train_judge import train_judge
from disco_ner.training.tuning import Tuner


def train(
    documents: Iterable[Document],
    dev: Iterable[Document] | None = None,
    *,
    preset: str | None = None,
    init: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    labels: str | Sequence[str] | None = None,
    unannotated: Unannotated = "refuse",
    seed: int = 1,
    device: str = "auto",
    checkpoint: str | Path | None = None,
    resume: bool = False,
    attributes: str | Sequence[str] | None = None,
) -> Recognizer:
    """Train a recogniser. Without `dev`, a seeded share of the documents is held out.

    With `init`, a model's folder or "starter", training starts from that model's weights and settings.
    `settings` changes some of those, or of the preset's. With `checkpoint`, that file holds the run's state
    after each epoch, and `resume` goes on from it. Progress goes to the logger "disco_ner".

    The entities' categorical attributes are learnt too, and those of `init` are kept. `attributes` names the
    ones that the model should have, or is "none".
    """
    if init is not None and preset is not None:
        raise DiscoError("--init takes its settings from that model. Leave out --preset.")
    parent, origin = (None, {}) if init is None else load_model(init)
    chosen = for_fine_tuning(parent.settings, settings) if parent else resolve(preset, settings)
    where = pick_device(device)
    if resume and checkpoint is None:
        raise DiscoError("There is nothing to resume from. Pass checkpoint as well.")
    data = prepare(documents, dev, chosen, seed, LabelChoice.parse(labels), unannotated)
    judge, named = None if init is None else load_judge(init), chosen_names(attributes)
    inherited = [a.name for a in judge.attributes if named is None or a.name in named] if judge else []
    to_judge = to_learn(data.documents, attributes, inherited)
    with torch.random.fork_rng([where] if where.type == "cuda" else []), warnings.catch_warnings():
        warnings.simplefilter("ignore", CrowdedSentenceWarning)  # a half-trained model crowds any sentence
        torch.manual_seed(seed % 2**63)
        build = partial(grown_network, parent) if parent else new_network
        network = build(data.settings, data.sentences).to(where)
        tuner, progress = Tuner(network, data.dev, parent), Progress.of(network.settings)
        state = None
        if checkpoint:
            state = Checkpoint(Path(checkpoint), network.settings, seed, data.digest(network, parent), resume)
        try:
            fit(_learner(network, data.sentences), lambda: tuner.tune()[1], progress, seed, state)
        except torch.cuda.OutOfMemoryError:
            raise DiscoError("The GPU ran out of memory. Lower batch_size, or use --device cpu.") from None
        network, kept = tuner.finish(fixed=settings or ())
        log.info("Keeping epoch %d, with dev F1 %.1f.", progress.best, 100 * kept.strict.f1)
        if to_judge:
            held_out = [layout.document for layout in data.dev]
            judge = train_judge(to_judge, data.documents, held_out, parent=judge, keep=inherited, seed=seed)
        elif judge:
            judge = judge.only(inherited)

    if not kept.merging and not (kept.strict.tp and chosen.contiguous_only):
        missed = "discontinuous entity" if kept.strict.tp else "entity"
        log.warning(
            "The model found no %s in dev. Check its labels, or train longer or on more documents.", missed
        )
    history = {
        "preset": origin.get("preset", preset or DEFAULT_PRESET),
        "fine_tuned": parent is not None,
        "seed": seed,
        "documents": len(data.documents),
        "entities": sum(len(document.entities) for document in data.documents),
        "dev_documents": len(data.dev),
        "dev_scores": {"strict": kept.strict.to_dict(), "discontinuous": kept.discontinuous.to_dict()},
        "best_epoch": progress.best,
        "epochs": progress.to_list(),
    }
    return Recognizer(network, history, judge and judge.to(where))


def _learner(network: Network, sentences: Sequence[Sentence]) -> Learner[Network]:
    if isinstance(settings := network.settings.optimizer, AdamSettings):
        return Adam(network, sentences, settings, network.settings.schedule.epochs)
    if isinstance(network, CRF):
        return CRFSuite(network, sentences, settings)
    return LBFGS(network, sentences, settings)
