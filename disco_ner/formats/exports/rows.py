"""Tables with a row for each entity: CSV, TSV, and the rows of a DataFrame."""

import csv
import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any

from disco_ner.core import Document, id_of
from disco_ner.corpus.attributes import names_in
from disco_ner.corpus.subsets import in_groups
from disco_ner.io.notices import Notices

_PLACE = ("id", "label", "text", "start", "end", "fragments")
COLUMNS = (*_PLACE, "score", "concept_id", "concept_name", "attributes")
_SAMPLE = 1_000_000  # characters of the first notes, whose attributes get columns
_FORMULA = ("=", "+", "-", "@")


def entity_rows(document: Document, attributes: Mapping[str, tuple[str, str]]) -> Iterator[dict[str, Any]]:
    """A row for each entity, with the document's other fields and the columns of `attribute_columns`.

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
        for name, (value, probability) in attributes.items():
            row[value] = entity.attributes.get(name)
            if probability:
                row[probability] = entity.attribute_probabilities.get(name)
        yield row


def attribute_columns(documents: Sequence[Document], taken: Collection[str]) -> dict[str, tuple[str, str]]:
    """For each attribute, the names of its column and of its probability's, which is "" if it has none.

    A name that is `taken`, such as the notes' own "time", gets "entity_" before it.
    """
    judged = {name for d in documents for entity in d.entities for name in entity.attribute_probabilities}
    used, columns = {name.casefold() for name in taken}, {}
    for name in names_in(documents):
        column = str(name)
        while used & {column.casefold(), f"{column}_probability".casefold()}:
            column = f"entity_{column}"
        columns[name] = column, f"{column}_probability" if name in judged else ""
        used |= {title.casefold() for title in columns[name]}
    return columns


def other_fields(document: Document) -> dict[str, Any]:
    return {f"document_{name}" if name in COLUMNS else name: value for name, value in document.extra.items()}


def inert(value: Any) -> Any:
    """Put an apostrophe before a value that a spreadsheet would otherwise run as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices, *, delimiter: str) -> None:
    """Write a row for each entity, after a byte-order mark for Excel.

    The first document's other fields become further columns, and then the first entities' attributes.
    """
    documents = iter(documents)
    first = list(islice(documents, 1))
    fields = [name for document in first for name in other_fields(document)]
    having = _with_rows(chain(first, documents), fields, notices)
    sample = next(in_groups(having, _SAMPLE), [])
    attributes = attribute_columns(sample, [*COLUMNS, *fields])
    header = [*COLUMNS, *fields, *filter(None, chain.from_iterable(attributes.values()))]
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    writer.writerow(map(_cell, header))
    stream.write(buffer.getvalue().encode("utf-8-sig", "replace"))
    for document in chain(sample, having):
        for name in set(names_in([document])) - attributes.keys():
            notices.add(f'documents whose attribute "{name}" is only in the column attributes', document.id)
        for entity in document.entities:
            notices.add("entities with other fields", document.id, bool(entity.extra))
            notices.add(
                "runners-up among concepts, and any with no id",
                document.id,
                len(entity.concepts) - len(entity.chosen_concepts),
            )
        buffer.seek(0)
        buffer.truncate()
        writer.writerows(
            [_cell(row.get(name)) for name in header] for row in entity_rows(document, attributes)
        )
        stream.write(buffer.getvalue().encode(errors="replace"))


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
