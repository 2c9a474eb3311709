import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner import Document, Entity, Linker, Pipeline, Recognizer, evaluate, read, show, write
from disco_ner.text.layout import Layout
from disco_ner.text.plain import Plain

CLEAN = (
    "Problems:\nAtrial fibrillation & Ménière disease.\nVit D deficiency. K < 3.5 and > 2. Hip and knee pain."
)
STORED = {
    "typeset": "Problems:\nAtrial \ufb01bril\xad\nlation & Méni\xadère\xa0disease.\n"
    "Vit. D de\ufb01\u200bciency. K < 3.5 and > 2. \ufeffHip and knee pain.",
    "html": "<!DOCTYPE html><html><head><title>Fever</title><style>p {color: red}</style></head><body>"
    "<h1>Problems:</h1><div class='a'>Atrial <b>fib</b>rillation &amp; M&eacute;ni&#232;re disease.</div>"
    '<!-- cough --><div>Vit. D&nbsp;deficiency. K &lt; 3.5 and > 2. <SPAN style="x:1">Hip</SPAN> and knee'
    "<o:p></o:p> pain.<br/></div></body></html>",
    "rtf": r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fswiss Fever;}}{\*\generator Cough 1.0;}"
    r"\f0\fs20 Problems:\par"
    "\r\n"
    r"Atrial {\b fib}ril\-lation & M\'e9ni\u232?re dis"
    "\r\n"
    r"ease.\line Vit. D\~deficiency. K < 3.5 and > 2. \b Hip\b0  and knee pain.\par}",
}


def words(text):
    return [sentence.words for sentence in Layout(Document("a", text), 200).sentences()]


@pytest.mark.parametrize("kind", STORED)
def test_a_model_reads_the_words_of_the_clean_text(kind):
    assert words(STORED[kind]) == words(CLEAN)


@pytest.mark.parametrize("kind", STORED)
@pytest.mark.parametrize("container", ["file", "cell"])
def test_entities_and_concepts_are_those_of_the_clean_text_at_the_stored_offsets(kind, container, files):
    stored, name = STORED[kind], "note." + kind.replace("typeset", "txt")
    cell = 'id,text\n1,"' + stored.replace('"', '""') + '"\n'
    folder = files({name: stored} if container == "file" else {"notes.csv": cell})
    terms = files({"t.tsv": "1\tatrial fibrillation\n2\tvit D deficiency\n3\thip pain\n"}, "terms")
    pipeline = Pipeline(Recognizer.from_pretrained(device="cpu"), Linker.from_terminology(terms, threshold=1))
    found, clean = pipeline.pipe([*read(folder), CLEAN])
    assert found.text == stored
    assert [(Plain.of(stored).quote(e.fragments), e.concepts) for e in found.entities] == [
        (e.text, e.concepts) for e in clean.entities
    ]
    assert [id for entity in found.entities for id in entity.concept_ids] == ["1", "2", "3"]
    assert found.entities[-1].fragments[-1][1] == stored.rindex("pain") + len("pain")


@pytest.mark.parametrize(
    "text",
    [
        "K < 3.5 and > 2",
        "K <3.5, Na >150",
        "a <b and c> d",
        "<NAME> has <no allergies>",
        "I&D; N&V; R&R",
        "p<a",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert Plain.of(text).text == text


@pytest.mark.parametrize(
    ("stored", "plain"),
    [
        ("a<br>\nb<br><br>c", "a\nb\n\nc"),
        ("<div>a</div><div><br></div><div>b</div>", "a\n\nb\n"),
        ("<tr><td>a</td><td>b</td></tr>", "a\t\tb\t\n"),
        ("<b>a</b>\nb <!-- c", "a\nb  c"),
        (r"{\rtf1\ansicpg1251 \'e0 \uc2\u233\'65\'27x {\uc0\u233 y}\{\\}", "\u0430 éx éy{\\"),
    ],
)
def test_markup_stands_for_lines_cells_and_characters(stored, plain):
    assert Plain.of(stored).text == plain


PIECES = st.sampled_from(
    [*"a .\n{}\\<>&\xad\ufb01", "<b>", "<p>", "<!--", "&lt;", "Pt. ", r"\u9", r"\'e9", r"\par"]
)


@given(st.sampled_from(["", r"{\rtf1 "]), st.lists(PIECES, max_size=30))
def test_every_token_has_a_place_in_any_stored_text(opening, pieces):
    text = opening + "".join(pieces)
    tokens = Layout(Document("a", text), 8).tokens
    assert tokens == sorted(tokens)
    assert all(0 <= start < end <= len(text) for start, end in tokens)


@pytest.mark.parametrize("piece", ["<!-- ", "<style>", '<a b="c" ', "<a b=c ", "&aaa", "{"])
def test_markup_that_never_closes_takes_linear_time(piece):
    began = time.perf_counter()
    Plain.of(r"{\rtf1" * (piece == "{") + piece * 40_000)
    assert time.perf_counter() - began < 5


def test_a_marked_up_note_is_drawn_plain_and_keeps_its_entities_through_tags(tmp_path, capsys):
    note = Document("a", "<p>Chest <b>pain</b>.</p>", [Entity("D", [(3, 16)])])
    show(note)
    assert "Chest pain." in capsys.readouterr().out
    write([note], tmp_path / "tags.conll")
    assert evaluate([note], read(tmp_path / "tags.conll")).strict.f1 == 1


def test_an_entity_inside_markup_is_counted_as_lost(cli, tmp_path):
    write([Document("a", "<br>", [Entity("D", [(1, 3)])])], tmp_path / "a.jsonl")
    assert "1  a boundary lies inside a token, or in markup" in cli("inspect", tmp_path / "a.jsonl").out
