"""What is particular to going on from a trained model, which is mostly done with few notes."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace

from disco_ner.core import Document, Mention, Sentence, counted, log
from disco_ner.corpus.subsets import split
from disco_ner.models.base import Network
from disco_ner.settings import flat
from disco_ner.settings.training import AdamSettings
from disco_ner.settings.whole import AnySettings
from disco_ner.text.layout import Layout, annotated
from disco_ner.training.adam import Adam
from disco_ner.training.loop import epoch
from disco_ner.training.progress import DevCounts

FOLDS = 3
_SENTENCES_READ, _FEWEST_EPOCHS, _MOST_EPOCHS = 6000, 4, 20
_SCHEDULE = {
    "learning_rate": 0.002,
    "output_rate": 10,
    "warmup": 0.1,
    "l2": 0.0,
    "averaging": 0.0,
}
_STEPS, _SMALLEST_BATCH, _LARGEST_BATCH = 300, 2, 16  # a new label needs about so many steps
_DONATED = 0.3  # the share of a new label's mentions that an old label must overlap

Proposed = list[list[Mention]]


def scheduled(settings: AnySettings, sentences: int, given: Collection[str]) -> AnySettings:
    """A schedule that follows the amount of data, in place of the parent's. What is `given` stands."""
    epochs = max(_FEWEST_EPOCHS, min(_MOST_EPOCHS, round(_SENTENCES_READ / sentences)))
    own: dict[str, float] = {"epochs": epochs, "patience": _MOST_EPOCHS}
    # Not from the epochs that are given, which may change when a run is resumed.
    batch = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, sentences * epochs // _STEPS))
    own |= _SCHEDULE | {"batch_size": batch} if settings.encoder.kind == "lstm" else {}
    return flat.changed(settings, **{name: value for name, value in own.items() if name not in given})


def with_old_labels(
    documents: Sequence[Document], parent: Network, labels: Collection[str]
) -> list[Document]:
    """With the parent's entities of these labels added, so that the notes do not teach it to find none."""
    layouts = [Layout(replace(one, entities=()), parent.settings.text.window) for one in documents]
    found = annotated(layouts, parent.predict([s for layout in layouts for s in layout.sentences()]))
    return [
        replace(one, entities=[*one.entities, *(e for e in theirs.entities if e.label in labels)])
        for one, theirs in zip(documents, found, strict=True)
    ]


def donors(parent: Network, sentences: Sequence[Sentence]) -> dict[str, str]:
    """For each new label that marks much the same words as an old one, that old one.

    Any other new label would only learn from an old one to mark what it should not.
    """
    totals, overlaps = Counter[str](), Counter[tuple[str, str]]()
    marked = [s for s in sentences if any(mention.label not in parent.labels for mention in s.mentions)]
    for sentence, found in zip(marked, parent.predict(marked), strict=True):
        for mention in (mention for mention in sentence.mentions if mention.label not in parent.labels):
            totals[mention.label] += 1
            overlaps.update({(mention.label, one.label) for one in found if one.tokens & mention.tokens})
    return {
        new: old for (new, old), count in reversed(overlaps.most_common()) if count >= _DONATED * totals[new]
    }


def cross_validated(network: Network, layouts: Sequence[Layout], seed: int) -> list[Proposed]:
    """For each epoch, what each sentence got from a copy of the network that trained on other notes."""
    settings, sentences = network.settings, [layout.sentences() for layout in layouts]
    assert isinstance(settings.optimizer, AdamSettings)
    documents, epochs = [layout.document for layout in layouts], settings.schedule.epochs
    folds = min(FOLDS, len({document.text for document in documents}))
    found: list[list[Proposed]] = [[[] for _ in layouts] for _ in range(epochs)]
    for fold, part in enumerate(split(documents, [1 / folds] * folds, seed, lambda one: one.text), 1):
        log.info("Cross-validation: part %d of %d.", fold, folds)
        texts = {document.text for document in part}
        held_out = [at for at, document in enumerate(documents) if document.text in texts]
        training = [
            s for one, own in zip(documents, sentences, strict=True) if one.text not in texts for s in own
        ]
        learner = Adam(deepcopy(network).to(network.device), training, settings.optimizer, epochs)
        for number, own in enumerate(found, 1):
            epoch(learner, number, seed)
            with learner.final_weights():
                proposed = iter(learner.network.propose([s for at in held_out for s in sentences[at]]))
            for at in held_out:
                own[at] = [next(proposed) for _ in sentences[at]]
    return [[mentions for note in notes for mentions in note] for notes in found]


def renamed(found: Proposed, donors: Mapping[str, str], labels: Collection[str]) -> Proposed:
    """A parent's mentions under the new labels, so that it is scored fairly on a corpus with other names."""
    names = {old: new for new, old in donors.items()} | {label: label for label in labels}
    return [[replace(m, label=names[m.label]) for m in own if m.label in names] for own in found]


def report(before: DevCounts, after: DevCounts, notes: int, *, by_folds: bool) -> None:
    how = "by cross-validation on" if by_folds else "on the held-out"
    first, second = (
        f"{100 * own.strict.f1:.1f} {when}"
        + f" (discontinuous {100 * own.discontinuous.f1:.1f})"
        * (own.discontinuous.tp + own.discontinuous.fn > 0)
        for own, when in ((before, "before"), (after, "after"))
    )
    log.info("F1 %s %s: %s, and %s.", how, counted(notes, "note"), first, second)
    if after.strict.f1 < before.strict.f1 + 0.005:
        log.warning("The new model is no better than the first. Keep that one, or correct more notes.")
