"""Fitting one recogniser's network to prepared data, from nothing, the starter or a parent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from disco_ner.core import Sentence, log
from disco_ner.models.base import Network
from disco_ner.models.baselines.crf import CRF
from disco_ner.models.build import grown_network, narrowed, new_network
from disco_ner.models.transfer import overlay
from disco_ner.settings.training import AdamSettings
from disco_ner.training import fine_tuning
from disco_ner.training.adam import Adam
from disco_ner.training.checkpoint import Checkpoint
from disco_ner.training.crfsuite import CRFSuite
from disco_ner.training.data import Data
from disco_ner.training.lbfgs import LBFGS
from disco_ner.training.learner import Learner
from disco_ner.training.loop import fit
from disco_ner.training.progress import DevCounts, Progress
from disco_ner.training.tuning import Tuner

Trained = tuple[Network, Progress, DevCounts]


@dataclass
class Run:
    """`fixed` names the settings that the user gave. With a parent, `before` and `after` are its scores."""

    data: Data
    device: torch.device
    seed: int
    checkpoint: Path | None
    resume: bool
    fixed: Collection[str]
    before: DevCounts | None = None
    after: DevCounts | None = None

    def from_nothing(self) -> Trained:
        network = new_network(self.data.settings, self.data.sentences).to(self.device)
        return self._fitted(network, Tuner(network, self.data.dev, taught=self.data.apart_from_dev), None)

    def from_starter(self, starter: Network) -> Trained:
        """The labels come from the data, and so do the calibration and thresholds if dev is large enough."""
        donors = fine_tuning.donors(starter.to(self.device), self.data.sentences)
        whole, network = self._grown(starter, donors, narrow=True)
        tuner = Tuner(network, self.data.dev, starter, taught=self.data.apart_from_dev, may_forget=True)
        return self._continued(whole, network, tuner, starter)

    def from_parent(self, parent: Network, *, narrow: bool) -> Trained:
        data, parent = self.data, parent.to(self.device)
        donors = fine_tuning.donors(parent, data.sentences)
        whole, network = self._grown(parent, donors, narrow=narrow)
        if dropped := [label for label in parent.labels if label not in whole.labels]:
            log.warning(
                "The new corpus has no %s, so the new model will not find it. --keep-labels keeps it. If "
                "only the name differs, use --labels.",
                ", ".join(dropped),
            )
        tuner = Tuner(network, data.dev, parent, data.kept, taught=data.apart_from_dev)
        own = [label for label in whole.labels if label not in data.kept]
        self.before = tuner.count(fine_tuning.renamed(parent.predict(tuner.sentences), donors, own))
        trained = self._continued(whole, network, tuner, parent)
        self.after = trained[2]
        return trained

    def report(self) -> None:
        if self.before and self.after:
            fine_tuning.report(self.before, self.after, len(self.data.dev), by_folds=self.data.by_folds)

    def _grown(self, parent: Network, donors: Mapping[str, str], *, narrow: bool) -> tuple[Network, Network]:
        """The whole new network, and the one to train in its place."""
        data = self.data
        whole = grown_network(parent, data.settings, data.sentences, donors).to(self.device)
        read = [*data.sentences, *(sentence for layout in data.dev for sentence in layout.sentences())]
        return whole, (narrowed(whole, read) if narrow else whole).to(self.device)

    def _continued(self, whole: Network, network: Network, tuner: Tuner, parent: Network) -> Trained:
        fitted = self._fitted_by_folds if self.data.by_folds else self._fitted
        network, progress, counts = fitted(network, tuner, parent)
        overlay(whole, network, {})
        return whole.tuned(network.settings, network.calibration), progress, counts

    def _fitted_by_folds(self, network: Network, tuner: Tuner, parent: Network | None) -> Trained:
        if state := self._state(network, parent):
            state.check()  # before the folds take their time
        tuned = [tuner.tune(one) for one in fine_tuning.cross_validated(network, self.data.dev, self.seed)]
        # The best of many epochs on so few notes would owe much to luck, and flatter the new model.
        progress, learner = Progress(len(tuned), keeps_last=True), _learner(network, self.data.sentences)
        fit(learner, lambda: tuned[len(progress.epochs)][1], progress, self.seed, state)
        log.info("Keeping the last epoch, with cross-validated F1 %.1f.", 100 * tuned[-1][1].strict.f1)
        return tuned[-1][0], progress, tuned[-1][1]

    def _fitted(self, network: Network, tuner: Tuner, parent: Network | None) -> Trained:
        progress, state = Progress.of(network.settings), self._state(network, parent)
        fit(_learner(network, self.data.sentences), lambda: tuner.tune()[1], progress, self.seed, state)
        network, counts = tuner.finish(self.fixed)
        log.info("Keeping epoch %d, with dev F1 %.1f.", progress.best, 100 * counts.strict.f1)
        return network, progress, counts

    def _state(self, network: Network, parent: Network | None) -> Checkpoint | None:
        if self.checkpoint is None:
            return None
        digest = self.data.digest(network, parent)
        return Checkpoint(self.checkpoint, network.settings, self.seed, digest, self.resume)


def _learner(network: Network, sentences: Sequence[Sentence]) -> Learner[Network]:
    if isinstance(settings := network.settings.optimizer, AdamSettings):
        return Adam(network, sentences, settings, network.settings.schedule.epochs)
    if isinstance(network, CRF):
        return CRFSuite(network, sentences, settings)
    return LBFGS(network, sentences, settings)
