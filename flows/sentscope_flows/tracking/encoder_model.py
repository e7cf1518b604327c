"""An exported encoder. MLflow keeps this file in the model's folder and runs it, so that nothing is pickled."""

from typing import Any

import numpy as np
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

import sentscope


class EncoderModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self.encoder = sentscope.load(context.artifacts["encoder"])

    def predict(self, context: Any, model_input: list[str], params: Any = None) -> np.ndarray:
        return self.encoder.encode(model_input)


set_model(EncoderModel())
