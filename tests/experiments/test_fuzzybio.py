import pytest

from disco_ner import Document, Entity
from experiments import linking
from experiments.fuzzybio import units
from experiments.fuzzybio.__main__ import app
from experiments.fuzzybio.threshold import best_for_tokens
from experiments.records import recorded
from tests.experiments import releases
from tests.experiments.make import make
from tests.invented import invented_notes
from tests.samples import TINY, workbook

NOTES = invented_notes(12)


@pytest.fixture
def study(encoder, tmp_path, capsys):
    def run(*arguments):
        options = [f"--set={key}={value}" for key, value in (TINY | {"epochs": 1}).items()]
        options += [f"--{name}-encoder={encoder}" for name in ("tagger", "linker")]
        app(
            [*arguments, *options, "--folds=2", f"--runs={tmp_path}/runs", f"--results={tmp_path}/out"],
            standalone_mode=False,
        )
        return capsys.readouterr().out

    return run


def test_share_gives_all_three_tables_and_nothing_is_done_twice(study, files, logged):
    train, test = releases.as_reports(NOTES[:9], 0), releases.as_reports(NOTES[9:], 9)
    arguments = ["share", f"--data={files(releases.packed(releases.clef_2013(train, test)))}"]
    assert study(*arguments, "--fold=1").count("| Two-stage | 1 |") == 2
    both = study(*arguments)
    assert all(
        both.count(f"| {row} | 2 |") == 2
        for row in ("BIOHD", "FuzzyBIO", "Two-stage", "Two-stage, lenient threshold")
    )
    logged.clear()
    assert study(*arguments) == both
    assert "Epoch" not in logged.text


def test_psytar_without_concepts_has_no_table_4(study, files):
    key = ["drug_id", "sentence_index", "sentences"]
    rows = [["x", n, "My eyes are dry." if n % 2 else "It works."] for n in range(8)]
    sheets = {f"{label}_Identified": [key] for label in ("WD", "SSI", "DI")}
    sheets |= {
        "Sentence_Labeling": [key, *rows],
        "ADR_Identified": [[*key, "ADR1"], *([*r, "eyes dry"] for r in rows[1::2])],
    }
    out = study("psytar", f"--data={files({'p.xlsx': workbook(sheets)}) / 'p.xlsx'}", "--row=fuzzybio")
    assert "| Here | 0 | 4 | 0 |\n| Here, read back from BIOHD tags | 0 | 4 | 0 |" in out
    assert "Table 4" not in out


def test_the_lenient_threshold_keeps_a_near_miss_and_drops_a_stray():
    text = "eyes are dry today"
    guesses = [Entity("D", [(0, 12)], score=0.22), Entity("D", [(13, 18)], score=0.12)]
    gold = Document("a", text, [Entity("D", [(0, 4), (9, 12)])])
    assert best_for_tokens([gold], [Document("a", text, guesses)]) == 0.2


def test_make_passes_its_variables():
    command = make("-n", "fuzzybio", "CORPUS=psytar", "PSYTAR=a b.xlsx", "FOLD=1 2").stdout
    assert '--data "a b.xlsx"' in command
    assert "--fold 1 --fold 2" in command


def test_groups_of_five_keep_entities_whole():
    text = "Rash is here. " * 12
    report = Document("r", text, [Entity("D", [(56, 60), (70, 74)]), Entity("D", [(154, 158)])])
    groups = list(units.in_groups(report))
    assert [(group.text.count("."), group.entities[0].text) for group in groups] == [
        (10, "Rash Rash"),
        (2, "Rash"),
    ]


def test_the_speed_benchmark_links_rightly(tmp_path):
    linking.speed(names=300, mentions=50, results=tmp_path)
    assert recorded("speed", "linker", tmp_path)["300"]["accuracy"] > 0.9
