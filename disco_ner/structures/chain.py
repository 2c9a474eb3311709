"""A linear-chain CRF: a distribution over sequences of tags."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class LinearChain:
    """Scores for B padded sentences of up to L tokens, each with K independent chains over T tags."""

    emissions: Tensor  # [B, L, K, T]
    transitions: Tensor  # [K, T, T] from one tag to the next
    opening: Tensor  # [K, T] for the first tag
    lengths: Tensor  # [B]

    def log_partition(self) -> Tensor:
        """[B]: the log of the sum of exp(score) over all sequences of tags."""
        return self._forward()[-1].logsumexp(-1).sum(-1)

    def score(self, tags: Tensor) -> Tensor:
        """[B]: the score of these tags [B, L, K]."""
        chain = torch.arange(tags.shape[2], device=tags.device)
        steps = self.transitions[chain, tags[:, :-1], tags[:, 1:]]  # [B, L - 1, K]
        entering = torch.cat([self.opening[chain, tags[:, :1]], steps], 1)
        scores = entering + self.emissions.gather(3, tags[..., None]).squeeze(3)
        return scores.masked_fill(~self._real()[..., 0], 0).sum((1, 2))

    def marginals(self) -> Tensor:
        """[B, L, K, T]: the probability of each tag at each token."""
        real, emissions = self._real().unbind(1), self.emissions.unbind(1)
        after = [torch.zeros_like(emissions[0])]
        for at in range(len(emissions) - 1, 0, -1):
            step = (self.transitions + (emissions[at] + after[-1])[..., None, :]).logsumexp(-1)
            after.append(torch.where(real[at], step, after[-1]))
        return (torch.stack(self._forward(), 1) + torch.stack(after[::-1], 1)).softmax(-1)

    def decode(self) -> Tensor:
        """[B, L, K]: the best tags."""
        real, emissions = self._real().unbind(1), self.emissions.unbind(1)
        stay = torch.arange(self.opening.shape[1], device=self.opening.device)
        best, pointers = self.opening + emissions[0], []  # [B, K, T]
        for at in range(1, len(emissions)):
            step, previous = (best[..., None] + self.transitions).max(-2)
            best = torch.where(real[at], step + emissions[at], best)
            pointers.append(torch.where(real[at], previous, stay))
        tags = [best.argmax(-1, keepdim=True)]
        for pointer in reversed(pointers):
            tags.append(pointer.gather(-1, tags[-1]))
        return torch.stack(tags[::-1], 1).squeeze(-1)

    def _forward(self) -> list[Tensor]:
        """For each token, [B, K, T]: the sum over the sequences that reach each tag.

        Padding repeats the last.
        """
        real, emissions = self._real().unbind(1), self.emissions.unbind(1)
        sums = [self.opening + emissions[0]]
        for at in range(1, len(emissions)):
            step = (sums[-1][..., None] + self.transitions).logsumexp(-2) + emissions[at]
            sums.append(torch.where(real[at], step, sums[-1]))
        return sums

    def _real(self) -> Tensor:
        """[B, L, 1, 1]: false for padding."""
        positions = torch.arange(self.emissions.shape[1], device=self.lengths.device)
        return (positions < self.lengths[:, None])[..., None, None]
