"""Tables with a row for each entity: CSV, TSV, and the rows of a DataFrame."""

import codecs
import csv
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any, Self

from disco_ner.core import Document, id_of
from disco_ner.corpus.attributes import names_in
from disco_ner.corpus.subsets import in_groups
from disco_ner.io.notices import Notices

_PLACE = ("id", "label", "text", "start", "end", "fragments")
COLUMNS = (*_PLACE, "score", "concept_id", "concept_name", "attributes")
_OF_CONCEPTS = ("probability", "release", "billable", "code", "standard_ids")
_SAMPLE = 1_000_000  # characters of the first notes, whose attributes get columns
_FORMULA = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Further:
    """The last columns: for each attribute, its probability, and each further field of the concepts.

    A name that is taken, such as the notes' own "time", gets "entity_" before it.
    """

    attributes: Mapping[str, str]
    probabilities: Mapping[str, str]
    concepts: Mapping[str, str]

    @classmethod
    def of(cls, documents: Sequence[Document], taken: Collection[str]) -> Self:
        entities = [entity for document in documents for entity in document.entities]
        judged = {name for entity in entities for name in entity.attribute_probabilities}
        given = {name for entity in entities for concept in entity.concepts for name in concept}
        used = {name.casefold() for name in taken}

        def free(column: str) -> str:
            while column.casefold() in used:
                column = f"entity_{column}"
            used.add(column.casefold())
            return column

        attributes = {name: free(str(name)) for name in names_in(documents)}
        return cls(
            attributes,
            {name: free(f"{column}_probability") for name, column in attributes.items() if name in judged},
            {name: free(f"concept_{name}") for name in _OF_CONCEPTS if name in given},
        )

    @property
    def header(self) -> list[str]:
        pairs = ((column, self.probabilities.get(name)) for name, column in self.attributes.items())
        return [*filter(None, chain.from_iterable(pairs)), *self.concepts.values()]


def entity_rows(document: Document, further: Further) -> Iterator[dict[str, Any]]:
    """A row for each entity, with the document's other fields.

    Several concepts have | between them.
    """
    for entity in document.entities:
        concepts = entity.chosen_concepts
        values = (
            *(document.id, entity.label, entity.text, entity.start, entity.end),
            [list(fragment) for fragment in entity.fragments],
            entity.score,
            "|".join(id_of(concept) for concept in concepts) or None,
            "|".join(str(concept.get("name") or "") for concept in concepts) or None,
            dict(entity.attributes),
        )
        row = {**other_fields(document), **dict(zip(COLUMNS, values, strict=True))}
        row |= {column: entity.attributes.get(name) for name, column in further.attributes.items()}
        row |= {column: entity.attribute_probabilities.get(n) for n, column in further.probabilities.items()}
        for name, column in further.concepts.items():
            own = [" ".join(map(str, v)) if isinstance(v := c.get(name), list) else v for c in concepts]
            row[column] = (
                own[0] if len(own) == 1 else "|".join("" if v is None else str(v) for v in own) or None
            )
        yield row


def other_fields(document: Document) -> dict[str, Any]:
    return {f"document_{name}" if name in COLUMNS else name: value for name, value in document.extra.items()}


def inert(value: Any) -> Any:
    """Put an apostrophe before a value that a spreadsheet would otherwise run as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices, *, delimiter: str) -> None:
    """A row for each entity. The first document's other fields get columns, and so do the first entities'."""
    documents = iter(documents)
    first = list(islice(documents, 1))
    fields = [name for document in first for name in other_fields(document)]
    having = _with_rows(chain(first, documents), fields, notices)
    sample = next(in_groups(having, _SAMPLE), [])
    further = Further.of(sample, [*COLUMNS, *fields])

    def rows(document: Document) -> Iterator[dict[str, Any]]:
        for name in set(names_in([document])) - further.attributes.keys():
            notices.add(f'documents whose attribute "{name}" is only in the column attributes', document.id)
        for entity in document.entities:
            notices.add("entities with other fields", document.id, bool(entity.extra))
            runners_up = len(entity.concepts) - len(entity.chosen_concepts)
            notices.add("runners-up among concepts, and any with no id", document.id, runners_up)
            for name in {
                n for c in entity.concepts for n in _OF_CONCEPTS if n in c
            } - further.concepts.keys():
                notices.add(f'concepts with the field "{name}"', document.id)
        return entity_rows(document, further)

    header = [*COLUMNS, *fields, *further.header]
    write_table(header, chain.from_iterable(map(rows, chain(sample, having))), stream, delimiter)


def write_table(
    header: Sequence[str],
    rows: Iterable[Mapping[str, Any]],
    stream: IO[bytes],
    delimiter: str,
    *,
    for_excel: bool = True,
) -> None:
    """`for_excel` gives a byte-order mark, by which it knows UTF-8, and keeps cells from being formulas."""
    writer = csv.writer(
        codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(stream, "replace"), delimiter=delimiter
    )
    cell = _cell if for_excel else lambda value: value
    writer.writerow(map(cell, header))
    writer.writerows([cell(row.get(name)) for name in header] for row in rows)


def _with_rows(
    documents: Iterable[Document], fields: Collection[str], notices: Notices
) -> Iterator[Document]:
    for document in documents:
        notices.add("documents with no entities, which have no row", document.id, not document.entities)
        for name in other_fields(document).keys() - fields:
            notices.add(f'documents with the field "{name}"', document.id)
        if document.entities:
            yield document


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return inert(value)
