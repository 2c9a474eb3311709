import re

from experiments.demo import demonstrate


def test_the_demo_shows_the_entities_of_the_starter_model(capsys):
    demonstrate()
    printed = capsys.readouterr().out
    assert "blood ················ on his tongue" in printed
    assert re.search(r"denied +R50.9 +Fever", printed)
