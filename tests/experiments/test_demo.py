from experiments.demo import demonstrate


def test_the_demo_shows_the_entities_of_the_starter_model(capsys):
    demonstrate()
    assert "blood ················ on his tongue" in capsys.readouterr().out
