"""The table NOTE_NLP of the OMOP Common Data Model 5.4, as CSV. An empty cell is NULL."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from importlib.metadata import version
from typing import IO, Any

from disco_ner.core import Document, Entity, assertion_of, id_of
from disco_ner.core.attributes import is_past, is_someone_elses
from disco_ner.formats.exports.rows import write_table
from disco_ner.io.notices import Notices
from disco_ner.text.plain import Plain
from disco_ner.text.snippets import snippet

_COLUMNS = (
    "note_nlp_id note_id section_concept_id snippet offset lexical_variant note_nlp_concept_id "
    "note_nlp_source_concept_id nlp_system nlp_date nlp_datetime term_exists term_temporal term_modifiers"
)
_WIDTHS = {"snippet": 250, "lexical_variant": 250, "term_modifiers": 2000}
_INTEGER, _LARGEST = re.compile(r"-?[0-9]{1,18}"), 2**31 - 1
_NO_CONCEPT = 0
_MODIFIERS = {"absent": "negation", "possible": "uncertain", "hypothetical": "conditional"}


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    """A row for each entity and each standard concept that it maps to."""
    now = datetime.now().replace(microsecond=0)
    run = {"nlp_system": f"disco-ner {version('disco-ner')}", "nlp_date": now.date(), "nlp_datetime": now}
    rows = (row for document in documents for row in _rows(document, notices))
    numbered = ({"note_nlp_id": number, **run, **row} for number, row in enumerate(rows, 1))
    write_table(_COLUMNS.split(), numbered, stream, ",", for_excel=False)


def _rows(document: Document, notices: Notices) -> Iterator[dict[str, Any]]:
    if not _INTEGER.fullmatch(document.id):
        return notices.refuse(
            f"Document {document.id}: OMOP's note_id is an integer, and this id is not. Read the notes from "
            "a table, with --id-column naming the note_id of your NOTE table."
        )
    notices.add("note ids that need a bigint column", document.id, abs(int(document.id)) > _LARGEST)
    notices.add("documents with no entities, which have no row", document.id, not document.entities)
    plain = Plain.of(document.text)
    for entity in document.entities:
        said, words = entity.attributes, " ".join(plain.quote(entity.fragments).replace("\0", " ").split())
        reach = max(0, (_WIDTHS["snippet"] - 1 - (entity.end - entity.start)) // 2)
        row: dict[str, Any] = {
            "note_id": int(document.id),
            "snippet": "".join(snippet(plain.text, plain.plain(entity.fragments), reach)),
            "offset": entity.start,
            "lexical_variant": words or entity.text,
            "term_exists": "N" if assertion_of(said) != "present" or is_someone_elses(said) else "Y",
            "term_temporal": "past" if is_past(said) else "present" if "time" in said else None,
        }
        for concept in entity.chosen_concepts or [{}]:
            standards = concept.get("standard_ids") or [_NO_CONCEPT]
            unmapped = bool(concept) and "omop_id" not in concept
            notices.add("codes with no OMOP concept (link with Athena's files too)", document.id, unmapped)
            own = row | {"term_modifiers": _modifiers(entity, concept)}
            for name, width in _WIDTHS.items():
                notices.add(f"values of {name} cut to {width}", document.id, len(own[name]) > width)
                own[name] = own[name][:width]
            own["note_nlp_source_concept_id"] = concept.get("omop_id", _NO_CONCEPT)
            yield from (own | {"note_nlp_concept_id": standard} for standard in standards)


def _modifiers(entity: Entity, concept: Mapping[str, Any]) -> str:
    """Pairs with semicolons between them. The first four have the names that OHDSI's examples use."""
    assertion = assertion_of(entity.attributes)
    pairs = {name: str(kind == assertion).lower() for kind, name in _MODIFIERS.items()}
    pairs["subject"] = "other" if is_someone_elses(entity.attributes) else "patient"
    more = {
        "label": entity.label,
        "fragments": ",".join(f"{start}-{end}" for start, end in entity.fragments),
        "code": concept.get("code") or id_of(concept),
        "probability": concept.get("probability"),
    }
    pairs |= {name: str(value).replace(";", ",") for name, value in more.items() if value not in (None, "")}
    return ";".join(f"{name}={value}" for name, value in pairs.items())
