"""How many labels the labelling page's choice of texts saves over random order.

    python benchmarks/labelling.py FILE [--text-column NAME] [--label-column NAME] [--from MODEL]

The file's own labels stand in for the person. A quarter of its distinct texts only score.
"""

import argparse

import numpy as np

import textklas
from textklas.config import Config
from textklas.data.dataset import load_dataset
from textklas.data.examples import Examples
from textklas.data.source import Source
from textklas.labelling.learning import Learner, most_doubtful
from textklas.metrics import macro_f1
from textklas.text.chain import Chain
from textklas.text.repeats import repeat_groups

STEP = 20  # Answers between two fits.
MOST_SCORED = 1_500


def curve(
    learner: Learner, pool: Examples, test: Examples, labels: int, choose: bool
) -> list[float]:
    """Return the macro-F1 after each step. `pool` is in random order."""
    waiting, asked, scores = np.arange(len(pool)), np.arange(0), []
    while len(asked) < labels:
        asked, waiting = np.append(asked, waiting[:STEP]), waiting[STEP:]
        model = learner.fit(pool.take(asked))
        predicted = model and model.task.decide(model.decision_function(test.texts))
        scores.append(macro_f1(test.targets, predicted) if model else 0.0)
        if choose and model:
            waiting = waiting[most_doubtful(model, pool.take(waiting).texts)]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--text-column", action="append", default=[])
    parser.add_argument("--label-column", action="append", default=[])
    parser.add_argument("--from", dest="start", type=textklas.load)
    parser.add_argument("--labels", type=int, default=600)
    parser.add_argument("--draws", type=int, default=5)
    args = parser.parse_args()
    examples = load_dataset(Source([args.file], args.text_column, args.label_column)).examples
    distinct = np.unique(repeat_groups(Chain(Config()), examples.texts), return_index=True)[1]
    learner, curves = Learner(args.start), []
    for seed in range(args.draws):
        rows = np.random.default_rng(seed).permutation(distinct)
        test, pool = map(examples.take, np.split(rows, [min(len(rows) // 4, MOST_SCORED)]))
        curves.append([curve(learner, pool, test, args.labels, choose) for choose in (False, True)])
    random, chosen = 100 * np.mean(curves, 0)
    gains = 100 * np.diff(curves, axis=1)[:, 0]
    print("labels  random  chosen  draws won  chosen labels that match random")
    for at in range(100 // STEP - 1, len(random), 100 // STEP):
        matching = np.flatnonzero(chosen >= random[at])
        needed = STEP * (matching[0] + 1) if len(matching) else "more"
        won = (gains[:, at] > 0).sum()
        print(f"{STEP * (at + 1):6}  {random[at]:6.1f}  {chosen[at]:6.1f}  {won:9}  {needed}")


if __name__ == "__main__":
    main()
