"""Scoring concepts: end to end, and as ShARe's task B does."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from disco_ner.core import Document, Entity, id_of
from disco_ner.evaluation.counts import Counts, Figures, Share
from disco_ner.evaluation.lenient import KINDS, recall_by_kind
from disco_ner.evaluation.matching import Coverage, clusters


@dataclass(frozen=True)
class ConceptScores(Figures):
    """How well entities were given their concepts.

    `end_to_end` and `recall` count only entities that have a concept. In task B, having none is an answer
    too.
    """

    end_to_end: Counts
    recall: dict[str, Share]
    task_b_strict: Share
    task_b_relaxed: Share


def concept_scores(pairs: Iterable[tuple[Document, Document]]) -> ConceptScores:
    counts, recall, exact, total = Counts(), dict.fromkeys(KINDS, Share()), Share(), 0
    for gold, predicted in pairs:
        found = [
            truth for cluster in clusters(gold.entities, predicted.entities) for truth in _served(*cluster)
        ]
        wanted, given = (
            sum(bool(e.concept_ids) for e in gold.entities),
            sum(len(_answers(e)) for e in predicted.entities),
        )
        counts += Counts(len(found), given - len(found), wanted - len(found))
        for kind, share in recall_by_kind(
            gold.entities, found, lambda entity: bool(entity.concept_ids)
        ).items():
            recall[kind] += share
        answers = {entity.key: entity.concept_ids[:1] for entity in predicted.entities}
        for truth in gold.entities:
            if (answer := answers.get(truth.key)) is not None:
                exact += Share(int(answer[0] in truth.concept_ids if answer else not truth.concept_ids), 1)
        total += len(gold.entities)
    return ConceptScores(counts, recall, Share(exact.right, total), exact)


def _answers(entity: Entity) -> list[str]:
    """The ids that a prediction is scored by: its first concept, or if it was split, each part's first."""
    answers: dict[str, str] = {}
    for concept in entity.chosen_concepts:
        answers.setdefault(str(concept.get("part")), id_of(concept))
    return list(answers.values())


def _served(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Iterator[Entity]:
    """The gold entities that count as found, in the one-to-one pairing with predictions that finds most.

    A prediction can pair with a gold entity if it has its label and concept, and overlaps it.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    guesses = [(e.label, id, Coverage(e.fragments)) for e in predicted for id in _answers(e)]
    fits = [
        [
            label == e.label and id in e.concept_ids and text.touches(e.fragments)
            for label, id, text in guesses
        ]
        for e in gold
    ]
    if any(map(any, fits)):
        partners = maximum_bipartite_matching(csr_array(fits), "column")
        yield from (truth for truth, partner in zip(gold, partners, strict=True) if partner >= 0)
