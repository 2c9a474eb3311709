"""The markup of invented sentences: `[cough]` is an entity, and `[1,2:hip]` is part of entities 1 and 2."""

import re
from collections import defaultdict

from disco_ner import Document, Entity

LABEL = "Disorder"


def marked_up(id: str, markup: str) -> Document:
    text, fragments = "", defaultdict(list)
    for plain, numbers, words in re.findall(r"([^\[]*)(?:\[(?:([\d,]+):)?([^\]]*)\])?", markup):
        text += plain + words
        for key in numbers.split(",") if numbers else [f"at {len(text)}"] * bool(words):
            fragments[key].append((len(text) - len(words), len(text)))
    return Document(id, text, [Entity(LABEL, parts) for parts in fragments.values()])
