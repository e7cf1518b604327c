"""What a VAE pays for its KL."""

from torch import Tensor

from sentscope.training.vae_config import Constraint

# The paper's parent study anneals over 10 epochs; a shorter training anneals over its first half.
_ANNEALING_EPOCHS = 10


def kl_penalty(kl_by_dimension: Tensor, constraint: Constraint, free_bits: float, annealing: float) -> Tensor:
    """One value per text, from a (texts, latent size) KL. `annealing` is `annealing_weight`'s."""
    kl = kl_by_dimension.sum(-1)
    match constraint:
        case "free_bits":
            return kl.clamp_min(free_bits)
        case "per_dimension":
            return kl_by_dimension.clamp_min(free_bits / kl_by_dimension.shape[-1]).sum(-1)
        case "annealed":
            return annealing * kl.clamp_min(free_bits)
        case "delta":  # the posterior itself keeps the KL above λ
            return kl


def annealing_weight(epoch: float, epochs: int) -> float:
    return min(1.0, epoch / min(_ANNEALING_EPOCHS, epochs / 2))
