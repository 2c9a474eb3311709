"""Programs written against a release keep working.

tests/data/public.json holds the names, arguments and flags of the releases so far. It only grows.
"""

import inspect
import json

import typer

import disco_ner
from disco_ner.cli.app import app
from disco_ner.formats.catalogue import READERS, WRITERS
from disco_ner.integrations import spacy, spark
from disco_ner.settings.flat import defaults
from disco_ner.settings.presets import PRESETS
from tests.samples import DATA


def _arguments(function):
    parameters = inspect.signature(function).parameters.values()
    return [
        ("" if p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD) else f"{at} ")
        + p.name
        + "?" * (p.default is not p.empty)
        for at, p in enumerate(parameters)
    ]


def public():
    things = {name: getattr(disco_ner, name) for name in disco_ner.__all__ if name != "DiscoError"}
    things |= {"spacy.entities": spacy.entities, "spark.add_entities": spark.add_entities}
    names = {"disco_ner": disco_ner.__all__}
    for name, thing in things.items():
        names[name] = _arguments(thing)
        for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
            if not member.startswith("_"):
                names[f"{name}.{member}"] = _arguments(value) if callable(value) else []
    for name, command in typer.main.get_command(app).commands.items():
        names[f"disco-ner {name}"] = [
            flag + "?" * (not p.required) for p in command.params for flag in p.opts
        ]
    names["settings"] = [f"{name}={value}" for name, value in defaults().items()]
    return names | {"presets": list(PRESETS), "readers": list(READERS), "writers": list(WRITERS)}


def test_nothing_public_is_gone_and_all_that_is_new_is_listed():
    listed = json.loads((DATA / "public.json").read_bytes())
    assert {name: set(parts) for name, parts in public().items()} == {n: set(p) for n, p in listed.items()}
