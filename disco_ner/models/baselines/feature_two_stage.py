"""The non-neural row of Wang & Lu: both stages scored linearly from hand-made features."""

import torch
from torch import Tensor, nn

from disco_ner.encoders.base import Tables
from disco_ner.encoders.scorer import token_scorer
from disco_ner.models.base import Batch
from disco_ner.models.two_stage.model import Stages, TwoStage
from disco_ner.settings.models import TwoStageSettings
from disco_ner.settings.whole import Settings
from disco_ner.structures.candidates import Segments
from disco_ner.structures.hypergraph import SegmentalHypergraph

# A token gets one score for each of these roles and each label. The first three score the hypergraph. A
# candidate is scored by its segments' first and last tokens, each by whether a gap lies beside it, by
# the tokens within them, and by the tokens of its gaps.
_ROLES = ("start", "go on", "end", "opens", "closes", "before gap", "after gap", "member", "in gap")
_LONGEST_GAP = 12  # longer gaps share a weight


class FeatureTwoStage(TwoStage):
    def __init__(self, settings: Settings[TwoStageSettings], tables: Tables) -> None:
        super().__init__(settings, tables)
        labels = len(self.labels)
        self.scorer = token_scorer(settings.encoder, tables, len(_ROLES) * labels)
        self.widths = nn.Parameter(torch.zeros(settings.model.limits.max_segment_length, labels))
        self.sizes = nn.Parameter(torch.zeros(settings.model.limits.max_segments, labels))
        self.gaps = nn.Parameter(torch.zeros(_LONGEST_GAP, labels))

    def stages(self, batch: Batch) -> Stages:
        scores = dict(
            zip(_ROLES, self.scorer(batch.inputs, batch.packing).chunk(len(_ROLES), 1), strict=True)
        )
        ends = torch.stack([scores["end"].roll(-w, 0) for w in range(len(self.widths))], 1)  # [N, c, K]
        edges = torch.zeros_like(scores["start"]), scores["start"], scores["go on"], ends + self.widths
        hypergraph = SegmentalHypergraph(*edges, batch.packing.room)
        # [N + 1, K]: sums before each token, in float64 so that other sentences cannot blur a difference
        members, gaps = (nn.functional.pad(scores[r].double().cumsum(0), (0, 0, 1, 0)) for r in _ROLES[-2:])

        def logits(segments: Segments, table: Tensor) -> Tensor:
            start, end, label = segments.start[table], segments.end[table], segments.label[table[:, :1]]
            left, right = end[:, :-1], start[:, 1:]  # [C, size - 1]: the gaps
            parts = [
                self.sizes[table.shape[1] - 1, label],
                scores["opens"][start[:, :1], label],
                scores["closes"][end[:, -1:] - 1, label],
                scores["before gap"][left - 1, label],
                scores["after gap"][right, label],
                (members[end, label] - members[start, label]).float(),
                (gaps[right, label] - gaps[left, label]).float(),
                self.gaps[(right - left).clamp(max=_LONGEST_GAP) - 1, label],
            ]
            return torch.cat(parts, 1).sum(1)

        return Stages(
            hypergraph, lambda found: [torch.cat([logits(found.segments, t) for t in found.tables])]
        )
