"""Bosc & Vincent's LSTM-max VAE and its SGD step, plainly."""

from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn

EMBEDDING_DIM, HIDDEN, LATENT_SIZE, FREE_BITS, BATCH_SIZE = 200, 512, 16, 8, 64


class PlainVAE(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.reading, self.writing = nn.Embedding(words, EMBEDDING_DIM), nn.Embedding(words, EMBEDDING_DIM)
        self.encoder = nn.LSTM(EMBEDDING_DIM, HIDDEN, batch_first=True)
        self.decoder = nn.LSTM(EMBEDDING_DIM + LATENT_SIZE, HIDDEN, batch_first=True)
        self.latent_map = nn.Linear(HIDDEN, 2 * LATENT_SIZE, bias=False)
        self.first_cell = nn.Linear(LATENT_SIZE, HIDDEN, bias=False)
        self.output, self.dropout = nn.Linear(HIDDEN, words, bias=False), nn.Dropout(0.5)
        for weight in self.parameters():
            nn.init.uniform_(weight, -0.01, 0.01)
        for embedding in (self.reading, self.writing):
            nn.init.uniform_(embedding.weight, -0.1, 0.1)
        self.optimizer = torch.optim.SGD(self.parameters(), lr=0.5)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Each text's reconstruction loss and KL."""
        tokens = tokens.to(self.output.weight.device)
        mean, log_variance = self.latent_map(self.encoder(self.reading(tokens))[0].max(1).values).chunk(2, dim=1)
        z = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        words = self.dropout(self.writing(tokens[:, :-1]))
        inputs, cell = torch.cat([words, z[:, None].expand(-1, words.shape[1], -1)], dim=2), self.first_cell(z)[None]
        logits = self.output(self.dropout(self.decoder(inputs, (cell.tanh(), cell))[0]))
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), reduction="none")
        return losses.view(len(tokens), -1).sum(1), (mean**2 + log_variance.exp() - log_variance - 1).sum(1) / 2

    def fit(self, batches: list[Tensor]) -> None:
        self.train()
        for tokens in batches:
            reconstruction, kl = self(tokens)
            self.optimizer.zero_grad()
            (reconstruction + kl * (kl > FREE_BITS)).mean().backward()
            nn.utils.clip_grad_norm_(self.parameters(), 5)
            self.optimizer.step()

    @torch.no_grad()
    def bound(self, batches: list[Tensor]) -> float:
        """The mean of reconstruction + KL."""
        self.eval()
        return torch.cat([torch.add(*self(tokens)) for tokens in batches]).mean().item()


def equal_length_batches(texts: list[list[int]], seed: int) -> list[Tensor]:
    by_length = (torch.tensor(list(group)) for _, group in groupby(sorted(texts, key=len), key=len))
    batches = [batch for group in by_length for batch in group.split(BATCH_SIZE)]
    return [batches[index] for index in np.random.default_rng(seed).permutation(len(batches))]
