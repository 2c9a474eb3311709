import pytest

from disco_ner import DiscoError, Document, Entity, write
from experiments.concept_types import typed
from experiments.records import recorded
from tests.experiments import releases
from tests.experiments.make import make
from tests.invented import invented_notes
from tests.samples import TINY

NOTES = invented_notes(24)
SMALL = "SET=" + " ".join(f"{key}={value}" for key, value in (TINY | {"epochs": 1}).items())


def rows(result):
    assert result.returncode == 0, result.stderr
    return [
        line.split(" | ")
        for line in result.stdout.splitlines()
        if line.startswith(("| Features", "| Neural"))
    ]


def test_table_2_on_a_users_split_trains_a_finished_seed_only_once(tmp_path):
    for name, part in (("train", NOTES[:16]), ("dev", NOTES[16:20]), ("test", NOTES[20:])):
        write(part, tmp_path / "parts" / f"{name}.jsonl")
    arguments = [
        "baselines",
        f"CORPUS={tmp_path}/parts",
        f"RUNS={tmp_path}/runs",
        f"RESULTS={tmp_path}/out",
        SMALL,
    ]
    first, second = make(*arguments, "SEEDS=1"), make(*arguments, "SEEDS=1 2")
    assert [row[1] for row in rows(first)] == ["1"] * 11
    assert [row[1] for row in rows(second)] == ["1"] * 7 + ["2"] * 4
    assert rows(first)[:7] == rows(second)[:7]
    assert (first.stderr.count("Epoch  1"), second.stderr.count("Epoch  1")) == (7, 3)
    assert recorded("parts", "round-trips", tmp_path / "out")["Multi-label BIO"]["strict"][1:] == [0, 0]


def test_table_3_on_share_with_types_from_concepts(files, tmp_path):
    train, test = releases.as_reports(NOTES[:20], 0), releases.as_reports(NOTES[20:], 20)
    download = files(releases.packed(releases.clef_2013(train, test)))
    places = [f"SHARE={download}", f"RUNS={tmp_path}/runs", f"RESULTS={tmp_path}/out"]
    result = make("baselines", "CORPUS=share", "TYPES=parity", "SEEDS=1", SMALL, *places)
    assert len(rows(result)) == 4
    assert "Table 3 on share-parity" in result.stdout


def test_concepts_become_types(files):
    concepts = [[{"id": "C0000002"}], [{"id": "C0000003"}], []]
    corpus = [
        Document(
            "a", "x,y,z", [Entity("D", [(2 * n, 2 * n + 1)], concepts=c) for n, c in enumerate(concepts)]
        )
    ]
    assert [entity.label for entity in typed(corpus, "parity")[0].entities] == ["A", "B", "NULL"]
    with pytest.raises(DiscoError, match="C0000003"):
        typed(corpus, str(files({"types.tsv": "C0000002\tHeart\n"}) / "types.tsv"))
