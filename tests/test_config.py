import re
from pathlib import Path

import pytest

from disco_ner import DiscoError
from disco_ner.config import PRESETS, Settings, for_decoding, overrides_from, resolve


def test_the_paper_preset_is_table_4():
    paper = resolve("paper")
    assert (paper.embedding_dim, paper.word_hidden, paper.span_hidden, paper.entity_hidden) == (
        200,
        128,
        128,
        64,
    )
    assert (paper.max_segment_length, paper.max_segments, paper.dropout, paper.l2) == (6, 3, 0.8, 1e-4)


def test_assignments_beat_the_file_which_beats_the_preset(tmp_path):
    (tmp_path / "s.toml").write_text("\ufeffdropout = 0.3\r\nepochs = 4\r\n", encoding="utf-8")
    settings = resolve("paper", overrides_from(tmp_path / "s.toml", ["epochs=7", "shared_encoder=false"]))
    assert (settings.dropout, settings.epochs, settings.shared_encoder) == (0.3, 7, False)


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("drop_out=0.1", "dropout"),
        ("dropout=2", "less than 1"),
        ("epochs", "KEY=VALUE"),
        ("scheme=biohd", "no use for scheme"),
        ("l2=nan", "l2"),
    ],
)
def test_a_bad_setting_names_the_remedy(assignment, said):
    with pytest.raises(DiscoError, match=said):
        resolve(None, overrides_from(None, [assignment]))


def test_the_manual_lists_every_setting_and_preset():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE)) == {*Settings.model_fields, *PRESETS}


@pytest.mark.parametrize("changes", [{"threshold": None}, {"segment_threshold": 0.1}, {"heuristic": "all"}])
def test_a_change_that_would_spoil_a_trained_model_is_refused(changes):
    with pytest.raises(DiscoError):
        for_decoding(resolve("fast", {"threshold": 0.4}), changes)
