import shutil
from dataclasses import replace
from itertools import count, islice

import pytest

from disco_ner import DiscoError, Document, Entity, Linker, Pipeline, Recognizer, read, write
from disco_ner.step import CHARACTERS_AT_ONCE
from tests.samples import DATA, with_concepts


@pytest.fixture(scope="module")
def linker(notes):
    return Linker.from_terminology(with_concepts(notes[:3]), threshold=0.9)


def dying(documents, after):
    yield from islice(documents, after)
    raise KeyboardInterrupt


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_gives_what_its_steps_give_and_reports_once(jobs, recognizer, linker, notes, logged, monkeypatch):
    monkeypatch.setitem(CHARACTERS_AT_ONCE, "cpu", 1000)
    expected = list(linker.pipe(recognizer.pipe(note.text for note in notes[:40])))
    (said,) = logged.messages
    assert list(Pipeline(recognizer, linker).pipe((note.text for note in notes[:40]), jobs=jobs)) == expected
    assert logged.messages == [said, said]
    assert {bool(entity.concepts) for note in expected for entity in note.entities} == {True, False}


def test_it_is_lazy(recognizer, linker):
    endless = (f"Note {number}: he has fever." for number in count())
    assert next(Pipeline(recognizer, None, linker).pipe(endless)).entities[0].text == "fever"


@pytest.mark.parametrize("steps", [(), (None,), ([],), ("model",)])
def test_what_is_no_step_is_refused(steps):
    with pytest.raises(DiscoError, match="one by one"):
        Pipeline(*steps)


def test_a_resumed_run_keeps_every_field_of_what_it_recalls(linker, notes, tmp_path, logged, monkeypatch):
    monkeypatch.setitem(CHARACTERS_AT_ONCE, "cpu", 5000)
    more = {"attributes": {"assertion": "absent"}, "extra": {"by": "x"}}
    corpus = [replace(d, entities=[replace(e, **more) for e in d.entities]) for d in notes]
    corpus[0] = replace(corpus[0], entities=(), annotated=False)
    with pytest.raises(KeyboardInterrupt):
        Pipeline(linker).write(dying(corpus, 140), output := tmp_path / "out.jsonl")
    assert not output.exists()
    Pipeline(linker).write(corpus, output, resume=True)
    assert "Resuming after note" in logged.text
    assert list(read(output)) == list(linker.pipe(corpus))


def test_the_fingerprint_follows_all_that_decides_the_result(model, recognizer, linker, notes):
    same = Pipeline(Recognizer.from_pretrained(model), linker.with_options())
    others = [
        (recognizer,),
        (Recognizer.from_pretrained(model, settings={"threshold": 0.99}), linker),
        (recognizer, linker.with_options(top_k=2)),
        (recognizer, Linker.from_terminology(with_concepts(notes[:4]), threshold=0.9)),
    ]
    assert same.fingerprint == Pipeline(recognizer, linker).fingerprint
    assert len({same.fingerprint, *(Pipeline(*steps).fingerprint for steps in others)}) == 5


def test_it_does_not_write_over_its_input(recognizer, notes, tmp_path):
    write(notes[:2], file := tmp_path / "notes.jsonl")
    with pytest.raises(DiscoError, match="also an input"):
        Pipeline(recognizer).write(read(file), file)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_journal_resumes(version, cli, tmp_path, monkeypatch):
    """Each holds five notes of this command's run. They are never made again."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "journals" / "terms.tsv", tmp_path)
    shutil.unpack_archive(DATA / "format-1/linker.zip", "linker")
    shutil.copy(DATA / "journals" / f"format-{version}.journal", "out.jsonl.journal")
    command = ("predict", DATA / "format-1/notes.jsonl", "--model", DATA / "format-1/fast")
    command += ("--terminology", "terms.tsv" if version == 1 else "linker", "--device=cpu")
    assert "with another" in cli(*command, "--top-k=2", "-o", "out.jsonl", "--resume").err
    assert "Resuming after note 5" in cli(*command, "-o", "out.jsonl", "--resume").err
    cli(*command, "-o", "whole.jsonl")
    resumed, whole = (
        [(d.id, e.key, e.concept_ids) for d in read(name) for e in d.entities]
        for name in ("out.jsonl", "whole.jsonl")
    )
    assert resumed == whole
    assert any(concepts for _, _, concepts in resumed[:5])


def test_each_step_reports_its_own_counts(files, logged):
    linker = Linker.from_terminology(files({"terms.tsv": "C1\tcough\n"}) / "terms.tsv")
    list(Pipeline(linker, linker).pipe([Document("a", "gout", [Entity("D", [(0, 4)])])]))
    assert logged.text.count("1 of the 1 entities") == 2
