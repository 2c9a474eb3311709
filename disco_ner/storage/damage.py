"""Turning the many errors that a damaged folder or checkpoint can raise into one clear message."""

from collections.abc import Iterator
from contextlib import contextmanager

from safetensors import SafetensorError

from disco_ner.core import DiscoError

_SYMPTOMS = (
    *(ValueError, LookupError, TypeError, AttributeError, RuntimeError, OverflowError),
    *(FileNotFoundError, SafetensorError),
)


@contextmanager
def reported_as(message: str) -> Iterator[None]:
    try:
        yield
    except _SYMPTOMS:
        raise DiscoError(message) from None
