"""Scoring linkers: on the coded wordings of the notes, on whole notes' problems, and on GSC+."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from disco_ner import Document, Entity, Linker, Pipeline
from disco_ner.core import assertion_of
from disco_ner.evaluation.counts import Counts
from disco_ner.linking.names import clean
from disco_ner.linking.terminology import NO_CODE
from experiments.notes.corpus import HERE

Answers = Mapping[str, Sequence[str]]
"""For each clean wording, every acceptable code, best first."""


def answers(part: str) -> Answers:
    lines = (HERE / "codes" / f"{part}.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {clean(wording): codes.split() for wording, _, codes in (line.split("\t") for line in lines)}


def outcomes(linked: Iterable[Document], key: Answers) -> list[tuple[Entity, Sequence[str]]]:
    return [(entity, key[clean(entity.text)]) for document in linked for entity in document.entities]


def is_right(entity: Entity, codes: Sequence[str]) -> bool:
    return any(id[:3] == code[:3] for id in entity.concept_ids for code in codes)


def tally(judged: Iterable[tuple[Entity, Sequence[str]]]) -> dict[str, int]:
    """Precision is `right` of `given`, recall is `found` of `wanted`, and `whole` codes are of `given`."""
    counts: Counter[str] = Counter()
    for entity, codes in judged:
        wanted, right, ids = codes[0] != NO_CODE, is_right(entity, codes), entity.concept_ids
        counts.update(given=len(ids), right=int(right), wanted=int(wanted), found=int(wanted and right))
        counts.update(whole=sum(id in codes for id in ids))
    return dict(counts)


def recall_at(judged: Sequence[tuple[Entity, Sequence[str]]], precision: float) -> float:
    """The best recall that any cut gives at this precision or more."""

    def confidence(entity: Entity) -> float:
        return max((c.get("probability", c["score"]) for c in entity.concepts), default=-1)

    wanted = sum(codes[0] != NO_CODE for _, codes in judged)
    ranked = sorted(((confidence(e), is_right(e, c), c[0] != NO_CODE) for e, c in judged), reverse=True)
    best, right, found = 0.0, 0, 0
    for given, (cut, correct, counts) in enumerate(ranked, 1):
        right, found = right + correct, found + (correct and counts)
        if cut >= 0 and right >= precision * given and (given == len(ranked) or ranked[given][0] < cut):
            best = found / wanted
    return best


def problem_counts(pipeline: Pipeline, notes: Sequence[Document], key: Answers) -> list[int]:
    """A note's problems are the categories of its mentions that are present and the patient's."""

    def affirmed(document: Document) -> list[Entity]:
        present = (e for e in document.entities if assertion_of(e.attributes) == "present")
        return [entity for entity in present if entity.attributes.get("subject") != "other"]

    total = Counts()
    for gold, found in zip(notes, pipeline.pipe(notes), strict=True):
        options = [[code[:3] for code in key[clean(entity.text)]] for entity in affirmed(gold)]
        given = {id[:3] for entity in affirmed(found) for id in entity.concept_ids}
        missed = {own[0] for own in options if own[0] != NO_CODE and given.isdisjoint(own)}
        right = given.intersection(code for own in options for code in own)
        total += Counts(len(right), len(given - right), len(missed))
    return list(astuple(total))


def codiesp_counts(pipeline: Pipeline, cases: Sequence[Document]) -> list[int]:
    """The categories of all a case's mentions, against the `codes` that clinical coders gave it."""
    total = Counts()
    for case in pipeline.pipe(cases):
        given = {id[:3] for entity in case.entities for id in entity.concept_ids}
        wanted = {code[:3].upper() for code in case.extra["codes"]}
        total += Counts(len(given & wanted), len(given - wanted), len(wanted - given))
    return list(astuple(total))


def gsc(file: Path) -> list[Document]:
    """GSC+ as PhenoTagger has it: an id, a text and a line for each mention, with blank lines between."""
    documents = []
    for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
        id, text, *lines = block.split("\n")
        rows = (line.split("\t") for line in lines)
        entities = [Entity("HPO", [(int(a), int(b))], extra={"gold": gold}) for a, b, _, gold in rows]
        documents.append(Document(id, text, entities))
    return documents


def gsc_counts(linker: Linker, documents: Sequence[Document]) -> list[int]:
    """How many mentions got the right concept, how many got one, and how many there are."""
    entities = [entity for document in linker.pipe(documents) for entity in document.entities]
    right = sum(entity.concept_ids == [entity.extra["gold"]] for entity in entities)
    return [right, sum(bool(entity.concepts) for entity in entities), len(entities)]
