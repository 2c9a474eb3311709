import pytest

from disco_ner import DiscoError, Document, Entity
from tests.samples import document

TEXT = "low  back\npain, mild ache"


@pytest.mark.parametrize(
    ("given", "canonical"),
    [
        ([(21, 25), (0, 3)], ((0, 3), (21, 25))),
        ([(3, 10)], ((5, 9),)),
        ([(0, 3), (5, 9), (10, 14)], ((0, 14),)),
        ([(0, 9), (5, 7)], ((0, 9),)),
        ([(0, 3), (4, 4), (21, 25)], ((0, 3), (21, 25))),
    ],
)
def test_fragments_are_sorted_trimmed_and_joined(given, canonical):
    assert document(TEXT, given).entities[0].fragments == canonical


def test_text_is_the_fragments_joined():
    assert document(TEXT, [(0, 3), (21, 25)]).entities[0].text == "low ache"


def test_duplicates_collapse_and_keep_what_each_said():
    twins = [Entity("D", [(0, 3)], concepts=[{"id": "1"}]), Entity("D", [(0, 4)], attributes={"old": True})]
    (entity,) = Document("a", TEXT, twins).entities
    assert (entity.concepts, entity.attributes) == (({"id": "1"},), {"old": True})


@pytest.mark.parametrize("fragments", [[], [(3, 5)], [(9, 5)], [(-1, 3)], [(20, 26)]])
def test_impossible_fragments_are_refused(fragments):
    with pytest.raises(DiscoError, match="Document a"):
        document(TEXT, fragments)
