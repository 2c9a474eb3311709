import shutil
from contextlib import closing

import pytest

from disco_ner import DiscoError, read, write
from disco_ner.review import shapes
from disco_ner.review.store import Store, key_of
from tests.samples import DATA, document


@pytest.mark.parametrize(
    ("entity", "selected", "expected"),
    [
        ({2, 3}, {0}, {0, 3}),
        ({0, 1}, {3}, {0, 3}),
        ({0, 1, 2, 3}, {5, 6, 7}, {0, 5, 6, 7}),
        ({2, 3, 6}, {0}, {0, 6}),
    ],
)
def test_a_second_entity_shares_the_far_end_of_the_first(entity, selected, expected):
    assert shapes.shared(frozenset(entity), frozenset(selected)) == expected


def test_what_the_output_holds_is_kept_and_predictions_are_not_taken_for_it(starter, tmp_path):
    write(document("gout", [(0, 4)], id="earlier"), output := tmp_path / "a.jsonl")
    with closing(Store(output)) as store:
        store.accept(document("rash", id="new"), 1)
    assert [note.id for note in read(output)] == ["earlier", "new"]
    write(starter.pipe("He has gout."), output)
    with pytest.raises(DiscoError, match="holds predictions"):
        Store(output)


def test_a_stored_review_goes_on(tmp_path):
    shutil.copy(DATA / "format-2/a.jsonl.review", tmp_path)
    with closing(Store(tmp_path / "a.jsonl")) as store:
        revision, (entity,) = store.draft(key_of(document("No rash.")))
    assert (revision, entity.fragments, entity.attributes) == (3, ((3, 7),), {"assertion": "absent"})
