import json
import re
import shlex

from disco_ner import write
from tests.invented import invented_notes
from tests.samples import TINY, blocks


def test_the_manuals_recipe_from_200_brat_notes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(invented_notes(200), "notes")
    for line in blocks("docs/baselines.md", "sh")[0].splitlines():
        arguments = shlex.split(line)[1:]
        smaller = (
            [f"--set={key}={value}" for key, value in TINY.items()] if line.endswith("-o two-stage") else []
        )
        result = cli(*arguments, *smaller)
        assert result.code == 0, result.err
    assert re.search(r"^crf +\d+\.\d \[", result.out, re.MULTILINE)
    assert "| two-stage | " in cli(*arguments, "--markdown").out

    cli("predict", "parts/test.jsonl", "--model", "crf", "-o", "crf.jsonl")
    systems = json.loads(cli(*arguments, "crf.jsonl", "--json").out)["systems"]
    scores = json.loads(cli("evaluate", "parts/test.jsonl", "crf.jsonl", "--json").out)
    for row, estimate in systems["crf.jsonl"].items():
        assert (estimate["f1"], estimate["p_value"]) == (systems["crf"][row]["f1"], 1)
        assert estimate["interval"][0] <= scores[row]["f1"] <= estimate["interval"][1]
