"""Text in, entities out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

import torch

from disco_ner.core.corpus import in_groups
from disco_ner.core.document import Document, Entity
from disco_ner.core.errors import DiscoError
from disco_ner.core.model import Model
from disco_ner.core.workers import in_order
from disco_ner.models.base import Network, pick_device
from disco_ner.storage.folder import load_model, save_model
from disco_ner.text.layout import Layout, annotated

# `pipe` gathers documents until it has this many characters, so that batches are full.
_CHARACTERS_AT_ONCE = {"cpu": 100_000, "cuda": 2_000_000}


class Recognizer:
    """A trained model. Get one from `train` or `Recognizer.from_pretrained`."""

    def __init__(self, network: Network, history: Mapping[str, Any]) -> None:
        self._network = network
        self._history = history

    @classmethod
    def from_pretrained(
        cls,
        path: str | Path | None = None,
        *,
        device: str = "auto",
        settings: Mapping[str, Any] | None = None,
    ) -> Self:
        """The model in a folder, or else the starter model.

        `settings` may change those that only decoding uses, such as `threshold`.
        """
        where = pick_device(device)
        network, history = load_model(path, settings)
        return cls(network.to(where), history)

    def save_pretrained(self, path: str | Path) -> None:
        save_model(self._network, self._history, Path(path))

    @property
    def labels(self) -> tuple[str, ...]:
        return self._network.labels

    @property
    def history(self) -> Mapping[str, Any]:
        """How the model was trained: its preset, seed, corpus counts and dev scores."""
        return self._history

    def predict(self, text: str) -> list[Entity]:
        """The entities of one text, in order."""
        if not isinstance(text, str):
            raise DiscoError("predict takes one string. For documents or several texts, use pipe.")
        (document,) = self.pipe([text])
        return list(document.entities)

    def pipe(self, documents: Iterable[Document | str], *, jobs: int = 1) -> Iterator[Document]:
        """Each document with its entities replaced by the model's, lazily and in order.

        A bare string gets its position, from 1, as its id. Several `jobs` are processes of one thread each.
        With a GPU there is one, whatever `jobs` is.
        """
        if jobs < 1:
            raise DiscoError("jobs must be 1 or more.")
        if getattr(documents, "ndim", 1) > 1:  # a loop over a DataFrame gives its columns' names
            raise DiscoError('pipe takes the texts of a table, such as frame["text"], and not the table.')
        device = self._network.device.type
        groups = in_groups(_blank(documents), _CHARACTERS_AT_ONCE[device])
        work = partial(_annotate, self._network, self._network.settings.window)
        if jobs == 1 or device != "cpu":
            return chain.from_iterable(map(work, groups))
        return chain.from_iterable(in_order(work, groups, jobs, partial(torch.set_num_threads, 1)))


def _blank(items: Iterable[Document | str]) -> Iterator[Document]:
    for number, item in enumerate([items] if isinstance(items, str | Document) else items, 1):
        if not isinstance(item, str | Document):
            raise DiscoError(f"Item {number} is a {type(item).__name__}. Pass documents or strings.")
        yield Document(str(number), item) if isinstance(item, str) else replace(item, entities=())


def _annotate(model: Model, window: int, documents: Sequence[Document]) -> list[Document]:
    layouts = [Layout(document, window) for document in documents]
    return annotated(layouts, model.predict([s for layout in layouts for s in layout.sentences()]))
