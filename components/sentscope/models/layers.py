"""Layers from token vectors (texts, steps, inputs) to states (texts, steps, width). States at padding mean nothing."""

import torch
from torch import Tensor, nn

from sentscope.data.batches import Batch
from sentscope.models.architectures import CONVOLUTION_LAYERS


class Recurrence(nn.Module):
    """An LSTM or GRU in one or both directions.

    Packed sequences miss torch's fused CPU kernel. So the backward direction reads each text reversed in place,
    which leaves the padding on the right, where it cannot reach a state that counts.
    """

    def __init__(self, cell: type[nn.LSTM | nn.GRU], inputs: int, hidden: int, directions: int) -> None:
        super().__init__()
        self.ahead = cell(inputs, hidden, batch_first=True)
        self.back = cell(inputs, hidden, batch_first=True) if directions == 2 else None

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        states, _ = self.ahead(vectors)
        if self.back is None:
            return states
        reversed_states, _ = self.back(_reversed(vectors, batch))
        return torch.cat([states, _reversed(reversed_states, batch)], dim=-1)


class Convolutions(nn.Module):
    """Stacked width-3 convolutions; a step's state joins the outputs of every layer."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        widths = [inputs] + [channels] * (CONVOLUTION_LAYERS - 1)
        self.stack = nn.ModuleList(nn.Conv1d(width, channels, kernel_size=3, padding=1) for width in widths)

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        mask = batch.mask[:, None]
        outputs = [vectors.transpose(1, 2)]
        for convolution in self.stack:
            outputs.append(convolution(outputs[-1] * mask).relu())
        return torch.cat(outputs[1:], dim=1).transpose(1, 2)


class NoLayer(nn.Module):
    """For a bag of words."""

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        return vectors


def _reversed(values: Tensor, batch: Batch) -> Tensor:
    texts, steps, _ = values.shape
    first = steps * torch.arange(texts, device=values.device)[:, None]
    source = first + (batch.lengths[:, None] - 1 - torch.arange(steps, device=values.device)) % steps
    return values.flatten(0, 1).index_select(0, source.flatten()).view(texts, steps, -1)
