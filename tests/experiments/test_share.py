import pytest

from disco_ner import DiscoError, read
from disco_ner.formats.corpora import pipes
from experiments import share_release
from tests.experiments import releases
from tests.experiments.make import make
from tests.invented import invented_notes
from tests.samples import TINY, keys

NOTES = invented_notes(40)
A, B, C = (releases.as_reports(NOTES[start:end], start) for start, end in ((0, 28), (28, 34), (34, 40)))
CLEF_2013, CLEF_2014 = releases.clef_2013(A, B), releases.clef_2014(A + B, C)

# The archives, the edition asked for, and what train with dev, and test, should hold.
LAYOUTS = {
    "2013": (CLEF_2013, None, A, B),
    "2014": (CLEF_2014, None, A + B, C),
    "both": (CLEF_2013 | CLEF_2014, "paper", A + B, C),
    "semeval-2014": (
        releases.semeval("semeval-2014-task-7", pipes.double, train=A, devel=B, test=C),
        None,
        A + B,
        C,
    ),
    "semeval-2015": (releases.semeval("semeval-2015-task-14", pipes.single, train=A, devel=B), None, A, B),
}


@pytest.mark.parametrize(
    "form", [releases.packed, releases.unpacked, lambda a: releases.packed(a) | releases.unpacked(a)]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_split(layout, form, files):
    archives, edition, training, test = LAYOUTS[layout]
    splits = share_release.load(files({**form(archives), "LICENSE.txt": "Terms."}), edition)
    assert splits.dev
    assert sorted(keys([*splits.train, *splits.dev])) == sorted(keys(training))
    assert keys(splits.test) == keys(test)
    assert [e.concepts for d in splits.test for e in d.entities] == [
        e.concepts for d in test for e in d.entities
    ]


def test_dev_is_dais_reports_and_a_wrong_count_is_a_warning(files, logged):
    splits = share_release.load(files(releases.packed(CLEF_2013)))
    assert keys(splits.dev) == keys(A[:2])
    assert "2013 train should have 199 reports, not 28" in logged.text


def test_the_papers_split_needs_both_years(files):
    with pytest.raises(DiscoError, match="2014 test"):
        share_release.load(files(releases.packed(CLEF_2013)), "paper")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_make_train_share(layout, files, tmp_path):
    archives, edition, _, test = LAYOUTS[layout]
    settings = " ".join(f"{key}={value}" for key, value in (TINY | {"epochs": 12, "batch_size": 4}).items())
    download = files(releases.packed(archives), "my download")
    result = make(
        "train-share",
        f"SHARE={download}",
        f"RUNS={tmp_path}/runs",
        f"SET={settings}",
        f"PAPER_SETTING={edition or 0}",
    )
    assert result.returncode == 0, result.stderr
    assert "relaxed" in result.stdout
    (folder,) = tmp_path.glob("runs/*/*/seed-1")
    assert keys(read(folder / "test")) == keys(read(folder / "test.jsonl"))
    names = {f"{report.id}.{'text' if 'semeval' in layout else 'txt'}" for report in test}
    lines = [line for file in (folder / "test" / "pipe").iterdir() for line in file.read_text().splitlines()]
    assert lines
    assert all(line.split("|")[0] in names for line in lines)
    assert all(("||" in line) == (layout in ("2013", "semeval-2014")) for line in lines)


def test_make_train_share_without_a_corpus_says_where_to_get_one():
    result = make("train-share")
    assert result.returncode != 0
    assert all(word in result.stderr for word in ("physionet.org", "train-tac", "train-chia", "train-cadec"))
