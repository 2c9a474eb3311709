"""Parts of speech and lemmas: from a spaCy pipeline if the user names one, and otherwise guessed."""

import re
from collections.abc import Callable, Sequence

from disco_ner.core import DiscoError

Analyser = Callable[[Sequence[str]], list[tuple[str, str]]]
"""From a sentence's words to the part of speech and lemma of each."""

_CLOSED_CLASSES = {
    "determiner": "a an the this that these those some any no each every all both",
    "possessive": "my his her its our their your",
    "pronoun": "i he she it we they you me him us them which who",
    "preposition": "of in on at to for from with without by after before during over under into around about "
    "through between within up down since",
    "conjunction": "and or but nor",
    "subordinator": "if when while because although as than until so",
    "auxiliary": "is are was were be been am has have had do does did can could will would may might should",
    "adverb": "not very also never now still then too",
}
_CLOSED = {word: name for name, words in _CLOSED_CLASSES.items() for word in words.split()}
_ENDINGS = re.compile(
    r"..(?:(?P<adverb>ly)|(?P<gerund>ing)|(?P<participle>ed)|(?P<adjective>al|ic|ous|ive|ful|less|ble|ary|lar)"
    r"|(?P<noun>ion|ness|ment|ity|itis|osis|ia|oma|pathy|ism)|(?P<plural>[^sui]s))$"
)
_INFLECTION = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<![sui])s)$")


def analyser(tagger: str | None) -> Analyser:
    if tagger is None:
        return _guess
    try:
        import spacy
        from spacy.tokens import Doc

        pipeline = spacy.load(tagger, exclude=["parser", "ner"])
    except ImportError:
        raise DiscoError("The setting tagger needs spaCy. Install it with: pip install spacy") from None
    except OSError:
        raise DiscoError(f"spaCy cannot load {tagger}. Install that pipeline, or give its folder.") from None

    def analyse(words: Sequence[str]) -> list[tuple[str, str]]:
        encodable = [word.encode(errors="replace").decode() for word in words]
        return [
            (token.tag_ or token.pos_, token.lemma_) for token in pipeline(Doc(pipeline.vocab, encodable))
        ]

    return analyse


def _guess(words: Sequence[str]) -> list[tuple[str, str]]:
    return [(_word_class(word), _INFLECTION.sub("", word.lower())) for word in words]


def _word_class(word: str) -> str:
    if not word[0].isalpha():
        return "number" if word[0].isdigit() else word
    if (lower := word.lower()) in _CLOSED:
        return _CLOSED[lower]
    ending = _ENDINGS.search(lower)
    return (ending and ending.lastgroup) or ("capitals" if word.isupper() else "word")
