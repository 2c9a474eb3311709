"""Invented material that several test modules use."""

import io
import itertools
import random
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl

from disco_ner import Document, Entity
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.settings.choosing import resolve, usable

DATA = Path(__file__).with_name("data")

TINY = {
    "embedding_dim": 32,
    "word_hidden": 24,
    "span_hidden": 24,
    "entity_hidden": 24,
    "dropout": 0.1,
    "learning_rate": 0.01,
    "epochs": 2,
}


def document(text, *entities, id="a", label="D"):
    """Each entity is a list of fragments."""
    return Document(id, text, [Entity(label, fragments) for fragments in entities])


def marked_up(markup, id="a"):
    """`[cough]` is an entity, `[1,2:hip]` is part of 1 and 2, and `[rash|absent]` has an attribute."""
    names = {"other": "subject", "past": "time"}
    text, fragments, attributes = "", {}, {}
    for plain, numbers, words, values in re.findall(
        r"([^\[]*)(?:\[(?:([\d,]+):)?([^\]|]*)\|?([^\]]*)\])?", markup
    ):
        text += plain + words
        for key in numbers.split(",") if numbers else [f"at {len(text)}"] * bool(words):
            fragments.setdefault(key, []).append((len(text) - len(words), len(text)))
            own = attributes.setdefault(
                key, {"assertion": "present", "subject": "patient", "time": "current"}
            )
            own |= {names.get(value, "assertion"): value for value in values.split()}
    return Document(id, text, [Entity("Disorder", f, attributes=attributes[k]) for k, f in fragments.items()])


def keys(documents):
    return [(d.id, d.text, [entity.key for entity in d.entities]) for d in documents]


def blocks(page, language):
    """The examples on a page of the docs."""
    text = (Path(__file__).parents[1] / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def zipped(contents):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return stream.getvalue()


def random_sentences(count, seed=0, labels=("A", "B")):
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        length = rng.randint(1, 12)
        words = tuple(rng.choice(["pain", "Hip", "and", "knee", "7", ",", "left"]) for _ in range(length))
        mentions = set()
        for _ in range(rng.randint(0, 3)):
            cuts = sorted(rng.sample(range(length + 1), 2 * rng.randint(1, min(3, (length + 1) // 2))))
            mentions.add(Mention(tuple(zip(cuts[::2], cuts[1::2], strict=True)), rng.choice(labels)))
        sentences.append(Sentence(words, tuple(sorted(mentions))))
    return sentences


def every_shape(length):
    """Every mention of up to three segments in a sentence of this length."""
    cuts = (c for size in (2, 4, 6) for c in itertools.combinations(range(length + 1), size))
    return [tuple(zip(c[::2], c[1::2], strict=True)) for c in cuts]


def tiny(preset, **changes):
    """Those of the tiny settings that this model reads."""
    read = usable(resolve(preset, changes))
    return {key: value for key, value in TINY.items() if key in read} | changes


def workbook(sheets):
    book, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def with_concepts(documents):
    """Entities that end in the same word get the same concept."""
    return [
        replace(d, entities=[replace(e, concepts=[{"id": e.text.split()[-1].lower()}]) for e in d.entities])
        for d in documents
    ]
