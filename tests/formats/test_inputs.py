import json

import pytest

from tests.samples import DATA


def essentials(lines):
    return [
        (
            d["id"],
            d["text"],
            sorted(
                (e["fragments"], e["label"], [c["id"] for c in e.get("concepts", [])]) for e in d["entities"]
            ),
        )
        for d in map(json.loads, lines.splitlines())
    ]


@pytest.mark.parametrize("case", sorted(DATA.glob("inputs/*/input")), ids=lambda case: case.parent.name)
def test_files_as_users_bring_them(case, cli):
    result = cli("convert", next(case.glob("*.tar.gz"), case), "--to", "jsonl")
    if (forbidden := case.with_name("forbidden.txt")).exists():
        assert not [word for word in forbidden.read_text().split() if word in result.err]
    if (expected := case.with_name("expected.jsonl")).exists():
        assert essentials(result.out) == essentials(expected.read_text(encoding="utf-8"))
    else:
        assert result.code == 1
        assert all(line in result.err for line in case.with_name("expected-error.txt").read_text().split())
