"""Starting `fast` from the starter's weights, which is what `train` does where it can."""

import re
from collections.abc import Collection, Sequence

from disco_ner.core import Sentence, log
from disco_ner.models.base import Network
from disco_ner.settings import flat
from disco_ner.settings.presets import PRESETS
from disco_ner.settings.whole import AnySettings
from disco_ner.storage.folder import load_model
from disco_ner.training.fine_tuning import scheduled as gentle

_FAMILIAR = 0.7  # the starter knows over nine words in ten of English text, and under half of Spanish
_SENTENCES_READ, _FEWEST_EPOCHS, _MOST_EPOCHS = 60_000, 10, 20
_SCHEDULE = {"learning_rate": 0.003, "dropout": 0.5, "state_dropout": 0.4, "averaging": 1}


def starter_for(settings: AnySettings, texts: Sequence[str]) -> Network | None:
    """The starter, if its weights have the shape that these settings of `fast` ask for and suit the texts."""
    own, usual = flat.shape(settings), flat.shape(PRESETS["fast"])
    if changed := [name for name in own if own[name] != usual.get(name)]:
        if settings.encoder.kind == "lstm":
            log.info("The starter has another %s, so training starts from nothing.", ", ".join(changed))
        return None
    starter = load_model(None)[0]
    known = {*starter.tables["words"], *starter.tables["vector_words"]}
    words = [word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower())]
    if not words:
        return None
    if sum(word in known for word in words) <= _FAMILIAR * len(words):
        log.info("The text does not look like English, so training starts from nothing.")
        return None
    log.info("Starting from the starter model's weights. --from-scratch starts from nothing.")
    return starter


def scheduled(
    settings: AnySettings, starter: Network, sentences: Sequence[Sentence], given: Collection[str]
) -> AnySettings:
    """Longer and bolder than fine-tuning, since nothing of the starter need be remembered."""
    epochs = max(_FEWEST_EPOCHS, min(_MOST_EPOCHS, round(_SENTENCES_READ / len(sentences))))
    own = {name: value for name, value in (_SCHEDULE | {"epochs": epochs}).items() if name not in given}
    settings = flat.changed(settings, vectors=flat.flattened(starter.settings)["vectors"], **own)
    return gentle(settings, len(sentences), {*given, *own})
