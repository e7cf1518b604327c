"""Training the baseline against which a latent's benefit is measured."""

from pathlib import Path

from sentscope.models.text_vae import TextVAE
from sentscope.training.checkpoints import Journal
from sentscope.training.loop import Trainer
from sentscope.training.recipe import TrainingSettings
from sentscope.training.text_objective import TextObjective, new_model
from sentscope.training.vae_config import LM_RECIPES, VAEModelSettings


def train_language_model(
    tokens: Path, seed: int, sizes: VAEModelSettings, training: TrainingSettings, journal: Journal
) -> TextVAE:
    recipe = training.resolve(LM_RECIPES)
    model = new_model(tokens, sizes, recipe, seed)
    Trainer(TextObjective(model, tokens, penalty=None), recipe, seed, journal).train()
    return model
