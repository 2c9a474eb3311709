from disco_ner import show
from disco_ner.display.terminal import render
from tests.invented import new_sentences
from tests.samples import document


def test_gaps_and_shared_words_are_plain_without_colour(capsys):
    show(new_sentences()[0])
    assert capsys.readouterr().out.splitlines()[1:4] == [
        "He had blood in his mouth and on his tongue.",
        "       blood ················ on his tongue   Disorder",
        "       blood in his mouth                     Disorder",
    ]


def test_an_entity_is_followed_across_wrapped_lines():
    lines = [
        line.plain
        for line in render(document("The atrium is now very mildly dilated", [(4, 10), (30, 37)]), 31)
    ]
    assert lines[1:5] == [
        "The atrium is now very",
        "    atrium ···········… D #1",
        "mildly dilated",
        "······ dilated  D #1",
    ]


def test_text_cannot_steer_the_terminal(capsys):
    show(document("[red]a\x1b[2J pain", [(11, 15)]))
    assert "[red]a [2J pain" in capsys.readouterr().out
