"""Reading a mention as its note means it, before it is looked up."""

from disco_ner.linking.names import Names, clean
from disco_ner.linking.note_senses import NoteSenses
from disco_ner.linking.shipped import ordinary
from disco_ner.linking.shorthand import in_capitals, is_abbreviation, key_of, senses


def key_in(note: NoteSenses, mention: str, names: Names) -> str:
    """What to look up for a mention, or "" for an abbreviation whose sense is in doubt.

    An abbreviation is what the note defines it as; else what the terminology lists it for; else what
    clinicians commonly mean. Of several senses, it has the one that the note names in full.
    """
    if (key := in_capitals(mention)) and key in note.defined:
        return note.defined[key]
    key = key_of(mention)
    if not is_abbreviation(key):
        if key not in names.numbers and key.upper() in names.numbers and key not in ordinary():
            return key.upper()
        return " ".join(_within(note, word, mention) for word in key.split()) if " " in key else key
    if key in note.defined:
        return note.defined[key]
    spellings = [key] if key.lower() in ordinary() else [key, key.lower()]
    if listed := next((spelling for spelling in spellings if spelling in names.numbers), ""):
        owners = names.owners_of(names.numbers[listed])
        named = note.named(clean(names.titles[owner]) for owner in owners) if len(owners) > 1 else []
        return named[0] if len(named) == 1 and named[0] else listed
    return _sense(note, key)


def _within(note: NoteSenses, word: str, mention: str) -> str:
    """One word of a longer mention, spelt out if the note settles it. `spelt_out` does the common ones."""
    key = word.upper()
    if len(key) < 2 or (key not in mention and word in ordinary()):
        return word
    if key in mention and key in note.defined:
        return note.defined[key]
    return (_sense(note, key) if len(senses().get(key, ())) > 1 else "") or word


def _sense(note: NoteSenses, key: str) -> str:
    options = senses().get(key, ())
    options = note.named(options) if len(options) > 1 else options
    return options[0] if len(options) == 1 else ""
