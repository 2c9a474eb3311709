"""OBO ontologies, such as HPO and the Disease Ontology. A term's namespace is its type."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from disco_ner.core import DiscoError
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.linking.terminology import Terminology

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"(.*)')
_TRAILER = re.compile(r'\s(?:!|\{\S+=").*')  # a comment or modifiers
_ESCAPE = re.compile(r"\\(.)")
_OTHER_MEANING = re.compile(r"\s*(?:BROAD|NARROW)\b")

Stanza = dict[str, list[tuple[str, str]]]
"""For each tag, its places and values."""


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    for source in sources:
        stanzas = _stanzas(source, notices)
        header = next(stanzas)[2]
        default_types = _values(header, "default-namespace")
        details = {"release": versions[0]} if (versions := _values(header, "data-version")) else {}
        for place, kind, stanza in stanzas:
            if kind != "[Term]":
                continue
            if len(ids := _values(stanza, "id")) != 1:
                raise DiscoError(f"{place}: a term needs exactly one id line. Correct it.")
            if "true" in _values(stanza, "is_obsolete"):
                notices.add("obsolete terms, left out", place)
                continue
            concept = terminology.concept(ids[0])
            for name in (*_values(stanza, "name"), *_synonyms(stanza, notices)):
                concept.add_name(name)
            concept.add_types(_values(stanza, "namespace") or default_types)
            concept.add_parents(_values(stanza, "is_a"))
            concept.details = details


def _stanzas(source: Source, notices: Notices) -> Iterator[tuple[str, str, Stanza]]:
    """The place, [kind] and tags of each stanza. The file's header comes first, as a stanza of no kind."""
    start, kind = str(source), ""
    stanza: Stanza = defaultdict(list)
    for place, line in source.lines(notices):
        line = line.strip()
        if line.startswith("["):
            yield start, kind, stanza
            start, kind, stanza = place, line.split()[0], defaultdict(list)
        elif not line.startswith("!"):
            tag, colon, value = line.partition(":")
            if not colon:
                raise DiscoError(f"{place}: this is not an OBO line. Write it as tag: value.")
            stanza[tag.strip()].append((place, value.strip()))
    yield start, kind, stanza


def _values(stanza: Stanza, tag: str) -> list[str]:
    return [_unescaped(_TRAILER.sub("", value)) for _, value in stanza[tag]]


def _synonyms(stanza: Stanza, notices: Notices) -> Iterator[str]:
    for place, value in (*stanza["synonym"], *stanza["exact_synonym"], *stanza["related_synonym"]):
        if not (match := _QUOTED.fullmatch(value)):
            raise DiscoError(f'{place}: a synonym is written as synonym: "name" EXACT []. Correct it.')
        if _OTHER_MEANING.match(match[2]):
            notices.add("broad and narrow synonyms, left out", place)
        else:
            yield _unescaped(match[1])


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "ntW" else match[1], value).strip()
