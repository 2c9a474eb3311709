"""Scoring predictions against gold, in characters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from disco_ner.core import DiscoError, Document, id_of, log, some_of
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import Unannotated, annotated_only
from disco_ner.evaluation import matching
from disco_ner.evaluation.attributes import AttributeScores, attribute_scores
from disco_ner.evaluation.concepts import ConceptScores, concept_scores
from disco_ner.evaluation.counts import Counts, Figures
from disco_ner.evaluation.lenient import LenientScores, lenient_scores
from disco_ner.evaluation.reliability import calibration_error
from disco_ner.text.respacing import TOKENIZED, respaced

RULES = {
    "strict": matching.strict,
    "relaxed": matching.relaxed,
    "discontinuous": matching.discontinuous,
    "overlapping": matching.overlapping,
}


@dataclass(frozen=True)
class Scores(Figures):
    """Micro-averaged counts. `labels` gives each label the first four rows, as if it stood alone.

    There are `concepts` or `attributes` only if the gold and the predictions both have some.
    """

    strict: Counts
    relaxed: Counts
    discontinuous: Counts
    overlapping: Counts
    discontinuous_sentences: Counts
    labels: Mapping[str, Mapping[str, Counts]]
    calibration_error: float | None
    lenient: LenientScores
    concepts: ConceptScores | None
    attributes: AttributeScores | None = None

    def rows(self) -> dict[str, Counts]:
        return {name: getattr(self, name) for name in (*RULES, "discontinuous_sentences")}


def evaluate(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    labels: str | Sequence[str] | None = None,
    unannotated: Unannotated = "refuse",
) -> Scores:
    """Score predictions against gold documents with the same ids and texts, in any order."""
    return score(paired(gold, predicted, labels, unannotated))


def score(pairs: Sequence[tuple[Document, Document]], *, linked: bool = False) -> Scores:
    """Score pairs of gold and predictions. With `linked`, concepts count even if none is predicted."""
    rows: dict[str, Counts] = dict.fromkeys(RULES, Counts())
    label_rows: dict[str, dict[str, Counts]] = defaultdict(lambda: dict.fromkeys(RULES, Counts()))
    subset = Counts()
    for truth, guess in pairs:
        truths, guesses = matching.by_label(truth.entities), matching.by_label(guess.entities)
        for name, rule in RULES.items():
            rows[name] += rule(truth.entities, guess.entities)
            for label in truths.keys() | guesses.keys():
                label_rows[label][name] += rule(truths[label], guesses[label])
        ranges = matching.discontinuous_sentences(truth)
        subset += matching.strict(
            matching.within(truth.entities, ranges), matching.within(guess.entities, ranges)
        )
    wanted, given = (
        {id_of(c) for pair in pairs for e in pair[side].entities for c in e.concepts} - {""}
        for side in (0, 1)
    )
    if given and not wanted:
        log.info("The gold has no concepts, so those of the predictions are not scored.")
    elif wanted and given and wanted.isdisjoint(given):
        log.warning(
            "No predicted concept id, such as %s, is among the gold's, such as %s. --mapping "
            "can reconcile them.",
            min(given),
            min(wanted),
        )
    return Scores(
        **rows,
        discontinuous_sentences=subset,
        labels=dict(sorted(label_rows.items())),
        calibration_error=calibration_error(pairs),
        lenient=lenient_scores(pairs),
        concepts=concept_scores(pairs) if wanted and (given or linked) else None,
        attributes=attribute_scores(pairs),
    )


def paired(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    labels: str | Sequence[str] | None = None,
    unannotated: Unannotated = "refuse",
) -> list[tuple[Document, Document]]:
    """Each gold document with its prediction. Any mismatch is an error, since it would skew the score."""
    choice = LabelChoice.parse(labels)
    truths = _by_id(choice.apply(gold), "gold")
    usable = annotated_only(truths.values(), unannotated, "gold")
    if not usable:
        raise DiscoError("The gold corpus has no annotated documents. Check its path.")
    given = list(choice.for_predictions().apply(predicted, check=False))
    if given and all(isinstance(document.extra.get(TOKENIZED), dict) for document in given):
        same = sorted((d.id, d.text) for d in given) == sorted((d.id, d.text) for d in truths.values())
        given = given if same else list(respaced(given, list(truths.values())))
    guesses = _by_id(given, "predicted")
    missing = [truth.id for truth in usable if truth.id not in guesses]
    unknown = [id for id in guesses if id not in truths]
    if missing or unknown:
        problems = [f"there is no prediction for {some_of(missing)}"] if missing else []
        problems += [f"there is no gold for {some_of(unknown)}"] if unknown else []
        raise DiscoError(
            f"The document ids differ: {'; '.join(problems)}. Predict on the gold corpus itself."
        )
    pairs = [(truth, guesses[truth.id]) for truth in usable]
    for truth, guess in pairs:
        if truth.text != guess.text:
            at = next(i for i, (a, b) in enumerate(zip_longest(truth.text, guess.text)) if a != b)
            raise DiscoError(
                f"Document {truth.id}: the predicted text differs from the gold's at character "
                f"{at}. Predict on the gold corpus itself."
            )
    if bare := [guess.id for _, guess in pairs if not guess.annotated]:
        log.warning("These predicted documents have no annotations and count as empty: %s.", some_of(bare))
    known, used = ({e.label for pair in pairs for e in pair[side].entities} for side in (0, 1))
    if used - known:
        log.warning(
            "The gold has no label %s. --labels can rename labels or leave them out.",
            some_of(sorted(used - known)),
        )
    return pairs


def _by_id(documents: Iterable[Document], role: str) -> dict[str, Document]:
    found: dict[str, Document] = {}
    for document in documents:
        if document.id in found:
            raise DiscoError(f"Two {role} documents have the id {document.id}. Give each its own.")
        found[document.id] = document
    return found
