"""A fine-tuned Hugging Face encoder."""

import threading
from typing import Any

import numpy as np

from textklas.classifiers.base import Classifier, Layout, Problem
from textklas.config import Config
from textklas.metrics import macro_f1
from textklas.neural.finetune import fine_tune
from textklas.neural.network import Network, seeded
from textklas.parts import Parts


class Transformer(Classifier):
    """Reads the repaired texts themselves, not tokens."""

    blocks = ("text",)
    stops_early = True

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        self.network = Network.from_parts(parts)
        self._busy = threading.Lock()  # PyTorch already uses every core.

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        texts, targets = problem.held_out or (problem.inputs, problem.targets)

        def validate(network: Network) -> float:
            return macro_f1(targets, problem.task.decide(network.logits(texts)))

        with seeded(problem.seed):
            network = Network.pretrained(config.encoder, targets.shape[1], config.max_tokens)
            fine_tune(
                network,
                problem.inputs,
                problem.targets,
                validate,
                exclusive=problem.task.exclusive,
                row_weights=problem.weights,
                epochs=config.epochs,
                learning_rate=config.learning_rate,
                seed=problem.seed,
            )
        return network.parts()

    def scores(self, inputs: Any) -> np.ndarray:
        with self._busy:
            return self.network.logits(inputs)
