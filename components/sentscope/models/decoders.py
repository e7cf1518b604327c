"""Decoders: p(text | z). A text's targets are its words and then the end marker."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentscope.data.batches import Batch

# Ids are ordered by frequency, so most targets fall in the adaptive softmax's small head.
_ADAPTIVE_CUTOFFS = (512, 2560)

State = tuple[Tensor, Tensor]


class FullSoftmax(nn.Linear):
    def log_probabilities(self, hidden: Tensor) -> Tensor:
        return self(hidden).log_softmax(-1)

    def losses(self, hidden: Tensor, targets: Tensor) -> Tensor:
        return F.cross_entropy(self(hidden), targets, reduction="none")


class AdaptiveSoftmax(nn.AdaptiveLogSoftmaxWithLoss):
    def log_probabilities(self, hidden: Tensor) -> Tensor:
        return self.log_prob(hidden)

    def losses(self, hidden: Tensor, targets: Tensor) -> Tensor:
        return -self(hidden, targets).output


class LSTMDecoder(nn.Module):
    """z sets the first state and joins every input. With a latent size of 0 this is the language model."""

    def __init__(
        self, vocabulary_size: int, embedding_dim: int, hidden: int, latent_size: int, adaptive: bool, dropout: float
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_dim)
        self.first_cell = nn.Linear(latent_size, hidden, bias=False) if latent_size else None
        self.lstm = nn.LSTM(embedding_dim + latent_size, hidden, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.output: FullSoftmax | AdaptiveSoftmax
        cutoffs = [cutoff for cutoff in _ADAPTIVE_CUTOFFS if 2 * cutoff <= vocabulary_size]
        if adaptive and cutoffs:
            self.output = AdaptiveSoftmax(hidden, vocabulary_size, cutoffs, div_value=2, head_bias=True)
        else:
            self.output = FullSoftmax(hidden, vocabulary_size)

    def token_losses(self, batch: Batch, z: Tensor) -> Tensor:
        """The loss in nats of each target, given the true words before it: (texts, steps - 1), zero at padding."""
        states, _ = self._run(batch.tokens[:, :-1], z, None)
        is_target = batch.mask[:, 1:]
        places = is_target.flatten().nonzero().squeeze(1)
        hidden = self.dropout(states.flatten(0, 1).index_select(0, places))
        losses = self.output.losses(hidden, batch.tokens[:, 1:].flatten()[places])
        return losses.new_zeros(is_target.shape).masked_scatter(is_target, losses)

    def step(self, previous: Tensor, z: Tensor, state: State | None) -> tuple[Tensor, State]:
        """Log-probabilities of the token after `previous` (texts,), and the new state: two (1, texts, hidden)."""
        states, state = self._run(previous[:, None], z, state)
        return self.output.log_probabilities(states[:, 0]), state

    def _run(self, tokens: Tensor, z: Tensor, state: State | None) -> tuple[Tensor, State]:
        inputs = self.dropout(self.embedding(tokens))
        if self.first_cell is not None:
            inputs = torch.cat([inputs, z[:, None].expand(-1, tokens.shape[1], -1)], dim=-1)
            if state is None:
                cell = self.first_cell(z)[None]
                state = cell.tanh(), cell
        return self.lstm(inputs, state)


class UnigramDecoder(nn.Module):
    """One distribution for every position, so z gains nothing from word order."""

    def __init__(self, vocabulary_size: int, hidden: int, latent_size: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(latent_size, hidden), nn.Dropout(dropout), nn.ReLU())
        self.output = FullSoftmax(hidden, vocabulary_size)

    def token_losses(self, batch: Batch, z: Tensor) -> Tensor:
        return -self.output.log_probabilities(self.hidden(z)).gather(1, batch.tokens[:, 1:]) * batch.mask[:, 1:]
