"""Scoring attributes: each value, and whole entities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from disco_ner.core import Document, Entity, log
from disco_ner.corpus.attributes import Attribute, is_categorical, names_in, value_of
from disco_ner.evaluation.counts import Counts, Figures
from disco_ner.evaluation.reliability import expected_error


@dataclass(frozen=True)
class AttributeScores(Figures):
    """How well entities were given the attributes that both the gold and the predictions have.

    `values` has each value of each attribute, counted on the entities that were found exactly, so that it
    measures the attributes alone. `whole` is the strict score with all those attributes right as well.
    """

    values: Mapping[str, Mapping[str, Counts]]
    whole: Counts
    calibration_error: float | None


def attribute_scores(pairs: Sequence[tuple[Document, Document]]) -> AttributeScores | None:
    gold, predicted = [truth for truth, _ in pairs], [guess for _, guess in pairs]
    wanted, given = names_in(gold), names_in(predicted)
    judged = {name for d in predicted for entity in d.entities for name in entity.attribute_probabilities}
    shared = [Attribute.of(name, gold) for name in wanted if name in given]
    if not (attributes := [a for a in shared if a.name in judged or is_categorical(a, gold)]):
        if wanted and given:
            log.info("The gold and the predictions share no categorical attribute, so none is scored.")
        return None
    found: list[tuple[Entity, Entity]] = []
    for truths, guesses in pairs:
        by_key = {entity.key: entity for entity in guesses.entities}
        found += ((truth, by_key[truth.key]) for truth in truths.entities if truth.key in by_key)
    values, wrong, claims = {}, set(), []
    for attribute in attributes:
        name = attribute.name
        outcomes: Counter[tuple[str | None, str | None]] = Counter()
        for at, (truth, guess) in enumerate(found):
            if attribute.known_for(truth):
                right, answer = _spelt(truth, name), _spelt(guess, name)
                outcomes[right, answer] += 1
                wrong |= {at} if right != answer else set()
                if name in guess.attribute_probabilities:
                    claims.append((guess.attribute_probabilities[name], right == answer))
        seen = dict.fromkeys(value for outcome, _ in outcomes.most_common() for value in outcome if value)
        values[name] = {value: _counts(outcomes, value) for value in seen}
    tp, (truths_in_all, guesses_in_all) = (
        len(found) - len(wrong),
        (sum(len(d.entities) for d in side) for side in (gold, predicted)),
    )
    return AttributeScores(
        values, Counts(tp, guesses_in_all - tp, truths_in_all - tp), expected_error(claims)
    )


def _spelt(entity: Entity, name: str) -> str | None:
    """Formats differ in whether true and 1 are strings."""
    value = value_of(entity, name)
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _counts(outcomes: Counter[tuple[str | None, str | None]], value: str) -> Counts:
    tp = outcomes[value, value]
    wanted, given = (sum(n for outcome, n in outcomes.items() if outcome[side] == value) for side in (0, 1))
    return Counts(tp, given - tp, wanted - tp)
