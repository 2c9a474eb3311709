"""The best score that each scheme allows: the gold, encoded and decoded again."""

from collections.abc import Sequence
from pathlib import Path

from disco_ner import Document, evaluate
from disco_ner.schemes.roundtrip import round_trip
from disco_ner.settings.choosing import resolve
from disco_ner.settings.models import TwoStageSettings
from disco_ner.text.layout import Layout
from experiments.records import record
from experiments.trial import System, counts_of

SCHEMES = {
    "Seven tags (enough)": System("neural-crf", {"scheme": "seven"}),
    "Seven tags (all)": System("neural-crf", {"scheme": "seven", "heuristic": "all"}),
    "BIOHD": System("neural-crf", {"scheme": "biohd"}),
    "BIOHD1234": System("neural-crf", {"scheme": "biohd1234"}),
    "Multi-label BIO": System("neural-crf", {"scheme": "multilabel"}),
    "BIO, ignoring discontinuous mentions": System("neural-crf", {"scheme": "bio-ignore"}),
    "BIO, each fragment alone": System("neural-crf", {"scheme": "bio-fragments"}),
    "FuzzyBIO": System("neural-crf", {"scheme": "fuzzybio"}),
    **{
        f"{graph.title()} graph ({heuristic})": System(
            "feature-graph", {"graph": graph, "heuristic": heuristic}
        )
        for graph in ("shared", "split")
        for heuristic in ("enough", "all")
    },
}


def record_round_trips(task: str, documents: Sequence[Document], results: Path) -> None:
    layouts = [Layout(document, resolve("neural-crf").text.window) for document in documents]
    for title, system in SCHEMES.items():
        model, decoding = (settings := resolve(system.preset, system.settings)).model, settings.decoding
        assert not isinstance(model, TwoStageSettings)
        again = (layout.annotate(round_trip(model, decoding, layout.sentences())) for layout in layouts)
        record(task, "round-trips", title, counts_of(evaluate(documents, again)), results)
