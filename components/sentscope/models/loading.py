"""From a spec to an encoder. Each kind is imported when asked for, so word vectors never wait for torch."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from sentscope.data.fetch import vectors_file
from sentscope.data.input_vectors import InputVectors
from sentscope.errors import SentscopeError
from sentscope.models.outside import FunctionEncoder, HubEncoder
from sentscope.models.specs import Spec
from sentscope.models.texts import Encoder

if TYPE_CHECKING:
    from sentscope.models.text_encoder import TextEncoder


def load(spec: str | PathLike[str]) -> Encoder:
    """A model folder, "vectors:FILE" (their mean), "hf:NAME", "py:module:function" or "untrained:ARCH:DIM:FILE"."""
    match Spec.parse(fspath(spec)):
        case Spec("vectors", source) if source.startswith("hf:"):
            from sentscope.models.mean_vectors import MeanVectors

            return MeanVectors.from_input_vectors(InputVectors.from_hub(source.removeprefix("hf:")))
        case Spec("vectors", source):
            from sentscope.models.mean_vectors import MeanVectors

            return MeanVectors.from_file(vectors_file(source))
        case Spec("hf", name):
            return HubEncoder(name)
        case Spec("py", name):
            return FunctionEncoder(name)
        case Spec("untrained", vectors, architecture, dim):
            return untrained(architecture, dim=dim, vectors=vectors)
        case Spec(_, folder):
            return load_folder(Path(folder).expanduser())


def untrained(architecture: str, *, dim: int, vectors: str | PathLike[str], seed: int = 0) -> "TextEncoder":
    """An encoder with random weights over a file of word vectors, published ones by name, or "hf:NAME"'s tokens."""
    from sentscope.models.text_encoder import untrained_encoder

    if (source := fspath(vectors)).startswith("hf:"):
        return untrained_encoder(architecture, dim, InputVectors.from_hub(source.removeprefix("hf:")), seed)
    return untrained_encoder(architecture, dim, InputVectors.from_file(vectors_file(source)), seed)


def load_folder(folder: Path, outside: Encoder | None = None) -> Encoder:
    """A VAE over a frozen encoder takes that encoder as `outside`, or finds it by the spec that it saved."""
    from sentscope.models.folder import SavedModel
    from sentscope.models.nli import NLIModel
    from sentscope.models.text_vae import TextVAE

    saved = SavedModel.read(folder)
    if saved.kind == "nli":
        return NLIModel.restore(saved)
    if outside is None and (spec := saved.config["outside_spec"]):
        if spec.startswith("py:"):  # a model folder from elsewhere must not choose what code runs
            raise SentscopeError(f"{folder} reads through {spec}. Open it with load_folder(folder, load('{spec}')).")
        outside = load(folder / spec.removeprefix("folder:") if spec.startswith("folder:") else spec)
    return TextVAE.restore(saved, outside)
