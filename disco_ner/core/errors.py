"""How the package reports problems. No message may quote a document's text."""

import logging
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

log = logging.getLogger("disco_ner")
"""Progress and warnings go here."""


class DiscoError(Exception):
    """Bad input or a bad request. The message names the place and the remedy."""


class LimitError(DiscoError):
    """A document's text is past a limit."""


class CrowdedSentenceWarning(UserWarning):
    """A sentence had more candidates than the model's setting `max_candidates`."""


def warn_of_crowding() -> None:
    """Warn that a sentence passed `max_candidates`. Python shows this once, however often it happens."""
    message = "A sentence had so many segments that not every combination was tried (setting max_candidates)."
    warnings.warn(message, CrowdedSentenceWarning, stacklevel=1)


def import_extra(module: str, extra: str, need: str) -> ModuleType:
    """Import an optional library, or tell the user which extra to install. `need` names what wants it."""
    try:
        return import_module(module)
    except ImportError:
        raise DiscoError(f'{need} needs the extra "{extra}". Run: pip install "disco-ner[{extra}]"') from None


def counted(count: int, noun: str) -> str:
    """Such as "1 concept" or "1,200 concepts"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names for a message, and how many are left out."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
