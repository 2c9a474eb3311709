"""Which of a corpus's attributes can be learnt, and what it means when an entity lacks one."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from disco_ner.core import DiscoError, Document, Entity, log, some_of
from disco_ner.core.attributes import VALUES

Value = str | bool | int | None
"""One class of an attribute. None stands for leaving it unset."""

_MOST_VALUES, _LEAST_REPEATS, _LONGEST_VALUE = 20, 2, 3  # the last in words
_OFFSETS = re.compile(r"\d+-\d+(?:, *\d+-\d+)*")
_CONSTANT = "they never vary"
_NEARLY_ALWAYS = 0.95


@dataclass(frozen=True)
class Attribute:
    """A categorical attribute. Entities with one of the `exempt` labels never have it.

    An attribute such as brat's `Negated` is left unset where it does not hold, and None is then among its
    `values`. Otherwise an entity that lacks it was not labelled, and is neither learnt from nor scored.
    """

    name: str
    values: tuple[Value, ...]
    exempt: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, documents: Sequence[Document]) -> Self:
        having = [[e for e in document.entities if value_of(e, name) is not None] for document in documents]
        labels = {entity.label for entities in having for entity in entities}
        # Notes with none of our own attributes were not labelled for them. Any other may just not apply.
        using = [
            one for one, entities in zip(documents, having, strict=True) if entities or name not in VALUES
        ]
        eligible = sum(entity.label in labels for document in using for entity in document.entities)
        counts = Counter(value_of(entity, name) for entities in having for entity in entities)
        values = sorted(counts, key=lambda value: (-counts[value], str(value)))
        optional = values == [True] or counts.total() < _NEARLY_ALWAYS * eligible
        exempt = {entity.label for document in using for entity in document.entities} - labels
        return cls(name, (*[None] * optional, *values), tuple(sorted(exempt)))

    def known_for(self, entity: Entity) -> bool:
        """Whether a gold entity says which value this has."""
        return entity.label not in self.exempt and (
            None in self.values or value_of(entity, self.name) is not None
        )


def value_of(entity: Entity, name: str) -> Value:
    """An entity's value as a class. A data frame writes 1 as 1.0, and a missing value as NaN."""
    value = entity.attributes.get(name)
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value if isinstance(value, str | int) and value != "" else None


def names_in(documents: Iterable[Document]) -> list[str]:
    """The names of the entities' attributes, in the order that they first appear."""
    return list(dict.fromkeys(name for d in documents for entity in d.entities for name in entity.attributes))


def to_learn(
    documents: Sequence[Document], choice: str | Sequence[str] | None, inherited: Collection[str]
) -> list[Attribute]:
    """The attributes that `choice` names, or else all the categorical ones. It logs which, and why."""
    found = names_in(documents)
    if (named := chosen_names(choice)) is not None:
        if absent := [name for name in named if name not in found and name not in inherited]:
            raise DiscoError(
                f"--attributes names {', '.join(absent)}, which no training entity has. "
                f"They have: {', '.join(found) or 'none'}."
            )
        found = [name for name in named if name in found]
    attributes, refused = [], defaultdict(list)
    for name in found:
        attribute = Attribute.of(name, documents)
        given = _given(name, documents)
        if not any(value is not None for value in attribute.values) or any(map(_is_compound, given)):
            refused["their values are not words or whole numbers"].append(name)
        elif named is None and name not in inherited and (reason := _unsuitable(attribute, len(given))):
            refused[reason].append(name)
        else:
            attributes.append(attribute)
    for reason, names in refused.items():
        if named:
            raise DiscoError(f"Cannot learn the attributes {some_of(names)}: {reason}. Leave them out.")
        log.info("These attributes are left alone, since %s: %s.", reason, some_of(names, 12))
    if attributes:
        described = ", ".join(f"{a.name} ({len(a.values)} classes)" for a in attributes)
        log.info("Attributes to learn: %s. --attributes chooses among them.", described)
    return attributes


def chosen_names(choice: str | Sequence[str] | None) -> list[str] | None:
    """The names in `A,B`. There are none in "none", and None means that nothing was chosen."""
    if choice is None:
        return None
    names = [name.strip() for name in (choice.split(",") if isinstance(choice, str) else choice)]
    return [] if names == ["none"] else list(dict.fromkeys(filter(None, names)))


def is_categorical(attribute: Attribute, documents: Sequence[Document]) -> bool:
    """Whether it has a few short values, and is no free text, id or measurement."""
    given = _given(attribute.name, documents)
    return not any(map(_is_compound, given)) and _unsuitable(attribute, len(given)) in (None, _CONSTANT)


def _given(name: str, documents: Sequence[Document]) -> list[Any]:
    return [e.attributes[name] for d in documents for e in d.entities if name in e.attributes]


def _is_compound(value: Any) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, float) and value % 1 > 0)


def _unsuitable(attribute: Attribute, uses: int) -> str | None:
    words = [str(value) for value in attribute.values if value is not None]
    if len(attribute.values) == 1:
        return _CONSTANT
    if any(map(_OFFSETS.fullmatch, words)):
        return "they hold offsets"
    varied = len(words) > _MOST_VALUES or (len(words) > 2 and uses < _LEAST_REPEATS * len(words))
    return (
        "they hold free text or ids"
        if varied or any(len(w.split()) > _LONGEST_VALUE for w in words)
        else None
    )
