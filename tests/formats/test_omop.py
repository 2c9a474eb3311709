import duckdb
import pytest

from disco_ner import DiscoError, Linker, write
from tests.samples import marked_up

# The fields of NOTE_NLP in the CDM 5.4. DuckDB does not enforce a varchar's length, so checks do.
TABLE = """CREATE TABLE note_nlp (
    note_nlp_id integer PRIMARY KEY, note_id integer NOT NULL, section_concept_id integer,
    snippet varchar CHECK (length(snippet) <= 250), "offset" varchar CHECK (length("offset") <= 50),
    lexical_variant varchar NOT NULL CHECK (length(lexical_variant) <= 250),
    note_nlp_concept_id integer, note_nlp_source_concept_id integer,
    nlp_system varchar CHECK (length(nlp_system) <= 250), nlp_date date NOT NULL, nlp_datetime timestamp,
    term_exists varchar CHECK (length(term_exists) = 1),
    term_temporal varchar CHECK (length(term_temporal) <= 50),
    term_modifiers varchar CHECK (length(term_modifiers) <= 2000))"""
HEADER = (
    "concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept concept_code "
    "invalid_reason"
)
ATHENA = {
    "CONCEPT.csv": HEADER.replace(" ", "\t")
    + "\n11\tEssential (primary) hypertension\tCondition\tICD10CM\t3-char billing code\t\tI10\t"
    + "\n12\tRaised arterial tension\tCondition\tInvented\tDisorder\tS\tX1\t"
    + "\n13\tPyrexia\tCondition\tInvented\tDisorder\tS\tX2\t\n",
    "CONCEPT_SYNONYM.csv": "concept_id\tconcept_synonym_name\tlanguage_concept_id\n13\tFever\t4180186\n",
    "CONCEPT_RELATIONSHIP.csv": "concept_id_1\tconcept_id_2\trelationship_id\tinvalid_reason\n"
    "11\t12\tMaps to\t\n11\t13\tMaps to\tD\n12\t11\tMapped from\t\n",
}


def loaded(documents, file):
    write(documents, file, "omop")
    database = duckdb.connect()
    database.execute(TABLE)
    database.execute(f"COPY note_nlp FROM '{file}' (HEADER)")
    return database


def test_the_table_loads_with_standard_concepts(files, tmp_path, logged):
    note = marked_up(f'Has "[HTN|past]",\r\nno [fever|absent]. [{"zz " * 100}zz|other]', "41")
    linker = Linker.from_terminology(files(ATHENA) / "CONCEPT.csv")
    database = loaded(linker.pipe(note), tmp_path / "a.csv")
    columns = 'note_id, "offset", note_nlp_concept_id, note_nlp_source_concept_id, term_exists, term_temporal'
    assert database.sql(f"SELECT {columns} FROM note_nlp").fetchall() == [
        (41, "5", 12, 11, "Y", "past"),
        (41, "15", 13, 13, "N", "present"),
        (41, "22", 0, 0, "N", "present"),
    ]
    assert "negation=true;" in database.sql("SELECT term_modifiers FROM note_nlp").fetchall()[1][0]
    assert "lexical_variant cut to 250" in logged.text


def test_athena_maps_the_codes_of_a_release_beside_it(files):
    release = files({"codes.txt": "I10     Essential (primary) hypertension\n"}, "cdc")
    (concept,) = Linker.from_terminology(release, files(ATHENA)).link("HTN")
    assert (concept["id"], concept["omop_id"], concept["standard_ids"]) == ("I10", "11", ["12"])


def test_a_note_id_must_be_an_integer(tmp_path):
    with pytest.raises(DiscoError, match=r"Document n1: .* --id-column"):
        write(marked_up("[gout]", "n1"), tmp_path / "a.csv", "omop")
