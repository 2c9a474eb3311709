"""Training the feature CRF with crfsuite, whose weights then move into our own model.

So it is stored and decoded like any other, and crfsuite never parses a file that a user was given.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite
import torch
from tqdm import tqdm

from disco_ner.core import Sentence
from disco_ner.encoders.features import FeatureEncoder
from disco_ner.models.baselines.crf import CRF
from disco_ner.settings.training import LBFGSSettings
from disco_ner.training.learner import Learner

_EVERY_WEIGHT = {"feature.possible_states": True, "feature.possible_transitions": True}


class CRFSuite(Learner[CRF]):
    """One epoch trains each label's chain until it converges."""

    def __init__(self, network: CRF, sentences: Sequence[Sentence], settings: LBFGSSettings) -> None:
        super().__init__(network, sentences)
        self._options = {"c2": settings.feature_l2, "period": 3, "delta": 1e-4, **_EVERY_WEIGHT}

    @torch.no_grad()
    def epoch(self, title: str, rng: random.Random) -> float:
        network, scorer = self.network, self.network.scorer
        assert isinstance(scorer, FeatureEncoder)
        features = [
            pycrfsuite.ItemSequence([list(map(str, r)) for r in scorer.rows(s)]) for s in self.examples
        ]
        weights, loss = torch.zeros(len(scorer.weight), *network.transitions.shape[:2]), 0.0
        for chain, label in enumerate(tqdm(network.labels, title, leave=False, unit="label", disable=None)):
            trainer = pycrfsuite.Trainer("lbfgs", self._options, verbose=False)
            for sentence, items in zip(self.examples, features, strict=True):
                trainer.append(items, network.scheme.tags(sentence, label))
            with TemporaryDirectory() as folder:
                trainer.train(str(Path(folder, "model")))
                tagger = pycrfsuite.Tagger()
                with tagger.open(str(Path(folder, "model"))):
                    learnt = tagger.info()

            table = weights[:, chain].numpy()
            for (row, tag), weight in learnt.state_features.items():
                table[int(row), network.tags.index(tag)] = weight
            for (previous, tag), weight in learnt.transitions.items():
                network.transitions[chain, network.tags.index(previous), network.tags.index(tag)] = weight
            # crfsuite knows only the tags that this label uses. Every token has the bias feature.
            for unused in set(network.tags) - set(learnt.labels):
                table[network.tables["features"].index("bias"), network.tags.index(unused)] = -1000
            loss += trainer.logparser.last_iteration["loss"] if trainer.logparser.iterations else 0.0
        scorer.weight.copy_(weights.flatten(1))
        return loss / len(self.examples)
