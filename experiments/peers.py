"""spaCy and medspaCy on our notes. It imports nothing of ours: medspaCy needs its own environment.

python peers.py qualify GOLD OUT           # ConText and the sectionizer, on the given entities
python peers.py train NOTES MODEL          # spaCy's default NER, briefly
python peers.py predict NOTES MODEL JOBS [context]
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

import spacy
from spacy.training import Example
from spacy.util import filter_spans, minibatch

_STEPS, _PIECE = 150, 1500


def _notes(file: str) -> list[dict[str, Any]]:
    return list(map(json.loads, Path(file).read_bytes().splitlines()))


def _with_context(nlp: Any, **spans: str) -> Any:
    import medspacy  # noqa: F401  (it registers the components)
    from loguru import logger

    logger.remove()  # its sentence splitter logs every token
    nlp.add_pipe("medspacy_pyrush", first=True)
    for name in ("medspacy_context", "medspacy_sectionizer"):
        nlp.add_pipe(name, config=spans)
    return nlp


def qualify(gold: str, out: str) -> None:
    """An entity has a modifier if any of its fragments does."""
    nlp = _with_context(spacy.blank("en"), input_span_type="group", span_group_name="given")
    with Path(out).open("w", encoding="utf-8") as stream:
        for note in _notes(gold):
            doc = nlp.make_doc(note["text"])
            groups = [
                [doc.char_span(a, b, "Disorder", alignment_mode="expand") for a, b in entity["fragments"]]
                for entity in note["entities"]
            ]
            doc.spans["given"] = [span for group in groups for span in group]
            nlp(doc)
            for entity, group in zip(note["entities"], groups, strict=True):
                flags = ("negated", "uncertain", "hypothetical", "family", "historical")
                has = {flag: any(getattr(span._, f"is_{flag}") for span in group) for flag in flags}
                kinds = zip(("absent", "possible", "hypothetical"), flags, strict=False)
                entity["attributes"] = {
                    "assertion": next((kind for kind, flag in kinds if has[flag]), "present"),
                    "subject": "other" if has["family"] else "patient",
                    "time": "past" if has["historical"] and not has["family"] else "current",
                }
            print(json.dumps(note), file=stream)


def train(notes: str, model: str) -> None:
    """Only enough that it finds about as many entities as a finished model would."""
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("ner")
    for note in _notes(notes):
        doc = nlp.make_doc(note["text"][:_PIECE])
        spans = (doc.char_span(a, b, "Disorder") for e in note["entities"] for a, b in e["fragments"][-1:])
        doc.ents = filter_spans(span for span in spans if span)
        examples.append(Example(nlp.make_doc(doc.text), doc))
    optimizer = nlp.initialize(lambda: examples[:100])
    for batch in minibatch(random.Random(1).choices(examples, k=4 * _STEPS), 4):
        nlp.update(batch, sgd=optimizer)
    nlp.to_disk(model)


def predict(notes: str, model: str, jobs: str, context: str = "") -> None:
    """Each job is a process with its own share of the notes, since medspaCy's documents do not serialise."""
    from multiprocessing import get_context

    nlp, texts = spacy.load(model), [note["text"] for note in _notes(notes)]
    nlp = _with_context(nlp) if context else nlp

    def work(share: list[str]) -> None:
        for doc in nlp.pipe(share, batch_size=32):
            print(json.dumps([[e.start_char, e.end_char, context and e._.is_negated] for e in doc.ents]))

    processes = [
        get_context("fork").Process(target=work, args=[texts[at :: int(jobs)]]) for at in range(int(jobs))
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    sys.exit(any(process.exitcode for process in processes))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
