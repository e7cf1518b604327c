"""Where the work runs."""

import os

import torch

from sentscope.errors import SentscopeError


def choose_device() -> torch.device:
    """CUDA when present, unless SENTSCOPE_DEVICE names a device such as "cpu", "cuda:1" or "mps"."""
    name = os.environ.get("SENTSCOPE_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SentscopeError(f"SENTSCOPE_DEVICE={name} cannot be used: {str(error).splitlines()[0]}") from error
    if device.type == "cuda":
        # cuDNN's default, TF32, keeps 10 bits, and a text's vector would depend on its batch.
        torch.backends.cudnn.allow_tf32 = False
    return device
