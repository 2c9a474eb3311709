import json

import pytest

from disco_ner import Document, Entity, evaluate, read, write
from disco_ner.corpus.folding import with_concepts_folded
from disco_ner.evaluation.counts import Counts, Share
from tests.samples import document

TEXT = "hip and knee pain, eyes are dry, rash, odd"
HIP, KNEE, EYES, RASH, ODD = [(0, 3), (13, 17)], [(8, 17)], [(19, 23), (28, 31)], [(33, 37)], [(39, 42)]


def linked(*entities):
    concepts = ([c if isinstance(c, dict) else {"id": c} for c in own] for _, *own in entities)
    return [
        Document("a", TEXT, [Entity("D", e[0], concepts=c) for e, c in zip(entities, concepts, strict=True)])
    ]


GOLD = linked((HIP, "1"), (KNEE, "2"), (EYES, "3"), (RASH, "4", "5"), (ODD,))


def test_lenient_scores_skip_punctuation_and_count_filled_gaps_as_false():
    scores = evaluate(GOLD, [document(TEXT, [(0, 18)], [(24, 27)])])
    assert scores.lenient.tokens == Counts(3, 2, 4)
    assert scores.lenient.recall == {
        "continuous": Share(0, 2),
        "disjoint": Share(0, 1),
        "composite": Share(2, 2),
    }
    assert scores.concepts is None


def test_end_to_end_and_task_b():
    found = linked(
        ([(0, 3)], "1"), (KNEE, "9", {"id": "2", "rank": 2}), ([(28, 31)], "3"), (RASH, "5"), (ODD,)
    )
    scores = evaluate(GOLD, found).concepts
    assert scores.end_to_end == Counts(3, 1, 1)
    assert scores.recall == {"continuous": Share(1, 1), "disjoint": Share(1, 1), "composite": Share(1, 2)}
    assert (scores.task_b_strict, scores.task_b_relaxed) == (Share(2, 5), Share(2, 3))


def test_a_prediction_serves_one_gold_mention_and_the_best_pairing_is_found():
    gold, whole = linked((HIP, "1"), (KNEE, "1")), [(0, 17)]
    assert evaluate(gold, linked((whole, "1"))).concepts.end_to_end == Counts(1, 0, 1)
    assert evaluate(gold, linked((whole, "1"), ([(1, 2)], "1"))).concepts.end_to_end == Counts(2, 0, 0)
    parts = linked((whole, {"id": "1", "part": 1}, {"id": "2", "part": 2}))
    assert evaluate(GOLD, parts).concepts.end_to_end == Counts(2, 0, 2)


def test_only_a_predictions_first_concept_counts():
    unranked = linked((HIP, "9", "1"))
    from_zero = linked((HIP, {"id": "1", "rank": 0}, {"id": "9", "rank": 1}))
    assert [evaluate(GOLD, found).concepts.end_to_end.tp for found in (unranked, from_zero)] == [0, 1]


def test_evaluate_links_and_folds_the_gold_as_its_linker_does(cli, files):
    folder = files({"t.csv": "id,name,parent\n7,hip pain,\n2,knee pain,\n1,coxalgia,7\n", "map.tsv": "7\n"})
    write(GOLD, folder / "gold.jsonl")
    write(document(TEXT, HIP, KNEE), folder / "found.jsonl")
    table, mapping = ["--terminology", folder / "t.csv"], ["--mapping", folder / "map.tsv"]
    cli("link", *table, *mapping, "--save-index", folder / "index")
    arguments = ["evaluate", folder / "gold.jsonl", folder / "found.jsonl"]
    for more, right in ((table, 1), (table + mapping, 2), (["--terminology", folder / "index"], 2)):
        assert json.loads(cli(*arguments, *more, "--json").out)["concepts"]["end_to_end"]["tp"] == right
    assert all(
        title in cli(*arguments, *table, "--lenient").out for title in ("end to end", "task B", "any overlap")
    )


def test_a_concept_where_gold_has_none_is_false_and_so_is_a_second_part_on_one_entity():
    parts = [{"id": "4", "part": 1}, {"id": "5", "part": 2}]
    assert evaluate(GOLD, linked((RASH, *parts), (ODD, "9"))).concepts.end_to_end == Counts(1, 2, 3)


@pytest.mark.parametrize(
    ("ranked", "kept", "chosen"),
    [
        ([("2", 3), ("7", 2), ("1", 1)], 2, ["1"]),
        ([("2", 1), ("1", None), ("7", 2)], 2, ["1"]),
        ([("2", 2), ("1", None), ("7", 1)], 2, ["1", "7"]),
        ([(None, 1), (["3"], 2), ("2", 3)], 3, []),
    ],
)
def test_folding_neither_loses_a_choice_nor_promotes_a_runner_up(ranked, kept, chosen):
    concepts = [{"id": id, "rank": rank} for id, rank in ranked]
    [folded] = with_concepts_folded(linked((HIP, *concepts)), {"2": "1"})
    assert (len(folded.entities[0].concepts), folded.entities[0].concept_ids) == (kept, chosen)


@pytest.mark.parametrize(
    ("id", "ids"),
    [(101, ["101"]), (250.0, ["250.0"]), (0, ["0"])]
    + [(none, []) for none in (None, "", " ", True, ["1", "2"], float("nan"))],
)
def test_ids_as_data_frames_write_them(id, ids, tmp_path, logged):
    write(linked((RASH, {"id": id})), tmp_path / "a.jsonl")
    [given] = read(tmp_path / "a.jsonl")
    assert repr(given.entities[0].concepts) == repr(({"id": id},))
    assert ("count as no concept: 1" in logged.text) == (not ids)
    assert ("taken as spelt" in logged.text) == (ids == ["250.0"])
    assert given.entities[0].concept_ids == ids
    for format, name in (("brat", "b"), ("bioc", "c.xml"), ("share", "d"), ("cadec", "e")):
        write([given], tmp_path / name, format)
        assert next(iter(read(tmp_path / name, format))).entities[0].concept_ids == ids
