"""The public `Recognizer`, which finds the entities in a text."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import starmap
from pathlib import Path
from typing import Any, Self
from zlib import crc32

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.corpus.subsets import in_groups
from disco_ner.models.base import Network
from disco_ner.models.devices import pick_device
from disco_ner.models.judge import Judge
from disco_ner.qualifier import Qualifier
from disco_ner.settings import flat
from disco_ner.step import CHARACTERS_AT_ONCE, Step
from disco_ner.storage.folder import load_judge, load_model, precedents_bytes, save_model
from disco_ner.storage.weights import stored_names
from disco_ner.text.contexts import contexts
from disco_ner.text.layout import Layout


class Finder(Step):
    """A step that finds the entities in text: a `Recognizer`, or an `Ensemble` of them."""

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def qualifier(self) -> Qualifier | None:
        """The part that gives attributes, if there is one. It can serve other entities too."""

    def predict(self, text: str) -> list[Entity]:
        """The entities of one text, in order."""
        if not isinstance(text, str):
            raise DiscoError("predict takes one string. For documents or several texts, use pipe.")
        (document,) = self.pipe([text])
        return list(document.entities)

    def _accepted(self, documents: Any) -> Iterator[Document]:
        """Documents or strings, as documents. A string gets its position, from 1, as its id."""
        if getattr(documents, "ndim", 1) > 1:  # a loop over a DataFrame gives its columns' names
            raise DiscoError('pipe takes the texts of a table, such as frame["text"], and not the table.')
        items = [documents] if isinstance(documents, str | Document) else documents
        return starmap(_document, enumerate(items, 1))


class Recognizer(Finder):
    """A trained model that finds entities. Get one from `train` or `Recognizer.from_pretrained`.

    `pipe` takes documents or strings, and replaces any entities with the model's. They have attributes if
    the model learnt some.
    """

    def __init__(self, network: Network, history: Mapping[str, Any], judge: Judge | None = None) -> None:
        self._network, self._history, self._judge = network, history, judge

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
        judge = load_judge(path)
        return cls(network.to(where), history, judge and judge.to(where))

    def save_pretrained(self, path: str | Path) -> None:
        save_model(self._network, self._history, Path(path), judge=self._judge)

    @property
    def labels(self) -> tuple[str, ...]:
        return self._network.labels

    @property
    def qualifier(self) -> Qualifier | None:
        return Qualifier(self._judge) if self._judge else None

    @property
    def history(self) -> Mapping[str, Any]:
        """How the model was trained: its preset, seed, corpus counts and dev scores."""
        return self._history

    def _unfiltered(self) -> "Recognizer":
        """A twin that gives every entity that the model proposes, however unlikely, and no attributes."""
        settings = flat.changed(
            self._network.settings, threshold=0, discontinuous_threshold=None, rescue=None
        )
        return Recognizer(self._network.tuned(settings, self._network.calibration), self._history)

    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]:
        network = self._network
        cut = Layout.bare_sentences if next(network.encoders()).reads_only_words else Layout.sentences
        for group in in_groups(documents, CHARACTERS_AT_ONCE[network.device.type]):
            layouts = [Layout(one._with(()), network.settings.text.window) for one in group]
            proposed = iter(network.predict([s for one in layouts for s in cut(one)]))
            found = [(layout, layout.gathered(proposed)) for layout in layouts]
            asked = (context for pair in found for context in contexts(*pair))
            judged = iter(self._judge.judge(list(asked))) if self._judge else None
            yield from (layout.holding(mentions, judged) for layout, mentions in found)

    def _identity(self) -> Mapping[str, object]:
        """The settings, labels, calibration and checksums of the weights.

        Settings at their defaults are left out, so that a later release's new ones do not change this.
        """
        network, weights = self._network, stored_names(self._network.state_dict())
        settings = sorted(flat.flattened(network.settings).items() - flat.defaults().items())
        checksums: list[object] = [
            crc32(weights[name].cpu().contiguous().numpy().data) for name in sorted(weights)
        ]
        checksums += [qualifier._identity()] if (qualifier := self.qualifier) else []
        if network.calibration and (precedents := network.calibration.precedents):
            checksums.append(crc32(precedents_bytes(precedents)))
        model = self.labels, network.calibration and network.calibration.weights, checksums
        return {"model": model, "threshold or setting": settings}

    def _on_gpu(self) -> bool:
        return self._network.device.type != "cpu"


def _document(number: int, item: object) -> Document:
    if not isinstance(item, str | Document):
        raise DiscoError(f"Item {number} is a {type(item).__name__}. Pass documents or strings.")
    return Document(str(number), item) if isinstance(item, str) else item
