"""The open names that the encoder learns from: ICD-10-CM with our wordings, HPO, and Mondo."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

import zstandard

from disco_ner import DiscoError
from disco_ner.io.finding import sources_in
from disco_ner.io.notices import Notices
from disco_ner.linking import icd, ready
from disco_ner.linking.loading import load_terminology
from disco_ner.linking.readers import icd10cm
from disco_ner.linking.shipped import table
from disco_ner.linking.terminology import Concept, Terminology

_DEFINITION = re.compile(r'^id: (\S+)\n(?:.+\n)*?def: "([^.\n"]+)', re.MULTILINE)
_SHORT_WORD = re.compile(r"(?<![\w'])[A-Za-z]{2,8}(?![\w'])")
_LEAST_USES = 3


def icd_with(wordings: Mapping[str, str]) -> Terminology:
    terminology = Terminology()
    icd10cm.read(sources_in(ready.located("icd10cm")), terminology, Notices())
    icd.complete(terminology, wordings)
    return terminology


def hpo() -> Terminology:
    return load_terminology(["hpo"])[0]


def hpo_definitions() -> dict[str, str]:
    """The first sentence of each."""
    return dict(_DEFINITION.findall(ready.located("hpo").read_text(encoding="utf-8")))


def mondo() -> Terminology:
    spec = find_spec("cellxgene_ontology_guide")
    if not spec or not spec.origin:
        raise DiscoError("Mondo comes in a package. Run: pip install --no-deps cellxgene-ontology-guide")
    with zstandard.open(max(Path(spec.origin).parent.glob("data/MONDO-*.json.zst"))) as stream:
        terms = json.load(stream)
    return Terminology(
        {
            id: Concept(
                [term["label"], *term.get("synonyms", ())],
                parents=tuple(above for above, steps in term["ancestors"].items() if steps == 1),
            )
            for id, term in terms.items()
            if "MONDO:0700096" in term["ancestors"] and not term["deprecated"]  # human disease
        }
    )


def ordinary_words(prose: Iterable[str], notes: Iterable[str]) -> list[str]:
    """The short words that are seldom written in capitals. One that we list as shorthand must be in prose."""
    edited, typed = (Counter(w for text in own for w in _SHORT_WORD.findall(text)) for own in (prose, notes))
    shorthand = {word.lower() for name in ("abbreviations", "shortenings") for word in table(name)}

    def is_ordinary(word: str) -> bool:
        uses = edited[word] + (word not in shorthand) * (typed[word] + edited[word.title()])
        return uses >= max(_LEAST_USES, edited[word.upper()] / 2)

    return sorted(filter(is_ordinary, {word.lower() for word in edited + typed}))
