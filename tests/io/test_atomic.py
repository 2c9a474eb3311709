from pathlib import Path

import pytest

from disco_ner.io.atomic import current, staged


@pytest.mark.parametrize("moved", [0, 1])
def test_a_folder_that_is_stopped_while_it_is_replaced_reads_as_the_new_one(moved, files, monkeypatch):
    folder, replace, calls = files({"a": "old", "b": "old", "mine": "kept"}), Path.replace, iter(range(9))

    def dying(new, old):
        if next(calls) == moved:
            raise KeyboardInterrupt
        replace(new, old)

    monkeypatch.setattr(Path, "replace", dying)
    with pytest.raises(KeyboardInterrupt), staged(folder) as draft:
        draft.mkdir()
        for name in "ab":
            (draft / name).write_text("new")
    assert [current(folder, name).read_text() for name in ("a", "b", "mine")] == ["new", "new", "kept"]
