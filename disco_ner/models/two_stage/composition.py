"""The one place where the settings decide which additions a two-stage model has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from torch import nn

from disco_ner.encoders.base import Tables
from disco_ner.models.two_stage.additions import likely_segments, predicted_segments, shared_parts, weighting
from disco_ner.models.two_stage.additions.gaps import GapMerger
from disco_ner.models.two_stage.additions.language_model import LanguageModel
from disco_ner.models.two_stage.additions.neighbours import SecondLook
from disco_ner.models.two_stage.additions.screen import BoundScreen, LearntScreen
from disco_ner.models.two_stage.merger import Merger, combinations
from disco_ner.models.two_stage.rules import Rules
from disco_ner.settings.encoders import EncoderSettings, LSTMSettings
from disco_ner.settings.models import ExtractorSettings, MergerSettings, RuleSettings, TwoStageSettings
from disco_ner.settings.whole import AnySettings


def rules(settings: RuleSettings, max_segments: int, max_candidates: int) -> Rules:
    """The paper's rules for joining the two stages, with those replaced that the settings ask for."""
    chosen, least = Rules(partial(combinations, max_segments, max_candidates)), settings.segment_threshold
    if least:
        chosen = replace(chosen, choose=partial(likely_segments.choose, least), keep=likely_segments.keep)
    if settings.predicted_segments:
        chosen = replace(chosen, teach=partial(predicted_segments.teach, least or 0.5))
    if settings.shared_parts and max_segments > 1:
        chosen = replace(chosen, combine=partial(shared_parts.combine, chosen.combine))
    if settings.discontinuous_weight != 1:
        chosen = replace(chosen, weigh=partial(weighting.weigh, settings.discontinuous_weight))
    return chosen


def evidence_of(settings: AnySettings) -> tuple[bool, bool]:
    """The rules that change a model's evidence. A parent's calibration is of use only if they are equal."""
    shared = isinstance(settings.model, TwoStageSettings) and settings.model.rules.shared_parts
    return shared and not settings.contiguous_only, settings.decided_by_score


def merger(settings: MergerSettings, word_width: int, span_width: int, labels: Sequence[str]) -> nn.Module:
    shape = span_width, settings.entity_hidden, labels
    chosen = GapMerger(word_width, *shape) if settings.gap_features else Merger(*shape)
    return SecondLook(chosen) if settings.neighbours else chosen


def screen(settings: ExtractorSettings, word_width: int, longest: int) -> nn.Module:
    return LearntScreen(word_width, settings.screen) if settings.screen else BoundScreen(longest)


def side_tasks(settings: EncoderSettings, tables: Tables) -> nn.ModuleDict:
    """Further tasks that train the word encoder. Each takes its states and the batch, and gives a loss."""
    tasks = nn.ModuleDict()
    if isinstance(settings, LSTMSettings) and (weight := settings.language_model):
        tasks["language_model"] = LanguageModel(settings.word_hidden, tables["common_words"], weight)
    return tasks
