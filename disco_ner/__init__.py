"""Find discontinuous and overlapping entities in clinical text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from disco_ner.core.document import Document as Document
    from disco_ner.core.document import Entity as Entity
    from disco_ner.core.errors import DiscoError as DiscoError
    from disco_ner.display.terminal import show as show
    from disco_ner.ensemble import Ensemble as Ensemble
    from disco_ner.evaluation.scores import evaluate as evaluate
    from disco_ner.formats.problem_lists import write_problems as write_problems
    from disco_ner.formats.reading import read as read
    from disco_ner.formats.writing import write as write
    from disco_ner.integrations.pandas import to_dataframe as to_dataframe
    from disco_ner.linker import Linker as Linker
    from disco_ner.pipeline import Pipeline as Pipeline
    from disco_ner.qualifier import Qualifier as Qualifier
    from disco_ner.recognizer import Recognizer as Recognizer
    from disco_ner.summary.problems import Problem as Problem
    from disco_ner.summary.problems import problems as problems
    from disco_ner.training.train import train as train
    from disco_ner.training.train_linker import train_linker as train_linker

__version__ = "0.2.0"
# Each name is imported on first use, so that reading and scoring files never waits for torch.
_HOMES = {
    "DiscoError": "core.errors",
    "Document": "core.document",
    "Ensemble": "ensemble",
    "Entity": "core.document",
    "Linker": "linker",
    "Pipeline": "pipeline",
    "Problem": "summary.problems",
    "Qualifier": "qualifier",
    "Recognizer": "recognizer",
    "evaluate": "evaluation.scores",
    "problems": "summary.problems",
    "read": "formats.reading",
    "show": "display.terminal",
    "to_dataframe": "integrations.pandas",
    "train": "training.train",
    "train_linker": "training.train_linker",
    "write": "formats.writing",
    "write_problems": "formats.problem_lists",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
