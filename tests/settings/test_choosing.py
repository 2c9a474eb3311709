import re
from pathlib import Path

import pytest

from disco_ner import DiscoError
from disco_ner.settings import flat
from disco_ner.settings.choosing import for_decoding, for_fine_tuning, overrides_from, resolve, usable
from disco_ner.settings.presets import PRESETS


def test_the_paper_preset_is_table_4():
    table = {"embedding_dim": 200, "word_hidden": 128, "span_hidden": 128, "entity_hidden": 64}
    table |= {"max_segment_length": 6, "max_segments": 3, "dropout": 0.8, "l2": 1e-4}
    assert table.items() <= flat.flattened(resolve("paper")).items()


def test_assignments_beat_the_file_which_beats_the_preset(tmp_path):
    (tmp_path / "s.toml").write_text("\ufeffdropout = 0.3\r\nepochs = 4\r\n", encoding="utf-8")
    settings = resolve("paper", overrides_from(tmp_path / "s.toml", ["epochs=7", "shared_encoder=false"]))
    assert (settings.encoder.dropout, settings.schedule.epochs) == (0.3, 7)
    assert not settings.model.merger.shared_encoder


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
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE)) == {*flat.defaults(), *PRESETS}


@pytest.mark.parametrize("changes", [{"threshold": None}, {"segment_threshold": 0.1}, {"heuristic": "all"}])
def test_a_change_that_would_spoil_a_trained_model_is_refused(changes):
    with pytest.raises(DiscoError):
        for_decoding(resolve("fast", {"threshold": 0.4}), changes)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_comes_back_from_its_flat_names(preset):
    assert flat.composed(flat.stored(PRESETS[preset])) == PRESETS[preset]


@pytest.mark.parametrize(
    ("preset", "changes", "read", "unread"),
    [
        ("feature-two-stage", {}, "shared_parts vectors epochs", "span_hidden screen span_bound dropout"),
        ("feature-crf", {}, "feature_l2 heuristic", "epochs max_segments transformer"),
        ("feature-graph", {}, "max_segments heuristic", "threshold scheme coverage"),
        ("neural-crf", {"scheme": "biohd"}, "threshold subwords", "heuristic language_model"),
        ("accurate", {}, "shared_encoder frozen_layers dropout", "language_model vectors word_hidden"),
        ("paper", {}, "span_bound language_model transformer", "frozen_layers feature_l2"),
        ("paper", {"screen": 0.1}, "screen", "span_bound"),
    ],
)
def test_a_model_takes_the_settings_of_its_own_parts(preset, changes, read, unread):
    names = usable(resolve(preset, changes))
    assert set(read.split()) <= names
    assert set(unread.split()) <= flat.defaults().keys() - names


def test_fast_over_a_transformer_is_accurate():
    assert resolve("fast", {"transformer": "x"}) == resolve("accurate", {"transformer": "x"})
    assert resolve("paper", {"transformer": "x"}).model == resolve("paper").model


def test_fine_tuning_may_change_a_layers_weight_but_not_remove_it():
    assert for_fine_tuning(resolve("fast"), {"language_model": 0.5}).encoder.language_model == 0.5
    for changes in ({"language_model": 0}, {"screen": 0}, {"model": "crf"}, {"transformer": "x"}):
        with pytest.raises(DiscoError, match=f"{min(changes)} must stay"):
            for_fine_tuning(resolve("fast"), changes)
