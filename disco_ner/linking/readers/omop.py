"""OMOP's vocabularies as Athena writes them: tab-separated whatever their extension, and never quoted."""

import sys
from collections.abc import Iterator, Sequence

from disco_ner.core import DiscoError
from disco_ner.io import tables
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source, split_lines
from disco_ner.linking.icd import dotted
from disco_ner.linking.terminology import Terminology

NAMES = "CONCEPT"
_COLUMNS = {
    NAMES: ("concept_id", "concept_name", "domain_id", "vocabulary_id", "standard_concept", "concept_code"),
    "CONCEPT_SYNONYM": ("concept_id", "concept_synonym_name", "language_concept_id"),
    "CONCEPT_RELATIONSHIP": ("concept_id_1", "concept_id_2", "relationship_id"),
    "VOCABULARY": ("vocabulary_id", "vocabulary_version"),
}
_ENGLISH = ("4180186", "0", "")


def kind(source: Source) -> str | None:
    if source.suffix not in (".csv", ".tsv", ".txt"):
        return None
    header = {cell.strip('" ').lower() for cell in _delimited(split_lines(source.head().lstrip())[0])}
    return next((name for name, columns in _COLUMNS.items() if header.issuperset(columns)), None)


def _delimited(header: str) -> list[str]:
    return max((header.split(delimiter) for delimiter in tables.DELIMITERS), key=len)


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    """A concept's types are its domain, vocabulary and class. Its `standard_ids` are what it maps to."""
    kinds = {source: kind(source) for source in sources}

    def rows(name: str) -> Iterator[dict[str, str]]:
        return (row for source in sources if kinds[source] == name for row in _valid_rows(source, notices))

    releases = {row["vocabulary_id"]: row["vocabulary_version"] for row in rows("VOCABULARY")}
    standard: dict[str, list[str]] = {}
    for row in rows(NAMES):
        concept, vocabulary = terminology.concept(id := row["concept_id"]), sys.intern(row["vocabulary_id"])
        concept.add_name(row["concept_name"], preferred=True)
        concept.add_types(map(sys.intern, (row["domain_id"], vocabulary, row.get("concept_class_id", ""))))
        standard[id] = [id] if row["standard_concept"] == "S" else []
        details = {"release": releases[vocabulary]} if releases.get(vocabulary) else {}
        concept.details = details | {"vocabulary": vocabulary, "code": row["concept_code"], "omop_id": id}
        concept.details = {**concept.details, "standard_ids": standard[id]}
        if vocabulary == "ICD10CM":
            concept.code = dotted(row["concept_code"])
            if "bill" in (own := row.get("concept_class_id", "")):
                concept.details = {**concept.details, "billable": "nonbill" not in own}
    for row in rows("CONCEPT_SYNONYM"):
        if row["language_concept_id"] not in _ENGLISH:
            notices.add("names that are not English, left out", row["place"])
        elif row["concept_id"] in standard:
            terminology.concepts[row["concept_id"]].add_name(row["concept_synonym_name"])
    for row in rows("CONCEPT_RELATIONSHIP"):
        if (own := row["concept_id_1"]) in standard:
            if row["relationship_id"] == "Maps to" and row["concept_id_2"] not in standard[own]:
                standard[own].append(row["concept_id_2"])
            elif row["relationship_id"] == "Is a":
                terminology.concepts[own].add_parents([row["concept_id_2"]])


def _valid_rows(source: Source, notices: Notices) -> Iterator[dict[str, str]]:
    """A table that a spreadsheet or database has saved again, with commas or quotes, is read as such."""
    first = split_lines(source.head().lstrip())[0]
    delimiter = max(tables.DELIMITERS, key=first.count)
    as_athena_wrote = delimiter == "\t" and '"' not in first
    rows = (
        tables.unquoted(source, notices)
        if as_athena_wrote
        else tables.delimited(source, notices)[delimiter]()
    )
    header = [cell.strip().lower() for cell in next(rows).cells]
    for row in rows:
        if len(row.cells) < len(header) - 1 or row.width > len(header):
            raise DiscoError(
                f"{row.place}: this row has {len(row.cells)} cells, and the header {len(header)}. "
                "Use the file as Athena wrote it."
            )
        record = {name: row.cell(at).strip() for at, name in enumerate(header)} | {"place": row.place}
        if record.get("invalid_reason", "") in ("", "NULL", "\\N"):
            yield record
        else:
            notices.add("rows that are no longer valid, left out", row.place)
