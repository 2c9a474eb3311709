"""Teaching a judge the attributes of a corpus's entities."""

import math
import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from disco_ner.core import Context, Document, log
from disco_ner.corpus.attributes import Attribute, value_of
from disco_ner.models.judge import SIZES, Judge
from disco_ner.text.contexts import WINDOW, contexts, mentions_of
from disco_ner.text.layout import Layout
from disco_ner.training.learner import Stepwise, in_batches
from disco_ner.training.loop import fit
from disco_ner.training.progress import DevAccuracy, Progress

_BATCH, _RATE, _RATE_FROM_A_PARENT, _DECAY, _CLIP = 32, 0.006, 0.002, 0.05, 2.0
_FEWEST_EPOCHS, _MOST_EPOCHS, _ENOUGH_STEPS = 12, 40, 400
_LEAST_COUNT = 2  # a rarer word or feature teaches the row for unknown ones
_ENOUGH_TO_CALIBRATE = 200
_UNKNOWN = -100

Example = tuple[Context, list[list[int]]]
"""A context, and for each of its mentions the class of each attribute."""


def train_judge(
    attributes: Sequence[Attribute],
    documents: Sequence[Document],
    dev: Sequence[Document],
    *,
    parent: Judge | None = None,
    keep: Collection[str] = (),
    seed: int = 1,
) -> Judge:
    """A judge of these attributes, and of those of its `parent` that are named in `keep`.

    It starts from the parent's weights. Where an entity does not give an attribute that the parent knows, the
    parent's own verdict is the target, so that it is not forgotten. It is small enough to train on the CPU.
    """
    old = {attribute.name: attribute for attribute in parent.attributes} if parent else {}
    own = {attribute.name: attribute for attribute in attributes}
    outputs = [_joined(old.get(name), own.get(name)) for name in dict.fromkeys([*keep, *own])]
    examples, tests = _examples(documents, outputs, own, parent), _examples(dev, outputs, own, None)
    examples = examples or tests  # the few notes that have attributes may all have been held out
    torch.manual_seed(seed % 2**63)  # so that a resumed run gives the same judge
    judge = _untrained(outputs, [context for context, _ in examples], parent)
    steps = math.ceil(len(examples) / _BATCH)
    epochs = min(_MOST_EPOCHS, max(_FEWEST_EPOCHS, math.ceil(_ENOUGH_STEPS / steps)))
    learner = _Learner(judge, examples, _RATE_FROM_A_PARENT if parent else _RATE, steps * epochs)
    questions, answers = [context for context, _ in tests], _targets(tests, len(outputs))
    known = answers != _UNKNOWN

    def score() -> DevAccuracy:
        guesses = torch.stack([logits.argmax(1) for logits in judge.logits(questions)], 1)
        right = ((guesses == answers) | ~known).all(1)[known.any(1)]
        return DevAccuracy(float(right.sum() / max(1, len(right))))

    log.info("Learning the attributes.")
    if not known.any():
        log.warning("No dev entity has these attributes, so they are neither scored nor calibrated.")
    fit(learner, score, Progress(epochs, first=0 if parent else 1), seed)
    for at, logits in enumerate(judge.logits(questions)):
        if known[:, at].sum() >= _ENOUGH_TO_CALIBRATE:
            judge.temperatures[at] = _temperature(logits, answers[:, at])
    return judge


def _joined(old: Attribute | None, new: Attribute | None) -> Attribute:
    """A small corpus may lack a rare value, so the parent's stay, unless the two have none in common."""
    if old and new and set(old.values) & set(new.values) - {None}:
        return replace(new, values=tuple(dict.fromkeys([*old.values, *new.values])))
    attribute = new or old
    assert attribute
    return attribute


def _examples(
    documents: Sequence[Document],
    outputs: Sequence[Attribute],
    own: dict[str, Attribute],
    parent: Judge | None,
) -> list[Example]:
    layouts = [Layout(document, WINDOW) for document in documents]
    found = [context for layout in layouts for context in contexts(layout, mentions_of(layout))]
    entities = [entity for document in documents for entity in document.entities]
    inherited = {attribute.name for attribute in parent.attributes} if parent else set()
    verdicts = [values for values, _ in parent.judge(found)] if parent else [{}] * len(entities)
    rows = []
    for entity, verdict in zip(entities, verdicts, strict=True):
        row = []
        for output in outputs:
            given = output.name in own and own[output.name].known_for(entity)
            value = value_of(entity, output.name) if given else verdict.get(output.name)
            usable = (given or output.name in inherited) and value in output.values
            row.append(output.values.index(value) if usable else _UNKNOWN)
        rows.append(row)
    waiting = iter(rows)
    examples = [(context, list(islice(waiting, len(context.mentions)))) for context in found]
    return [(context, rows) for context, rows in examples if any(max(row) != _UNKNOWN for row in rows)]


def _targets(examples: Sequence[Example], attributes: int) -> Tensor:
    return torch.tensor([row for _, rows in examples for row in rows], dtype=torch.long).view(-1, attributes)


@torch.no_grad()
def _untrained(attributes: Sequence[Attribute], found: Sequence[Context], parent: Judge | None) -> Judge:
    counts = {
        "words": Counter(word for context in found for word in context.words),
        "features": Counter(feature for context in found for own in context.sections for feature in own),
    }
    tables = {}
    for name, counted in counts.items():  # a parent's items keep their rows
        common = sorted(item for item, count in counted.items() if count >= _LEAST_COUNT)
        tables[name] = list(dict.fromkeys([*(parent.tables[name] if parent else ()), *common]))
    judge = Judge(attributes, tables, parent.sizes if parent else SIZES)
    if parent:
        for name in ("lstm", "verdict"):
            getattr(judge, name).load_state_dict(getattr(parent, name).state_dict())
        for grown, known in ((judge.words, parent.words), (judge.features, parent.features)):
            grown.weight[:] = known.weight[0]
            grown.weight[: len(known.weight)] = known.weight
        earlier = {attribute.name: at for at, attribute in enumerate(parent.attributes)}
        for at, attribute in enumerate(attributes):
            was = earlier.get(attribute.name)
            if was is not None and attribute.values[: len(values := parent.attributes[was].values)] == values:
                judge.temperatures[at] = parent.temperatures[was]
                for new, old in zip(
                    judge.scores[at].parameters(), parent.scores[was].parameters(), strict=True
                ):
                    new[: len(values)] = old
    return judge


def _temperature(logits: Tensor, answers: Tensor) -> float:
    """What to divide the logits by, so that the dev answers are likeliest (Guo et al. 2017)."""
    tried = torch.linspace(0.7, 3, 47).tolist()
    return min(tried, key=lambda heat: float(nn.functional.cross_entropy(logits / heat, answers)))


class _Learner(Stepwise[Judge]):
    def __init__(self, judge: Judge, examples: Sequence[Example], rate: float, steps: int) -> None:
        super().__init__(judge, examples)
        self.optimizer = torch.optim.AdamW(judge.parameters(), rate, weight_decay=_DECAY, fused=True)
        self._schedule = LambdaLR(self.optimizer, lambda step: 1 - step / steps)

    def batches(self, rng: random.Random) -> list[list[Example]]:
        return in_batches(self.examples, _BATCH, lambda example: len(example[0].words), rng)

    def loss(self, batch: Sequence[Example]) -> tuple[Tensor, int]:
        logits = self.network([context for context, _ in batch])
        targets = _targets(batch, len(logits)).unbind(1)
        losses = [
            nn.functional.cross_entropy(*pair, reduction="sum") for pair in zip(logits, targets, strict=True)
        ]
        return torch.stack(losses).sum(), _BATCH

    def step(self) -> None:
        nn.utils.clip_grad_norm_(self.network.parameters(), _CLIP, foreach=True)
        self.optimizer.step()
        self._schedule.step()
