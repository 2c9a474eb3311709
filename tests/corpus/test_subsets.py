import pytest

from disco_ner import DiscoError, Document, Entity
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import annotated_only, split, with_ids

LABELLED = [
    Document(
        "a", "x y z", [Entity(label, [(at, at + 1)]) for label, at in zip("ABC", (0, 2, 4), strict=True)]
    )
]


@pytest.mark.parametrize(
    ("choice", "labels"),
    [(None, "ABC"), ("A, C", "AC"), ("A=X", "XBC"), ("A=X,B", "XB"), ("A=X,A", "X"), (["A", "A=B"], "B")],
)
def test_labels_are_kept_and_renamed(choice, labels):
    (chosen,) = LabelChoice.parse(choice).apply(LABELLED)
    assert "".join(entity.label for entity in chosen.entities) == labels


def test_a_misspelt_label_is_an_error_that_lists_the_real_ones():
    with pytest.raises(DiscoError, match="A, B, C"):
        list(LabelChoice.parse("a").apply(LABELLED))


def test_unannotated_documents_are_refused_skipped_or_emptied():
    documents = [*LABELLED, Document("b", "x", annotated=False)]
    with pytest.raises(DiscoError, match=r": b\. .*--unannotated"):
        annotated_only(documents, "refuse", "training")
    assert annotated_only(documents, "skip", "training") == LABELLED
    assert annotated_only(documents, "empty", "training")[1] == Document("b", "x", [])


def test_a_listed_id_must_exist():
    with pytest.raises(DiscoError, match="ids: b"):
        list(with_ids(LABELLED, ["a", "b"]))


def test_split_is_seeded_proportional_and_keeps_groups_whole():
    documents = [Document(f"{patient}-{note}", "x") for patient in range(50) for note in range(2)]

    def patient(document):
        return document.id.split("-")[0]

    parts = split(documents, [0.8, 0.1, 0.1], 1, patient)
    assert [len(part) for part in parts] == [80, 10, 10]
    assert sum(len(set(map(patient, part))) for part in parts) == 50
    assert (
        parts
        == split(documents, [0.8, 0.1, 0.1], 1, patient)
        != split(documents, [0.8, 0.1, 0.1], 2, patient)
    )
    assert [len(part) for part in split(documents[:3], [0.8, 0.1, 0.1], 1)] == [1, 1, 1]
