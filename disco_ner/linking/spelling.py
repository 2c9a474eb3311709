"""Slips of the keyboard. A word that the encoder knows is never one: "hypotension" stays as it is."""

from collections.abc import Collection, Iterable

from disco_ner.linking.encoder import encoder, stem
from disco_ner.linking.shipped import ordinary

_SHORTEST = 4  # anything shorter may be an abbreviation


def unknown_words(text: str) -> set[str]:
    rows = encoder().rows
    return {word for word in text.split() if stem(word) not in rows}


def respelt(text: str, unknown: Collection[str], names: Iterable[str]) -> str:
    """With each unknown word replaced by the names' word that is one slip from it, if there is just one."""
    listed = {word for name in names for word in name.split()}

    def meant(word: str) -> str:
        if word in listed or len(word) < _SHORTEST or not word.isalpha() or word in ordinary():
            return word
        options = [other for other in listed if _is_slip(word, other)]
        return options[0] if len(options) == 1 else word

    return " ".join(meant(word) if word in unknown else word for word in text.split())


def _is_slip(word: str, meant: str) -> bool:
    """A letter doubled, left out or swapped with the next, but not the first: "atypical" is no slip."""
    return word[0] == meant[0] and any(
        word in (meant[: at + 1] + meant[at:], meant[:at] + meant[at + 1 :], _swapped(meant, at))
        for at in range(1, len(meant))
    )


def _swapped(word: str, at: int) -> str:
    return word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
