"""BioSyn's score for a mention and a name: the cosine of their transformer vectors, plus that of trigrams."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from disco_ner.core import Sentence
from disco_ner.encoders.base import Tables
from disco_ner.encoders.transformer import TransformerEncoder
from disco_ner.settings.encoders import TransformerSettings
from disco_ner.structures.packing import Packing

_NAMES_AT_ONCE = {"cpu": 64, "cuda": 1024}
_SCORES_AT_ONCE = 2**24


class DenseIndex(nn.Module):
    """A trained encoder, with a vector for each name of the terminology.

    `vectors` [names, D] do not follow the encoder as it trains, until `refresh` computes them again.
    """

    vectors: Tensor

    def __init__(self, tables: Tables, names: int) -> None:
        super().__init__()
        self.tables = tables
        self.encoder = TransformerEncoder(TransformerSettings(dropout=0), tables)
        self.log_weights = nn.Parameter(torch.tensor([15.0, 3.0]).log())  # of the dense and sparse cosines
        self.register_buffer("vectors", torch.zeros(names, self.encoder.width))

    def embed(self, texts: Sequence[str]) -> Tensor:
        """[T, D]: the mean of each text's word states, at length 1."""
        device = self.vectors.device
        sentences = [Sentence(tuple(text.split())) for text in texts]
        packing = Packing.of([len(sentence.words) for sentence in sentences], device)
        inputs = {name: tensor.to(device) for name, tensor in self.encoder.collate(sentences).items()}
        return nn.functional.normalize(packing.pad(self.encoder(inputs, packing)).sum(1))

    def logits(self, dense: Tensor, sparse: Tensor) -> Tensor:
        weights = self.log_weights.exp()
        return weights[0] * dense + weights[1] * sparse

    def refresh(self, names: Sequence[str]) -> None:
        self.vectors = self._embed_all(names, progress=True)

    def scores(
        self, texts: Sequence[str], sparse: Iterator[NDArray[np.float32]]
    ) -> Iterator[NDArray[np.float32]]:
        """For each text and every name, the logit on a scale where the same name gets 1."""
        dense_share, sparse_share = self.log_weights.detach().softmax(0).tolist()
        for part in self._embed_all(texts).split(max(1, _SCORES_AT_ONCE // len(self.vectors))):
            for cosines in (part @ self.vectors.T).cpu().numpy():
                yield dense_share * cosines + sparse_share * next(sparse)

    @torch.no_grad()
    def _embed_all(self, texts: Sequence[str], *, progress: bool = False) -> Tensor:
        self.eval()
        vectors = self.vectors.new_empty(len(texts), self.encoder.width)
        order = torch.tensor([len(text) for text in texts]).argsort(stable=True)
        parts = order.split(_NAMES_AT_ONCE[vectors.device.type])
        for part in tqdm(parts, "Names", leave=False, unit="batch", disable=None if progress else True):
            vectors[part] = self.embed([texts[at] for at in part.tolist()])
        return vectors
