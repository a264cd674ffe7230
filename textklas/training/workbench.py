"""Labelled texts scanned once, on which any settings can be fitted to any rows."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from textklas.classifiers import block_names, classifier_type
from textklas.classifiers.base import Classifier, Layout, Problem
from textklas.compiled.strings import keys_of, pack
from textklas.config import AFTER_SCAN_SETTINGS, Config, settings_key
from textklas.data.cells import chance_twins, described
from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.features import BLOCKS, block_type
from textklas.features.base import Block, FittedBlock, Fitter, columns_of, joined
from textklas.features.columns import TableColumns
from textklas.parts import Parts
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised
from textklas.text.repeats import NO_WORDS, repeat_groups
from textklas.text.scanned import ScannedTexts
from textklas.training.emptiness import explain_emptiness
from textklas.training.resampling import resampled
from textklas.training.selection import selected
from textklas.training.splits import Fold, deal, make_folds, positions

Work = TypeVar("Work")


class Fitted(NamedTuple):
    """Feature blocks and a classifier, fitted to some rows of a workbench."""

    blocks: Mapping[str, FittedBlock]
    classifier: Classifier

    def matrices(self, rows: np.ndarray) -> dict[str, Any]:
        return {name: fitted.matrix_of(rows) for name, fitted in self.blocks.items()}

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self.classifier.rescorer(self.matrices(rows))(self.classifier.config)


class _LastTwo(Generic[Work]):
    """Keeps costly work for two keys: in tuning, the best settings so far and those on trial."""

    def __init__(self) -> None:
        self._kept: dict[str, Work] = {}
        self._busy = threading.Lock()

    def get(self, key: str, make: Callable[[], Work]) -> Work:
        with self._busy:
            if key not in self._kept:
                self._kept = dict(list(self._kept.items())[-1:])
            self._kept[key] = self._kept.pop(key) if key in self._kept else make()
            return self._kept[key]


class Workbench:
    """Any config may be given to a method. Work is shared between those that it suits.

    `given` holds the parts of feature blocks that every fit takes as they are.
    """

    def __init__(
        self,
        examples: Examples,
        config: Config,
        seed: int,
        given: Mapping[str, Parts] | None = None,
    ) -> None:
        examples.check_learnable()
        if not isinstance(seed, int | np.integer):
            raise ConfigError(f"The seed must be a whole number, not {seed!r}.")
        self.examples, self.config, self.seed, self.given = examples, config, int(seed), given or {}
        self._scans = _LastTwo[ScannedTexts]()
        self._studies = {name: _LastTwo[Fitter]() for name in BLOCKS}
        self._busy = threading.Lock()
        if not (config.columns or len(self.scanned(config).tokens(config).items)):
            raise DataError(explain_emptiness(examples.texts, config))
        # Rows are fitted in this order, so that their order in the file changes nothing.
        cells = examples.cells
        self._weights = np.ones(len(examples)) if examples.weights is None else examples.weights
        self._cell_keys = (
            [] if cells is None else [keys_of(pack(described([""] * cells.shape[1], cells)))]
        )
        labels, texts = np.packbits(examples.targets, axis=1).T, keys_of(pack(examples.texts))
        self._ranks = np.argsort(np.lexsort((*labels, self._weights, *self._cell_keys, texts)))

    @cached_property
    def groups(self) -> np.ndarray:
        """A key for each row, the same for rows that repeat one another."""
        groups = repeat_groups(self.scanned(self.config).chain, self.examples.texts)
        # Equal rows of a table are different people's, unless it has much detail.
        is_detailed = self._cell_keys and chance_twins(self.examples.cells) < 0.1
        return np.where(
            groups != NO_WORDS, groups, self._cell_keys[0] if is_detailed else ~self._ranks
        )

    def scanned(self, config: Config) -> ScannedTexts:
        key = settings_key(config, AFTER_SCAN_SETTINGS)
        return self._scans.get(key, lambda: ScannedTexts(Chain(config), self.examples.texts))

    def block_names(self, config: Config) -> list[str]:
        return [*block_names(config), *self.given]

    def in_order(self, rows: np.ndarray) -> np.ndarray:
        """Sort rows by their content alone."""
        return rows[np.argsort(self._ranks[rows])]

    def places(self, rows: np.ndarray) -> np.ndarray:
        return positions(self.groups[rows], self.examples.targets[rows], self.seed)

    def split(self, rows: np.ndarray, split: str) -> dict[str, np.ndarray]:
        """Deal `rows` into "train", "valid" and "test". A class with one text goes to "train"."""
        return deal(rows, self.places(rows), split)

    def folds(self, rows: np.ndarray, count: int) -> list[Fold]:
        rows = self.in_order(rows)
        return make_folds(rows, self.places(rows), count)

    def fit(self, config: Config, rows: np.ndarray, held_out: np.ndarray | None = None) -> Fitted:
        """Fit on `rows`. Only early stopping looks at `held_out`."""
        targets, task = self.examples.targets, self.examples.task
        numbers = np.argsort(self._ranks[rows])
        rows = rows[numbers]
        blocks = {
            name: self._fitter(name, config)(config, rows) for name in self.block_names(config)
        }
        if config.selection != "none":
            if not blocks["ngrams"].block.width:
                raise ConfigError('Selection chooses among words, and there are none. Set "none".')
            texts = self._tokenised(config)
            masses = targets[rows] * self._weights[rows, None]
            blocks["ngrams"] = selected(blocks["ngrams"], texts, config, rows, masses)
        watched = None
        if held_out is not None:
            watched = joined([b.matrix_of(held_out) for b in blocks.values()]), targets[held_out]
        matrices = {name: fitted.matrix_of(rows) for name, fitted in blocks.items()}
        table = blocks["columns"].block if "columns" in blocks else None
        categories = table.categories() if isinstance(table, TableColumns) else ()
        weights, seed = self._weights[rows], self.seed % 2**32
        problem = Problem(
            matrices, targets[rows], task, weights, numbers, seed, watched, categories
        )
        kind, columns = classifier_type(config), columns_of(plain_blocks(blocks))
        layout = Layout(columns, targets.shape[1], task)
        if config.resampling != "none":
            problem = resampled(problem, config.resampling, layout)
        return Fitted(blocks, kind(config, kind.learn(problem, config), layout))

    def study_ahead(self, config: Config) -> None:
        """Study the later blocks, while a fit in another thread is busy with the first."""
        for name in self.block_names(config)[1:]:
            self._fitter(name, config)

    def _tokenised(self, config: Config) -> Tokenised:
        with self._busy:  # Marking repeated words writes to the lexicon.
            return self.scanned(config).tokenised(config)

    def _fitter(self, name: str, config: Config) -> Fitter:
        kind = block_type(name)

        def study() -> Fitter:
            chain, texts = self.scanned(config).chain.under_config(config), self._tokenised(config)
            if name in self.given:
                return kind(chain, self.given[name]).fitter(texts)
            return kind.study(chain, texts._replace(cells=self.examples.cells))

        return self._studies[name].get(kind.study_key(config), study)


def plain_blocks(fitted: Mapping[str, FittedBlock]) -> dict[str, Block]:
    return {name: block for name, (block, _) in fitted.items()}
