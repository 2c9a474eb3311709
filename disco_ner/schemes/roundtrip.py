"""What is left of a sentence's gold mentions once a baseline has written them down and read them back."""

from collections.abc import Iterable

from disco_ner.core import Mention, Sentence
from disco_ner.schemes import graph
from disco_ner.schemes.runs import Shape
from disco_ner.schemes.tagging import scheme_named, shapes_of
from disco_ner.settings.models import CRFSettings, DecodingSettings, GraphSettings


def round_trip(
    model: CRFSettings | GraphSettings, decoding: DecodingSettings, sentences: Iterable[Sentence]
) -> list[list[Mention]]:
    """The predictions of a model that knows the answer, and is held back only by how it is written."""
    reading = decoding.heuristic, decoding.max_candidates
    if isinstance(model, GraphSettings):
        grammar = graph.Grammar(model.max_segments, model.graph == "split")
    else:
        scheme = scheme_named(model.scheme, *reading)

    def shapes(sentence: Sentence, label: str) -> set[Shape]:
        if isinstance(model, GraphSettings):
            return graph.decode(grammar.links(shapes_of(sentence, label)), *reading)
        return scheme.decode(scheme.tags(sentence, label))

    return [
        sorted(Mention(shape, label) for label in {m.label for m in s.mentions} for shape in shapes(s, label))
        for s in sentences
    ]
