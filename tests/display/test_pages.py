from xml.etree import ElementTree

from bs4 import BeautifulSoup

from disco_ner import write
from tests.samples import document

TEXT = "<script>alert(1)</script> hip & knee pain"
NOTE = document(TEXT, [(26, 29), (37, 41)], [(32, 41)], id="<img src=a>", label='"><b>')


def test_the_users_text_stays_text_and_fragments_are_joined(tmp_path):
    write(NOTE, tmp_path / "a.html")
    for html in ((tmp_path / "a.html").read_text(encoding="utf-8"), NOTE._repr_html_()):
        page = BeautifulSoup(html, "html.parser")
        assert page.select_one(".disco").get_text() == TEXT
        assert not page.select("script, img, link")
        bars = [(bar.parent.get_text(), *bar["class"]) for bar in page.select('i[title^="hip pain"]')]
        assert bars == [("hip", "part"), (" ", "gap"), ("& ", "gap"), ("knee ", "gap"), ("pain", "part")]


def test_the_page_of_mistakes_sorts_them_by_kind(cli, tmp_path):
    gold = document("Hip and knee pain. No rash.", [(0, 3), (13, 17)], [(8, 17)], [(22, 26)])
    write(gold, tmp_path / "gold.jsonl")
    write(document(gold.text, [(0, 3), (13, 17)], [(8, 17)]), tmp_path / "found.jsonl")
    assert (
        cli("evaluate", tmp_path / "gold.jsonl", tmp_path / "found.jsonl", "--html", tmp_path / "a.html").code
        == 0
    )
    page = BeautifulSoup((tmp_path / "a.html").read_bytes(), "html.parser")
    assert "missed (1)" in page.form.get_text()
    assert [passage.get_text() for passage in page.select("article.missed .disco")] == ["No rash."]


def test_training_leaves_its_curves(model, recognizer):
    lines = ElementTree.parse(model / "curves.svg").findall(".//{*}polyline")
    assert [len(line.get("points").split()) for line in lines] == [len(recognizer.history["epochs"])] * 3
