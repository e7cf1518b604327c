"""The sentence encoder: token vectors, a layer, and pooling."""

import numpy as np
import torch
from torch import Tensor, nn

from sentscope.data.batches import Batch, TokenTable, length_groups
from sentscope.models import layers, pooling
from sentscope.models.architectures import Architecture, check_architecture
from sentscope.progress import progress


class SentenceEncoder(nn.Module):
    def __init__(self, architecture: str, vocabulary_size: int, input_dim: int, dim: int) -> None:
        super().__init__()
        self.architecture = check_architecture(architecture, dim)
        self.dim = input_dim if self.architecture.layer == "none" else dim
        hidden = self.dim // self.architecture.parts
        self.embedding = nn.Embedding(vocabulary_size, input_dim)
        self.layer = _layer(self.architecture, input_dim, hidden)
        self.pooling = _pooling(self.architecture, hidden)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def states(self, batch: Batch) -> Tensor:
        return self.layer(self.embedding(batch.tokens), batch)

    def forward(self, batch: Batch) -> Tensor:
        return self.pooling(self.states(batch), batch)

    def encode_rows(self, table: TokenTable, rows: np.ndarray) -> Tensor:
        """The vectors of `rows`, in that order, computed in groups of like length."""
        vectors = self.embedding.weight.new_empty(len(rows), self.dim)
        groups = length_groups(table.lengths[rows])
        for group in groups if self.training else progress(groups, "encoding", unit=" batches"):
            vectors[group] = self(table.batch(rows[group], self.device))
        return vectors


def _layer(architecture: Architecture, inputs: int, hidden: int) -> nn.Module:
    match architecture.layer:
        case "lstm":
            return layers.Recurrence(nn.LSTM, inputs, hidden, architecture.directions)
        case "gru":
            return layers.Recurrence(nn.GRU, inputs, hidden, architecture.directions)
        case "convolutions":
            return layers.Convolutions(inputs, hidden)
        case "none":
            return layers.NoLayer()


def _pooling(architecture: Architecture, hidden: int) -> nn.Module:
    match architecture.pooling:
        case "last":
            return pooling.Last(hidden)
        case "mean":
            return pooling.Mean()
        case "max":
            return pooling.Max()
        case "attention":
            return pooling.Attention(hidden * architecture.directions)
