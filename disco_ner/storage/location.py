"""Where a model's files are."""

from pathlib import Path

from disco_ner.core import DiscoError
from disco_ner.io.atomic import current

CONFIG, TABLES, WEIGHTS, CARD = "config.json", "vocabulary.json", "model.safetensors", "README.md"
JUDGE, PRECEDENTS = "attributes.safetensors", "precedents.json"
STARTER = Path(__file__).parents[1] / "starter"


def is_model(name: str | Path) -> bool:
    return _is_starter(name) or current(Path(name), CONFIG).is_file()


def located(name: str | Path | None) -> Path:
    """A model's folder. No name means the starter, and so does "starter" unless there is such a folder."""
    if name is None or _is_starter(name):
        return STARTER
    if not is_model(name):
        raise DiscoError(
            f"{name}: there is no model here ({CONFIG} is missing). Make one with disco-ner train."
        )
    return Path(name)


def _is_starter(name: str | Path) -> bool:
    return str(name) == STARTER.name and not Path(name).exists()
