"""The importance-weighted bound on a text's likelihood."""

import math

import numpy as np
import torch

from sentscope.analysis.scoring import Decoder, tokens_at_once
from sentscope.data.batches import TokenTable, split_every
from sentscope.evaluation.intervals import Estimate, ratio
from sentscope.models.latent import Posterior
from sentscope.progress import progress


@torch.inference_mode()
def importance_weighted_losses(decoder: Decoder, tokens: TokenTable, posterior: Posterior, samples: int) -> np.ndarray:
    """For each text, −log of the mean of p(x|z) p(z) / q(z|x) over samples from q: an upper bound on −log p(x)."""
    device, noise = posterior.mean.device, torch.Generator().manual_seed(0)
    zero = torch.zeros_like(posterior.mean[0])
    prior = Posterior(zero, zero)
    # A draw is one sample for one text. Batches hold draws of a single length, so nothing is padded.
    batches = [
        draws
        for length in np.unique(tokens.lengths)
        for draws in split_every(
            (np.flatnonzero(tokens.lengths == length)[:, None] * samples + np.arange(samples)).ravel(),
            max(1, tokens_at_once(device) // int(length - 1)),
        )
    ]
    log_weights = torch.empty(len(tokens) * samples, device=device)
    for draws in progress(batches, "likelihood"):
        rows = draws // samples
        proposal = posterior[rows]
        z = proposal.sample(noise)
        log_likelihood = -decoder.token_losses(tokens.batch(rows, device), z).sum(1)
        log_weights[draws] = log_likelihood + prior.log_density(z) - proposal.log_density(z)
    return math.log(samples) - log_weights.view(-1, samples).cpu().double().logsumexp(1).numpy()


def perplexity(text_losses: np.ndarray, tokens: TokenTable) -> Estimate:
    """Per word, counting the end marker. Capped at e^700, where a float ends and a broken model may not."""
    return Estimate(*(math.exp(min(loss, 700)) for loss in ratio(text_losses, tokens.lengths - 1)))
