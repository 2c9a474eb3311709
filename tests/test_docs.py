import re

import pytest

from disco_ner import read, write
from experiments.tables import PAGES, ROOT, filled


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_those_of_the_recorded_results_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert filled(text) == text, "run python -m experiments.tables"
    assert all((page.parent / link).exists() for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text))


def test_the_api_example_runs(notes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, part in (("train", notes[:10]), ("dev", notes[10:13]), ("test", notes[13:16])):
        write(part, f"parts/{name}.jsonl")
    (tmp_path / "terms.tsv").write_text("1\thip pain\n")
    example = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.DOTALL
    )[1]
    exec(example, {})
    assert [document.id for document in read("found.jsonl")] == [note.id for note in notes[13:16]]
