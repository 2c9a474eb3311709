import csv
import io
from dataclasses import replace
from datetime import date

import pyarrow.parquet
import pytest
from bs4 import BeautifulSoup

from disco_ner import DiscoError, Document, problems, write, write_problems
from tests.samples import marked_up


def note(markup, id="a", **fields):
    """An entity whose words are in capitals has no concept."""
    one = marked_up(markup, id)
    coded = [
        replace(e, concepts=[{"id": e.text[0], "name": e.text}] * (not e.text.isupper()))
        for e in one.entities
    ]
    return replace(one, entities=coded, extra=fields)


@pytest.mark.parametrize(
    ("markup", "status", "conflict", "past"),
    [
        ("[gout] [gout|absent]", "affirmed", True, False),
        ("[gout|possible] [gout|absent]", "denied", True, False),
        ("[gout|absent] [gout|possible] [gout|hypothetical]", "possible", True, False),
        ("[gout|past] [gout|other]", "affirmed", False, True),
        ("[gout|past] [gout]", "affirmed", False, False),
        ("[gout|other] [gout|hypothetical]", "hypothetical", False, False),
        ("[gout|other absent]", "someone else's", False, False),
    ],
)
def test_the_rule_for_mentions_that_disagree(markup, status, conflict, past):
    (row,) = problems(note(markup))
    assert (row.status, row.conflict, row.past) == (status, conflict, past)


def test_a_patients_notes_may_lie_anywhere_and_in_any_order():
    notes = [
        note("[gout|absent] [ODD]", "1", MRN=7, note_date="2024-05-01 09:30"),
        note("[rash]", "2", MRN=3),
        note("[gout|possible] [ODD]", "3", MRN="7", note_date="25/12/2023"),
    ]
    rows = list(problems(notes, group_by="mrn"))
    assert [(r.group, r.concept_id, r.name, r.status) for r in rows] == [
        ("7", None, "ODD", "affirmed"),
        ("7", "g", "gout", "denied"),
        ("3", "r", "rash", "affirmed"),
    ]
    assert rows[1].dates == (date(2023, 12, 25), date(2024, 5, 1))
    assert [one.note for one in rows[1].evidence] == ["3", "1"]


def test_notes_stream():
    def endless():
        while True:
            yield note("[gout]")

    assert next(problems(endless())).name == "gout"


@pytest.mark.parametrize(
    ("document", "options", "message"),
    [
        (note("[gout]", date="03/04/2024"), {}, "day or the month first"),
        (note("[gout]", date="Tuesday"), {}, "cannot be read"),
        (note("[gout]", patient=" "), {"group_by": "patient"}, "has no 'patient'"),
        (Document("a", "gout"), {}, "Find its entities first"),
    ],
)
def test_what_is_in_doubt_is_refused(document, options, message):
    with pytest.raises(DiscoError, match=message):
        list(problems(document, **options))


def test_every_output_keeps_text_as_text(cli, tmp_path):
    write(
        note("<img src=a> [1:=SUM] and [1:<B] [gout]", "<i>", date="3/4/2024 9:00"),
        found := tmp_path / "a.jsonl",
    )
    table = cli("problems", found, "--date-format", "%d/%m/%Y").out.removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(table)))
    assert [(r["name"], r["first_date"], r["affirmed"]) for r in rows] == [
        ("gout", "2024-04-03", "1"),
        ("'=SUM <B", "2024-04-03", "1"),
    ]
    for name in ("a.parquet", "a.html"):
        assert cli("problems", found, "--date-format", "%d/%m/%Y", "-o", tmp_path / name).code == 0
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet")["evidence"][1][0]["text"].as_py() == "=SUM <B"
    page = BeautifulSoup((tmp_path / "a.html").read_text(encoding="utf-8"), "html.parser")
    assert [mark.text for mark in page.select("details mark")] == ["gout", "=SUM", "<B"]
    assert not page.select("img, i, b")
    with pytest.raises(DiscoError, match="csv, tsv"):
        write_problems([], tmp_path / "a.docx")


def test_the_time_of_day_orders_a_days_notes():
    notes = [
        note("[gout|absent]", p=1, date="12/25/2024 6:00 PM"),
        note("[gout|possible]", p=1, date="2024-12-25T08:00"),
    ]
    assert [row.status for row in problems(notes, group_by="p")] == ["denied"]
