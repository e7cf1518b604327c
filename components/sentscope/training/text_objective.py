"""Predicting a text word by word: the objective of the language model, and with a KL penalty that of the VAEs."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from sentscope.data.batches import TokenTable, length_groups, training_batches
from sentscope.data.overlap import digests
from sentscope.data.schemas import read_split
from sentscope.models.text_vae import TextVAE
from sentscope.models.vae import VAEConfig, VAENetwork
from sentscope.training.recipe import Recipe
from sentscope.training.vae_config import VAEModelSettings

# From the (texts, latent size) KL and the epoch to a cost per text.
Penalty = Callable[[Tensor, float], Tensor]


class Texts:
    """A split's tokens and, where the encoder does not learn, its vectors, computed once."""

    def __init__(self, tokens: Path, split: str, model: TextVAE) -> None:
        table = read_split(tokens, split)
        self.tokens = TokenTable.from_arrow(table["tokens"])
        encoder = model.network.encoder
        learns = encoder is not None and encoder.embedding.weight.requires_grad
        self.summaries = None if learns else model.summaries(table["text"].to_pylist())

    def losses(self, network: VAENetwork, rows: np.ndarray, noise: torch.Generator | None) -> tuple[Tensor, Tensor]:
        """Each text's reconstruction loss under one sample of z, and its KL by dimension."""
        batch = self.tokens.batch(rows, network.device)
        summaries = network.encoder(batch) if self.summaries is None else self.summaries[rows]  # type: ignore[misc]
        posterior = network.posterior(summaries)
        return network.decoder.token_losses(batch, posterior.sample(noise)).sum(1), posterior.kl_by_dimension()

    @torch.no_grad()
    def held_out_losses(self, network: VAENetwork) -> tuple[np.ndarray, np.ndarray]:
        """Reconstruction loss and KL per text, with the same noise at every call."""
        noise = torch.Generator().manual_seed(0)
        reconstruction, kl = np.empty((2, len(self.tokens)))
        for rows in length_groups(self.tokens.lengths, max_tokens=2048):
            loss, kl_by_dimension = self.losses(network, rows, noise)
            reconstruction[rows], kl[rows] = loss.cpu(), kl_by_dimension.sum(-1).cpu()
        return reconstruction, kl


class TextObjective:
    def __init__(self, model: TextVAE, tokens: Path, penalty: Penalty | None) -> None:
        self.model, self.penalty = model.network, penalty
        self.train, self.validation = Texts(tokens, "train", model), Texts(tokens, "validation", model)

    def batches(self, size: int, random: np.random.Generator) -> list[np.ndarray]:
        return training_batches(self.train.tokens.lengths, size, random)

    def loss(self, rows: np.ndarray, epoch: float) -> Tensor:
        reconstruction, kl = self.train.losses(self.model, rows, None)
        return (reconstruction + self.penalty(kl, epoch) if self.penalty else reconstruction).mean()

    def validate(self) -> tuple[float, dict[str, float]]:
        reconstruction, kl = (float(values.mean()) for values in self.validation.held_out_losses(self.model))
        loss = reconstruction + kl if self.penalty else reconstruction
        return loss, {"loss": loss, "reconstruction": reconstruction, "kl": kl}


def new_model(tokens: Path, sizes: VAEModelSettings, recipe: Recipe, seed: int, **config: object) -> TextVAE:
    """An untrained model for a tokenized corpus; `config` holds further fields of `VAEConfig`."""
    tokenizer = Tokenizer.from_file(str(tokens / "tokenizer.json"))
    torch.manual_seed(seed)
    network = VAENetwork(VAEConfig(tokenizer.get_vocab_size(), **vars(sizes), **config), recipe.dropout)  # type: ignore[arg-type]
    for module in network.modules():
        for weight in module.parameters(recurse=False):
            if isinstance(module, nn.Embedding):
                nn.init.uniform_(weight, -0.1, 0.1)
            elif recipe.optimizer == "sgd":  # the paper's small weights go with its large SGD steps
                nn.init.uniform_(weight, -0.01, 0.01)
    return TextVAE(tokenizer, network, digests(read_split(tokens, "train")["text"].to_pylist()))
