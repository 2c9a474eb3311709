from disco_ner import to_dataframe
from tests.samples import document


def test_a_row_for_each_entity_and_no_formula():
    frame = to_dataframe(
        [document("=hip and knee pain", [(0, 4), (14, 18)], [(9, 18)]), document("", id="b")]
    )
    assert frame["text"].tolist() == ["'=hip pain", "knee pain"]
    assert list(to_dataframe([]).columns) == list(frame.columns)
