"""How the package reports problems. No message may quote a document's text."""

from collections.abc import Sequence


class DiscoError(Exception):
    """Bad input or a bad request. The message names the place and the remedy."""


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names for a message, and how many are left out."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
