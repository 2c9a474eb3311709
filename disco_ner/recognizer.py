"""Text in, entities out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from disco_ner.core.document import Document, Entity
from disco_ner.core.errors import DiscoError
from disco_ner.core.model import Model
from disco_ner.models.base import Network, pick_device
from disco_ner.storage.folder import load_model, save_model
from disco_ner.text.layout import Layout, annotated

# `pipe` gathers documents until it has this many of either, so that batches are full.
_TOKENS_AT_ONCE, _DOCUMENTS_AT_ONCE = 50_000, 1000


class Recognizer:
    """A trained model. Get one from `train` or `Recognizer.from_pretrained`."""

    def __init__(self, network: Network, history: Mapping[str, Any]) -> None:
        self._network = network
        self._history = history

    @classmethod
    def from_pretrained(
        cls, path: str | Path, *, device: str = "auto", settings: Mapping[str, Any] | None = None
    ) -> Self:
        """`settings` may change those that only decoding uses, such as `threshold`."""
        where = pick_device(device)
        network, history = load_model(Path(path), settings)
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

    def pipe(self, documents: Iterable[Document | str]) -> Iterator[Document]:
        """Each document with its entities replaced by the model's, lazily and in order.

        A bare string gets its position, from 1, as its id.
        """
        if isinstance(documents, str | Document):
            documents = [documents]
        waiting: list[Layout] = []
        tokens = 0
        for number, item in enumerate(documents, 1):
            if not isinstance(item, str | Document):
                raise DiscoError(f"Item {number} is a {type(item).__name__}. Pass documents or strings.")
            document = Document(str(number), item) if isinstance(item, str) else replace(item, entities=())
            waiting.append(Layout(document, self._network.settings.window))
            tokens += len(waiting[-1].tokens)
            if tokens >= _TOKENS_AT_ONCE or len(waiting) >= _DOCUMENTS_AT_ONCE:
                yield from _annotate(self._network, waiting)
                waiting, tokens = [], 0
        yield from _annotate(self._network, waiting)


def _annotate(model: Model, layouts: Sequence[Layout]) -> list[Document]:
    return annotated(layouts, model.predict([s for layout in layouts for s in layout.sentences()]))
