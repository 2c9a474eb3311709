"""Checking annotated documents and laying them out for training."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from disco_ner.core import DiscoError, Document, Sentence, log, some_of
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import Unannotated, annotated_only, hold_out
from disco_ner.evaluation import matching
from disco_ner.evaluation.ceiling import ceiling, covering
from disco_ner.models.base import Network
from disco_ner.settings.models import TwoStageSettings
from disco_ner.settings.training import TextSettings
from disco_ner.settings.whole import AnySettings
from disco_ner.text.layout import Layout
from disco_ner.training.fine_tuning import with_old_labels

_FEW_NOTES, _LITTLE_TEXT = 100, 200_000  # up to here, a tenth is too little to hold out
_TELLING_LENGTH = 8  # a sentence of fewer tokens repeats by chance


@dataclass(frozen=True)
class Data:
    """A corpus that is ready for training. `settings` have any limits raised to suit it.

    With `by_folds`, dev is the training documents themselves, to be cross-validated. `kept` lists the labels
    whose entities a parent model added.
    """

    settings: AnySettings
    documents: Sequence[Document]
    sentences: Sequence[Sentence]
    dev: Sequence[Layout]
    by_folds: bool
    kept: Sequence[str]

    @property
    def apart_from_dev(self) -> Sequence[Sentence]:
        """The training sentences, unless they serve as dev too."""
        return () if self.by_folds else self.sentences

    def digest(self, network: Network, parent: Network | None) -> str:
        """What tells a checkpoint that the data changed: a digest of texts, gold and all other files read."""
        digest = hashlib.sha256(ascii(network.tables).encode())
        for fixed in chain(network.buffers(), parent.state_dict().values() if parent else ()):
            digest.update(fixed.cpu().numpy().tobytes())
        for document in chain(self.documents, (layout.document for layout in self.dev)):
            digest.update(ascii((document.text, [entity.key for entity in document.entities])).encode())
        return digest.hexdigest()


def prepare(
    documents: Iterable[Document],
    dev: Iterable[Document] | None,
    settings: AnySettings,
    seed: int,
    labels: LabelChoice,
    unannotated: Unannotated,
    *,
    may_fold: bool = False,
    keeping: Network | None = None,
) -> Data:
    """Check a corpus and cut it into sentences, and log what a user should know before training starts.

    `keeping` is a parent model whose labels stay, even if the corpus lacks them.
    """
    training = annotated_only(labels.apply(documents), unannotated, "training")
    known = {entity.label for document in training for entity in document.entities}
    by_folds = may_fold and dev is None and len(training) <= _FEW_NOTES
    by_folds = by_folds and sum(len(document.text) for document in training) <= _LITTLE_TEXT
    if dev is not None:
        held_out = annotated_only(labels.apply(dev, check=False), unannotated, "dev")
    elif len({document.text for document in training}) < 2:
        raise DiscoError("Training needs at least two different documents. Add some, or pass --dev.")
    elif by_folds:
        held_out = training
    else:
        training, held_out = hold_out(training, settings.text.dev_share, seed)
        log.info("No dev corpus was given, so %d of the documents are held out as one.", len(held_out))

    if keeping and (kept := [label for label in keeping.labels if label not in known]):
        log.info("The first model marks %s in these notes, so that the new one keeps it.", ", ".join(kept))
        training, held_out = (with_old_labels(part, keeping, kept) for part in (training, held_out))
    else:
        kept = []
    layouts, dev_layouts = (_layouts(part, settings.text) for part in (training, held_out))
    sentences = [sentence for layout in layouts for sentence in layout.sentences()]
    if not any(sentence.mentions for sentence in sentences):
        raise DiscoError("The training sentences hold no entities. Check the corpus with disco-ner inspect.")
    if not any(layout.document.entities for layout in dev_layouts):
        raise DiscoError(
            "The dev documents hold no entities. Pass a --dev that has some, or raise dev_share."
        )
    log.info("Training on %s sentences of %s documents.", f"{len(sentences):,}", f"{len(training):,}")
    if settings.text.discontinuous_sentences_only:
        log.info("All have a discontinuous entity. --set discontinuous_sentences_only=false adds the rest.")
    if empty := [document.id for document in training if not document.entities]:
        log.info(
            "%d of them hold no entities, and teach the model to find none: %s.", len(empty), some_of(empty)
        )
    settings = covering(layouts, settings)
    if isinstance(settings.model, TwoStageSettings) and (limits := settings.model.limits).coverage:
        most, longest = limits.max_segments, limits.max_segment_length
        log.info("An entity may have %d segments of up to %d tokens.", most, longest)
    log.info("%s", ceiling(layouts, settings))
    _report_overlap(training, sentences, [] if by_folds else dev_layouts)
    taught = {entity.label for document in training for entity in document.entities}
    if unseen := sorted({e.label for document in held_out for e in document.entities} - taught):
        log.warning("These dev labels are not in training and will be missed: %s.", ", ".join(unseen))
    return Data(settings, training, sentences, dev_layouts, by_folds, kept)


def _layouts(documents: Sequence[Document], settings: TextSettings) -> list[Layout]:
    if not settings.discontinuous_sentences_only:
        return [Layout(document, settings.window) for document in documents]
    subsets = ((document, matching.discontinuous_sentences(document)) for document in documents)
    return [
        Layout(
            replace(document, entities=matching.within(document.entities, ranges)), settings.window, ranges
        )
        for document, ranges in subsets
    ]


def _report_overlap(
    training: Sequence[Document], sentences: Sequence[Sentence], dev: Sequence[Layout]
) -> None:
    texts = {" ".join(document.text.split()) for document in training} - {""}
    if copies := [layout.document.id for layout in dev if " ".join(layout.document.text.split()) in texts]:
        log.warning(
            "%d dev documents have the same text as a training document, which flatters dev scores: %s.",
            len(copies),
            some_of(copies),
        )
    seen = {sentence.words for sentence in sentences}
    long = [s.words for layout in dev for s in layout.sentences() if len(s.words) >= _TELLING_LENGTH]
    if repeats := sum(words in seen for words in long):
        log.warning(
            "%d of the %d dev sentences of %d tokens or more are also in training.",
            repeats,
            len(long),
            _TELLING_LENGTH,
        )
