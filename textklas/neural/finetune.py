"""Fine-tuning with early stopping."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
import transformers

from textklas.neural.network import BATCH_ROWS, Network
from textklas.progress import progress

CHECKS_AN_EPOCH = 2
PATIENCE = 3
MIN_STEPS = 300  # A few hundred rows need more epochs than thousands do.
_SORTED_TOGETHER = 25 * BATCH_ROWS

log = logging.getLogger("textklas")


def fine_tune(
    network: Network,
    texts: Sequence[str],
    targets: np.ndarray,
    validate: Callable[[Network], float],
    *,
    exclusive: bool,
    row_weights: np.ndarray,
    epochs: int | None,
    learning_rate: float,
    seed: int,
) -> list[float]:
    """Train towards `targets` (rows, classes) and keep the weights that validated best.

    Returns the validation score at each check.
    """
    rows = network.encode(texts)
    epochs = epochs or int(np.clip(MIN_STEPS * BATCH_ROWS // len(rows), 3, 15))
    batches = list(_batches(rows, epochs, np.random.default_rng(seed)))
    checks = set(np.linspace(0, len(batches), CHECKS_AN_EPOCH * epochs + 1, dtype=int)[1:])
    # Word embeddings are most of the parameters and gain little from a few thousand rows.
    network.module.get_input_embeddings().requires_grad_(False)
    trained = [parameter for parameter in network.module.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(
        optimizer, len(batches) // 10, len(batches)
    )
    expected = torch.tensor(targets, dtype=torch.float32)
    loss = _loss(expected, exclusive).to(network.device)
    weights = torch.tensor(row_weights / row_weights.mean(), dtype=torch.float32)
    scores: list[float] = []
    with progress("Fine-tuning", len(batches)) as advance:
        for step, batch in enumerate(batches, 1):
            network.module.train()
            with network.half_precision():
                logits = network.forward([rows[at] for at in batch])
            losses = loss(logits, expected[batch].to(network.device)).reshape(len(batch), -1)
            (losses * weights[batch, None].to(network.device)).mean().backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            advance(1)
            if step in checks:
                network.module.eval()
                with network.half_precision():
                    scores.append(validate(network))
                log.info("Step %d of %d: validation macro-F1 %.3f", step, len(batches), scores[-1])
                if scores[-1] == max(scores):
                    best = network.weights()
                elif len(scores) - np.argmax(scores) > PATIENCE and step >= MIN_STEPS:
                    break
    network.module.load_state_dict(best)
    return scores


def _batches(rows: list[list[int]], epochs: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Shuffle rows into batches of similar length, so that little is spent on padding."""
    lengths = np.array([len(row) for row in rows])
    for _ in range(epochs):
        order = rng.permutation(len(rows))
        order = order[np.lexsort((lengths[order], np.arange(len(rows)) // _SORTED_TOGETHER))]
        for start in rng.permutation(np.arange(0, len(rows), BATCH_ROWS)):
            yield order[start : start + BATCH_ROWS]


def _loss(expected: torch.Tensor, exclusive: bool) -> torch.nn.Module:
    """Weigh each class by the root of its rarity."""
    sizes = expected.sum(0).clamp(min=1)
    if not exclusive:
        return torch.nn.BCEWithLogitsLoss(
            pos_weight=(len(expected) / sizes).sqrt(), reduction="none"
        )
    return torch.nn.CrossEntropyLoss(weight=(sizes.mean() / sizes).sqrt(), reduction="none")
