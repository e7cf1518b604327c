"""InferSent, plainly: a packed bidirectional nn.LSTM over frozen word vectors."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

BATCH_SIZE = 64


class PlainEncoder(nn.Module):
    def __init__(self, vectors: np.ndarray, dim: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(torch.from_numpy(vectors))
        self.lstm = nn.LSTM(vectors.shape[1], dim // 2, bidirectional=True)

    def forward(self, sentences: list[list[int]]) -> Tensor:
        tokens = pad_sequence([torch.tensor(sentence) for sentence in sentences]).to(self.embedding.weight.device)
        packed = pack_padded_sequence(self.embedding(tokens), list(map(len, sentences)), enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], padding_value=-1e9)
        return states.max(0).values

    @torch.no_grad()
    def encode(self, sentences: list[list[int]]) -> np.ndarray:
        order = np.argsort([-len(sentence) for sentence in sentences])
        batches = [order[start : start + BATCH_SIZE] for start in range(0, len(order), BATCH_SIZE)]
        return np.concatenate([self([sentences[row] for row in rows]).cpu() for rows in batches])[order.argsort()]


class PlainNLI(nn.Module):
    def __init__(self, vectors: np.ndarray, dim: int) -> None:
        super().__init__()
        self.encoder = PlainEncoder(vectors, dim)
        self.classifier = nn.Sequential(nn.Linear(4 * dim, 512), nn.ReLU(), nn.Linear(512, 3))
        self.optimizer = torch.optim.SGD(self.parameters(), lr=0.1)

    def step(self, premises: list[list[int]], hypotheses: list[list[int]], labels: list[int]) -> None:
        u, v = self.encoder(premises), self.encoder(hypotheses)
        logits = self.classifier(torch.cat([u, v, (u - v).abs(), u * v], dim=1))
        self.optimizer.zero_grad()
        nn.functional.cross_entropy(logits, torch.tensor(labels, device=logits.device)).backward()
        nn.utils.clip_grad_norm_(self.parameters(), 5)
        self.optimizer.step()
