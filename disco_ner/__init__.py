"""Find discontinuous and overlapping entities in clinical text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from disco_ner.core.document import Document, Entity
    from disco_ner.core.errors import DiscoError
    from disco_ner.display.terminal import show
    from disco_ner.evaluation.scores import evaluate
    from disco_ner.formats.reading import read
    from disco_ner.formats.writing import write
    from disco_ner.integrations.pandas import to_dataframe
    from disco_ner.linker import Linker
    from disco_ner.recognizer import Recognizer
    from disco_ner.training.biosyn import train_linker
    from disco_ner.training.train import train

__version__ = "0.1.0"
__all__ = [
    "DiscoError",
    "Document",
    "Entity",
    "Linker",
    "Recognizer",
    "evaluate",
    "read",
    "show",
    "to_dataframe",
    "train",
    "train_linker",
    "write",
]

# Each name is imported on first use, so that reading and scoring files never waits for torch.
_HOMES = {
    "DiscoError": "core.errors",
    "Document": "core.document",
    "Entity": "core.document",
    "Linker": "linker",
    "Recognizer": "recognizer",
    "evaluate": "evaluation.scores",
    "read": "formats.reading",
    "show": "display.terminal",
    "to_dataframe": "integrations.pandas",
    "train": "training.train",
    "train_linker": "training.biosyn",
    "write": "formats.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
