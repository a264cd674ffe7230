"""Making the classes of the training rows equally large, with imbalanced-learn."""

from dataclasses import replace

import numpy as np

from textklas import limits
from textklas.classifiers.base import Layout, Problem
from textklas.errors import ConfigError, DataError

_NEIGHBOURS = 5


def resampled(problem: Problem, method: str, layout: Layout) -> Problem:
    """Return the problem with rows added or dropped. A row that SMOTE made has the number -1."""
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    if not problem.task.exclusive:
        raise ConfigError('Resampling needs one label a text. Set resampling = "none".')
    labels, sizes = problem.targets.argmax(1), problem.targets.sum(0)
    if np.count_nonzero(sizes) < 2:
        return problem
    if method != "undersample" and sizes.max() * len(sizes) > limits.RESAMPLED_ROWS:
        raise DataError(
            f"{method} would make {sizes.max() * len(sizes):,} rows, and the limit is "
            f'{limits.RESAMPLED_ROWS:,}. Set resampling = "none": `balance` helps small classes.'
        )
    if method == "smote":
        return _with_synthetic_rows(problem, labels, layout)
    sampler = RandomOverSampler if method == "oversample" else RandomUnderSampler
    numbers = np.arange(len(labels))[:, None]
    rows = sampler(random_state=problem.seed).fit_resample(numbers, labels)[0][:, 0]
    return replace(
        problem,
        blocks={name: matrix[rows] for name, matrix in problem.blocks.items()},
        **{name: getattr(problem, name)[rows] for name in ("targets", "weights", "numbers")},
    )


def _with_synthetic_rows(problem: Problem, labels: np.ndarray, layout: Layout) -> Problem:
    from imblearn.over_sampling import SMOTE
    from scipy import sparse

    if problem.categories:
        raise ConfigError(
            'SMOTE makes rows between categories, which have no branch. Use "oversample".'
        )
    sizes = problem.targets.sum(0)
    # A class of one row has no neighbour to make rows towards.
    if not len(small := np.flatnonzero((sizes > 1) & (sizes < sizes.max()))):
        return problem
    inputs, labels = SMOTE(
        sampling_strategy=dict.fromkeys(small.tolist(), sizes.max()),
        k_neighbors=int(min(_NEIGHBOURS, sizes[small].min() - 1)),
        random_state=problem.seed,
    ).fit_resample(sparse.csr_matrix(problem.inputs), labels)
    inputs, added = sparse.csr_array(inputs), labels[len(problem.targets) :]
    inputs.indices, inputs.indptr = inputs.indices.astype(np.int32), inputs.indptr.astype(np.int32)
    blocks = {
        name: inputs[:, own] if sparse.issparse(problem.blocks[name]) else inputs[:, own].toarray()
        for name, own in layout.columns.items()
    }
    usual_weights = problem.weights @ problem.targets / np.maximum(sizes, 1)
    return replace(
        problem,
        blocks=blocks,
        targets=labels[:, None] == np.arange(len(sizes)),
        weights=np.append(problem.weights, usual_weights[added]),
        numbers=np.append(problem.numbers, np.full(len(added), -1)),
    )
