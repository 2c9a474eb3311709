"""Bringing three corpora to the one convention of sentences/README.md, a sentence at a time."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from disco_ner import Document, Entity
from disco_ner.text.sentences import sentence_ranges
from experiments.markup import LABEL

_WORD = re.compile(r"\w+(?:['-]\w+)*")
_LONGEST_TERM = 5  # words
_GENERAL = re.compile(
    r"(symptom|sign|abnormalit|finding|complication|condition|disease|illness|problem|change|complaint|event"
    r"|asymptomatic|health|well|recover|stable|normal|improve|uneventful|discharged|progress|pathology)\w*"
)
_CALLED_ABNORMAL = re.compile(r"elevat|increas|rais|high|low|decreas|reduc|abnormal|prolong|impair|dimin")
_AT = re.compile(r" (in|of|on|over) (the |his |her |both )?")


def sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Each sentence as a document, but for those that an entity runs out of."""
    for document in documents:
        for start, end in sentence_ranges(document.text):
            inside = [e for e in document.entities if e.fragments[0][0] < end and e.fragments[-1][1] > start]
            if all(start <= e.fragments[0][0] and e.fragments[-1][1] <= end for e in inside):
                moved = [Entity(e.label, [(a - start, b - start) for a, b in e.fragments]) for e in inside]
                yield Document(f"{document.id}:{start}", document.text[start:end], moved)


def only(label: str, documents: Iterable[Document]) -> list[Document]:
    return [
        replace(d, entities=[Entity(LABEL, e.fragments) for e in d.entities if e.label == label])
        for d in documents
    ]


def reliable_terms(documents: Collection[Document]) -> set[str]:
    """The phrases that are entities more than once, and nearly always part of one where they occur."""
    marked = Counter(e.text.lower() for d in documents for e in d.entities if len(e.fragments) == 1)
    bare = Counter(d.text[a:b].lower() for d in documents for a, b in _unmarked_phrases(d))
    return {term for term, count in marked.items() if count > 1 + 3 * bare[term] and len(term) > 3}


def from_drug_labels(documents: Iterable[Document], terms: Collection[str]) -> Iterator[Document]:
    """TAC leaves a disorder unmarked unless the drug causes it.

    So only its sentences with a reaction are used, and known terms in them are marked too.
    """
    for sentence in only("AdverseReaction", sentences(documents)):
        if sentence.entities:
            added, reached = [], 0
            for start, end in _unmarked_phrases(sentence):
                if start >= reached and sentence.text[start:end].lower() in terms:
                    added.append(Entity(LABEL, [(start, reached := end)]))
            yield replace(sentence, entities=[*sentence.entities, *added])


def from_case_reports(documents: Iterable[Document]) -> Iterator[Document]:
    """MACCROBAT marks a site, a description and an abnormal measure apart from the disorder.

    A site beside a disorder is joined to it. A sentence where more would have to be guessed is left out.
    """
    for sentence in sentences(documents):
        text, entities = sentence.text, sentence.entities

        def extents(*labels: str, among: Iterable[Entity] = entities) -> set[tuple[int, int]]:
            return {(e.fragments[0][0], e.fragments[-1][1]) for e in among if e.label in labels}

        sites, described = (
            extents("Biological_structure"),
            {end + 1 for _, end in extents("Detailed_description")},
        )
        disorders, joined = [], set()
        for start, end in sorted(extents("Sign_symptom", "Disease_disorder")):
            if _GENERAL.fullmatch(text[start:end].lower()):
                continue
            for site in sorted(sites):
                if text[site[1] : start] == " " or _AT.fullmatch(text[end : site[0]]):
                    start, end = min(start, site[0]), max(end, site[1])
                    joined.add(site)
            disorders.append((start, end))
        doubtful = (
            (disorders and sites - joined)
            or any(start in described for start, _ in disorders)
            or any(_CALLED_ABNORMAL.search(text[a:b].lower()) for a, b in extents("Lab_value"))
            or extents("History", "Family_history")  # these hold disorders that are not marked
        )
        if not doubtful:
            yield replace(sentence, entities=[Entity(LABEL, [extent]) for extent in disorders])


def _unmarked_phrases(document: Document) -> Iterator[tuple[int, int]]:
    """The runs of words that touch no entity, from left to right and the longest first."""
    taken = {at for entity in document.entities for a, b in entity.fragments for at in range(a, b)}
    words = [word.span() for word in _WORD.finditer(document.text)]
    for first, (start, _) in enumerate(words):
        for _, end in reversed(words[first : first + _LONGEST_TERM]):
            if taken.isdisjoint(range(start, end)):
                yield start, end
