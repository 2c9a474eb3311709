"""Teaching the head of a finding that is too long to be found whole.

The convention puts no limit on a mention's length, but the model's segments have one. Left as it is, a long
mention would teach the model that none of its words is an entity.
"""

from dataclasses import replace

from disco_ner import Document
from disco_ner.core import Fragment
from disco_ner.text.tokens import token_ranges

_PREPOSITIONS = "of in on at to over along within into from involving around near between above below with"
_OPEN_A_PHRASE = {*_PREPOSITIONS.split(), "overlying", "adjacent", "extending", "and", "or", ",", "("}


def shortened(document: Document, longest: int) -> Document:
    """The document with each fragment of more than `longest` tokens cut down."""
    entities = [
        replace(entity, fragments=[_head(document.text, fragment, longest) for fragment in entity.fragments])
        for entity in document.entities
    ]
    return replace(document, entities=entities)


def _head(text: str, fragment: Fragment, longest: int) -> Fragment:
    """As many of its phrases as fit, from the first. A phrase that is too long alone keeps its last words."""
    tokens = token_ranges(text, *fragment)
    if len(tokens) <= longest:
        return fragment
    opens = [text[start:end].lower() in _OPEN_A_PHRASE for start, end in tokens]
    ends = [at for at in range(1, len(tokens)) if opens[at] and not opens[at - 1]]
    last = max((end for end in ends if end <= longest), default=min(ends, default=len(tokens)))
    return tokens[max(0, last - longest)][0], tokens[last - 1][1]
