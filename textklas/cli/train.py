"""The command that trains a model."""

from textklas.cli.options import grouped_options
from textklas.cli.train_options import Training


@grouped_options
def train(job: Training) -> None:
    """Train a model, and score it on rows that it has not seen.

    Example: textklas train ulasan.csv -o ulasan.tkl --report laporan.html
    """
    from textklas.cli.training import run_training

    run_training(job)
