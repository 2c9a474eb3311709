from disco_ner import Recognizer, read
from experiments.demo import demonstrate, new_sentences
from tests.samples import keys


def test_the_demo_gets_sentences_right_that_it_never_saw(tmp_path, capsys):
    demonstrate(tmp_path)
    assert "blood ················ on his tongue" in capsys.readouterr().out
    gold = new_sentences()
    assert keys(Recognizer.from_pretrained(tmp_path / "model").pipe(gold)) == keys(gold)
    assert not any(sentence.text in note.text for note in read(tmp_path / "notes.jsonl") for sentence in gold)
