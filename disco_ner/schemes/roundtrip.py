"""What is left of a sentence's gold mentions once a baseline has written them down and read them back."""

from collections.abc import Iterable

from disco_ner.config import Settings
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.schemes import graph
from disco_ner.schemes.runs import Shape
from disco_ner.schemes.tagging import scheme_named, shapes_of


def round_trip(settings: Settings, sentences: Iterable[Sentence]) -> list[list[Mention]]:
    """The predictions of a model that knows the answer, and is held back only by how it is written."""
    scheme = scheme_named(settings.scheme, settings.heuristic, settings.max_candidates)
    grammar = graph.Grammar(settings.max_segments, settings.graph == "split")

    def shapes(sentence: Sentence, label: str) -> set[Shape]:
        if settings.model == "graph":
            return graph.decode(
                grammar.links(shapes_of(sentence, label)), settings.heuristic, settings.max_candidates
            )
        return scheme.decode(scheme.tags(sentence, label))

    return [
        sorted(Mention(shape, label) for label in {m.label for m in s.mentions} for shape in shapes(s, label))
        for s in sentences
    ]
