"""Making the model that a set of settings describes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from disco_ner.core import DiscoError, Sentence
from disco_ner.encoders.base import Tables
from disco_ner.encoders.scorer import encoder_type
from disco_ner.models.base import Network
from disco_ner.models.baselines.crf import CRF
from disco_ner.models.baselines.feature_two_stage import FeatureTwoStage
from disco_ner.models.baselines.graph import GraphModel
from disco_ner.models.transfer import inherit, overlay
from disco_ner.models.two_stage.neural import NeuralTwoStage
from disco_ner.settings import models
from disco_ner.settings.whole import AnySettings

_NETWORKS: dict[type, type[Network]] = {
    models.NeuralTwoStageSettings: NeuralTwoStage,
    models.TwoStageSettings: FeatureTwoStage,
    models.CRFSettings: CRF,
    models.GraphSettings: GraphModel,
}


def empty_network(settings: AnySettings, tables: Tables) -> Network:
    """A model of the right shape to take stored weights."""
    return _NETWORKS[type(settings.model)](settings, tables)


def new_network(settings: AnySettings, sentences: Sequence[Sentence]) -> Network:
    """An untrained model with the labels and words of its training sentences."""
    start = encoder_type(settings.encoder).start(settings.encoder, sentences)
    outputs = _NETWORKS[type(settings.model)].output_tables(settings.model, sentences)
    network = empty_network(replace(settings, encoder=start.settings), {**outputs, **start.tables})
    for encoder in network.encoders():
        start.initialise(encoder)
    return network


def grown_network(
    parent: Network, settings: AnySettings, sentences: Sequence[Sentence], donors: Mapping[str, str]
) -> Network:
    """A trained model's weights, with the labels of these sentences and their words added to its own."""
    outputs = parent.output_tables(settings.model, sentences)
    if set(outputs.get("tags", ())) - set(parent.tables.get("tags", ())):
        raise DiscoError(
            "The new corpus needs tags that this CRF was not trained with. Train without --init."
        )
    words = encoder_type(settings.encoder).grown(settings.encoder, parent.tables, sentences)
    network = empty_network(settings, {**parent.tables, "labels": outputs["labels"], **words})
    inherit(network, parent, donors)
    return network


def narrowed(network: Network, sentences: Sequence[Sentence]) -> Network:
    """A copy that has only the words of these sentences, and so trains faster. `overlay` puts it back."""
    settings = network.settings
    words = encoder_type(settings.encoder).narrowed(settings.encoder, network.tables, sentences)
    if not words:
        return network
    overlay(narrow := empty_network(settings, {**network.tables, **words}), network, {})
    return narrow
