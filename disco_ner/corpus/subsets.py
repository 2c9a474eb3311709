"""Choosing, splitting and grouping the documents of a corpus."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, get_args

from disco_ner.core import DiscoError, Document, log, some_of

Unannotated = Literal["refuse", "skip", "empty"]
_LEAST_ROOM = 100
_PASSED_THROUGH = 2  # so many bytes of other fields count as one character


def annotated_only(documents: Iterable[Document], unannotated: Unannotated, role: str) -> list[Document]:
    """The documents that may serve as gold, given what to do with those that have no annotations."""
    if unannotated not in get_args(Unannotated):
        raise DiscoError(f"unannotated must be one of: {', '.join(get_args(Unannotated))}.")
    documents = list(documents)
    missing = [document.id for document in documents if not document.annotated]
    if not missing:
        return documents
    found = f"{len(missing):,} of the {len(documents):,} {role} documents have no annotation file or field"
    if unannotated == "skip":
        log.warning("%s and are left out: %s.", found, some_of(missing))
        return [document for document in documents if document.annotated]
    if unannotated == "empty":
        log.warning("%s and count as holding no entities: %s.", found, some_of(missing))
        return [replace(document, annotated=True) for document in documents]
    raise DiscoError(
        f"{found}: {some_of(missing)}. Add their annotations, or pass --unannotated skip to leave them "
        "out, or --unannotated empty if they truly hold no entities."
    )


def with_ids(documents: Iterable[Document], ids: Iterable[str]) -> Iterator[Document]:
    """The documents with these ids, in corpus order. An id that the corpus lacks is an error."""
    wanted = set(ids)
    absent = set(wanted)
    for document in documents:
        if document.id in wanted:
            absent.discard(document.id)
            yield document
    if absent:
        raise DiscoError(
            f"The corpus lacks {len(absent):,} of the listed ids: {some_of(sorted(absent))}. "
            "An id is usually the file's path within the corpus, less the extension."
        )


def split(
    documents: Sequence[Document],
    shares: Sequence[float],
    seed: int,
    group: Callable[[Document], str] = lambda document: document.id,
) -> list[list[Document]]:
    """Deal whole groups at random into parts of about these shares. No part with a share is empty."""
    sizes = Counter(map(group, documents))
    names = sorted(sizes)
    wanted = [part for part, share in enumerate(shares) if share > 0]
    if len(names) < len(wanted):
        raise DiscoError(
            f"Cannot make {len(wanted)} parts from {len(names)} documents or groups. Add documents, "
            "or group them more finely."
        )
    random.Random(seed).shuffle(names)
    filled: dict[int, int] = defaultdict(int)
    home = {}
    for name in names:
        home[name] = min(wanted, key=lambda part: (filled[part] / shares[part], -shares[part]))
        filled[home[name]] += sizes[name]
    return [[d for d in documents if home[group(d)] == part] for part in range(len(shares))]


def hold_out(documents: Sequence[Document], share: float, seed: int) -> list[list[Document]]:
    """The training documents and a dev share of them. Copies of a text stay together."""
    return split(documents, [1 - share, share], seed, lambda document: document.text)


def _bulk(value: object) -> int:
    """Roughly its size in bytes."""
    if isinstance(value, dict | list):
        return sum(map(_bulk, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str | bytes) else 8


def in_groups(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    """Group documents, in order, into lists of about so many characters.

    A short document counts as `_LEAST_ROOM` characters, so that a run of empty ones still fills a group.
    Other fields count too, so that wide ones do not pile up in memory.
    """
    group: list[Document] = []
    size = 0
    for document in documents:
        group.append(document)
        size += max(len(document.text), _LEAST_ROOM) + _bulk(document.extra) // _PASSED_THROUGH
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group
