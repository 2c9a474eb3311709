import pandas
import pytest

from disco_ner import DiscoError, to_dataframe
from tests.samples import document


def test_a_row_for_each_entity_and_no_formula():
    frame = to_dataframe(
        [document("=hip and knee pain", [(0, 4), (14, 18)], [(9, 18)]), document("", id="b")]
    )
    assert frame["text"].tolist() == ["'=hip pain", "knee pain"]
    assert list(to_dataframe([]).columns) == list(frame.columns)


def test_a_table_is_not_taken_for_its_column_names(recognizer):
    frame = pandas.DataFrame({"text": ["He has a rash."]})
    with pytest.raises(DiscoError, match="texts of a table"):
        recognizer.pipe(frame)
    assert [document.text for document in recognizer.pipe(frame["text"])] == ["He has a rash."]
