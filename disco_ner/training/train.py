"""The entry point for training any recogniser."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from disco_ner.core import DiscoError, Document, log
from disco_ner.core.errors import CrowdedSentenceWarning
from disco_ner.corpus.attributes import chosen_names, to_learn
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import Unannotated, hold_out
from disco_ner.io.atomic import locked
from disco_ner.models.devices import pick_device
from disco_ner.recognizer import Recognizer
from disco_ner.settings.choosing import for_fine_tuning, resolve
from disco_ner.settings.presets import DEFAULT_PRESET
from disco_ner.storage.card import sources
from disco_ner.storage.folder import load_description, load_judge, load_model
from disco_ner.storage.location import STARTER, located
from disco_ner.training import fine_tuning, head_start
from disco_ner.training.checkpoint import is_of_first_release
from disco_ner.training.data import prepare
from disco_ner.training.run import Run
from disco_ner.training.train_judge import train_judge

_JUDGED_SHARE = 0.2  # of notes that are cross-validated, those that pick the best epoch for attributes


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
    keep_labels: bool = False,
    from_scratch: bool = False,
) -> Recognizer:
    """Train a recogniser. Without `dev`, some documents are held out, or a few are cross-validated.

    On English text `fast` starts from the starter's weights, unless `from_scratch` or `settings` change their
    shape. Its labels and attributes are the documents' own.

    With `init`, a model's folder or "starter", training starts from that model's weights and settings, on a
    schedule that suits the amount of data. `keep_labels` keeps those of its labels that the documents lack.
    `settings` changes some of its settings, or of the preset's. With `checkpoint`, that file holds the run's
    state after each epoch, and `resume` goes on from it. Progress goes to the logger "disco_ner".

    The entities' categorical attributes are learnt too, and those of `init` are kept. `attributes` names the
    ones that the model should have, or is "none".
    """
    if init is not None and preset is not None:
        raise DiscoError("--init takes its settings from that model. Leave out --preset.")
    if keep_labels and init is None:
        raise DiscoError("--keep-labels keeps those of the model that --init names. Name one.")
    if from_scratch and init is not None:
        raise DiscoError("--from-scratch starts from nothing, and --init from a model. Give only one.")
    parent, origin = (None, {}) if init is None else load_model(init)
    chosen = for_fine_tuning(parent.settings, settings) if parent else resolve(preset, settings)
    where, given = pick_device(device), settings or {}
    if resume and checkpoint is None:
        raise DiscoError("There is nothing to resume from. Pass checkpoint as well.")
    as_released = bool(resume and checkpoint and is_of_first_release(Path(checkpoint)))
    if as_released and init is not None and located(init) == STARTER:
        raise DiscoError(
            f"{checkpoint} began from the starter of version 0.1.0. To go on, give --init that version's "
            "folder disco_ner/starter."
        )
    adapting, starter, documents = bool(parent) and not as_released, None, list(documents)
    if not (parent or from_scratch or as_released) and preset in (None, "fast"):
        starter = head_start.starter_for(chosen, [document.text for document in documents])
    choices = seed, LabelChoice.parse(labels), unannotated
    may_fold = (adapting or bool(starter)) and {"dev_share", "patience"}.isdisjoint(given)
    data = prepare(
        documents, dev, chosen, *choices, may_fold=may_fold, keeping=parent if keep_labels else None
    )
    if adapting:
        data = replace(data, settings=fine_tuning.scheduled(data.settings, len(data.sentences), given))
    elif starter:
        data = replace(data, settings=head_start.scheduled(data.settings, starter, data.sentences, given))
    judge, named = None if init is None else load_judge(init), chosen_names(attributes)
    inherited = [a.name for a in judge.attributes if named is None or a.name in named] if judge else []
    own = [replace(d, entities=[e for e in d.entities if e.label not in data.kept]) for d in data.documents]
    to_judge = to_learn(own, attributes, inherited)
    alone = locked(Path(checkpoint)) if checkpoint else nullcontext()
    with alone, torch.random.fork_rng([where] if where.type == "cuda" else []), warnings.catch_warnings():
        warnings.simplefilter("ignore", CrowdedSentenceWarning)  # a half-trained model crowds any sentence
        torch.manual_seed(seed % 2**63)
        run = Run(data, where, seed, Path(checkpoint) if checkpoint else None, resume, given)
        try:
            if parent:
                network, progress, kept = run.from_parent(parent, narrow=adapting)
            else:
                network, progress, kept = run.from_starter(starter) if starter else run.from_nothing()
        except torch.cuda.OutOfMemoryError:
            raise DiscoError("The GPU ran out of memory. Lower batch_size, or use --device cpu.") from None
        if to_judge:
            dev_notes = [layout.document for layout in data.dev]
            parts = (
                hold_out(data.documents, _JUDGED_SHARE, seed)
                if data.by_folds
                else (data.documents, dev_notes)
            )
            judge = train_judge(to_judge, *parts, parent=judge, keep=inherited, seed=seed)
        elif judge:
            judge = judge.only(inherited)
        run.report()

    if network.calibration and network.calibration.precedents:
        log.info("The model keeps its training entities' wordings as precedents (setting precedents).")
    if starter and not judge:
        log.info("The model gives no attributes, such as negation. predict --qualifier starter adds them.")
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
        **({"from_starter": True, "cross_validated": data.by_folds} if starter else {}),
        **({"cross_validated": data.by_folds, "f1_before": run.before.strict.f1} if run.before else {}),
        **sources(load_description(STARTER)[1] if starter else origin),
        "dev_scores": {"strict": kept.strict.to_dict(), "discontinuous": kept.discontinuous.to_dict()},
        "best_epoch": progress.best,
        "epochs": progress.to_list(),
    }
    return Recognizer(network, history, judge and judge.to(where))
