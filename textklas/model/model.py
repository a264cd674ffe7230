"""A trained model, as programs use it."""

import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from textklas.classifiers import classifier_type
from textklas.config import make_config
from textklas.errors import ConfigError, ModelFileError
from textklas.features.extractor import Extractor
from textklas.features.vocabulary import Vocabulary
from textklas.files import PACKAGE, atomic_path
from textklas.labels import LABEL_SEPARATOR
from textklas.metrics import distinct_rows
from textklas.model.archive import damage_report, read_archive, write_archive
from textklas.model.calibration import Calibration, probabilities
from textklas.model.scoring import Scorer
from textklas.text.alphabet import Alphabet, check_alphabet
from textklas.text.language import Language
from textklas.text.lists import under

if TYPE_CHECKING:
    import pandas as pd

    from textklas.explain import Explanation

BUNDLED = PACKAGE / "bundled"


class Tags(NamedTuple):
    """Text `i` is labelled `names[codes[i]]`.

    The code is -1 for a text with no tokens, whose confidence and probabilities are NaN, and for
    one below the least confidence asked for. A multi-label name joins the labels with commas.
    """

    names: list[Any]
    codes: np.ndarray
    confidence: np.ndarray
    probabilities: np.ndarray

    def labels(self) -> list[Any]:
        """Return each text's label, or None."""
        return np.array([*self.names, None], object)[self.codes].tolist()


class Model:
    """Get one from `textklas.load` or `TextClassifier.fit`. Threads may share it.

    `info` records how it was trained. `threads` limits the threads of one call.
    """

    def __init__(
        self,
        scorer: Scorer,
        classes: Sequence[Any],
        calibration: Calibration,
        info: dict[str, Any],
    ) -> None:
        self.scorer, self.calibration, self.info = scorer, calibration, info
        self.config, self.multilabel = scorer.language.config, scorer.classifier.multilabel
        self.language = scorer.language
        self.classes_ = np.array(classes)
        self.threads: int | None = None

    def __repr__(self) -> str:
        return f"<textklas {self.config.classifier} model: {', '.join(map(str, self.classes_))}>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        buffer = io.BytesIO()
        write_archive(buffer, *self._contents())
        return _from_bytes, (buffer.getvalue(),)

    def decision_function(self, texts: Iterable[str]) -> np.ndarray:
        """Return calibrated logits, of shape (texts, classes)."""
        return self._from_logits(lambda logits: logits, texts)

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """Return each text's label; if multi-label, a 0/1 matrix in the order of `classes_`."""
        if self.multilabel:
            return self._from_logits(lambda logits: (logits >= 0).astype(int), texts)
        return self.classes_[self._from_logits(lambda logits: logits.argmax(1), texts)]

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        return self._from_logits(lambda logits: probabilities(logits, self.multilabel), texts)

    def tags(
        self, texts: Iterable[str], min_confidence: float = 0, threads: int | None = None
    ) -> Tags:
        """Like `tag`, as plain arrays."""
        if not 0 <= min_confidence <= 1:
            raise ConfigError(f"The least confidence is from 0 to 1, not {min_confidence}.")
        scores, lengths = self.scorer.scores(texts, threads or self.threads)
        logits = self.calibration.apply(scores)
        chances = probabilities(logits, self.multilabel)
        chances[lengths == 0] = np.nan
        if self.multilabel:
            names, codes = self._combinations(logits >= 0)
            confidence = np.maximum(chances, 1 - chances).min(1)
        else:
            names, codes, confidence = self.classes_.tolist(), logits.argmax(1), chances.max(1)
        return Tags(names, np.where(confidence >= min_confidence, codes, -1), confidence, chances)

    def tag_names(self, probabilities: bool = False) -> list[str]:
        """Return the names of the columns that tagging adds."""
        return [
            "predicted",
            "confidence",
            *(f"p_{name}" for name in self.classes_ if probabilities),
        ]

    def tag(self, texts: Iterable[str], min_confidence: float = 0) -> "pd.DataFrame":
        """Return `predicted` and `confidence`, missing where a text has no tokens.

        The result has the index of `texts` if that is a Series.
        """
        import pandas as pd

        tags = self.tags(texts, min_confidence)
        predicted = pd.Series(tags.names, dtype=None if self.classes_.dtype.kind == "U" else object)
        columns = {
            "predicted": predicted.array.take(tags.codes, allow_fill=True),
            "confidence": tags.confidence,
        }
        return pd.DataFrame(columns, texts.index if isinstance(texts, pd.Series) else None)

    def explain(self, text: str) -> "Explanation":
        """Say why `text` gets its label. The result prints, and shows as HTML in a notebook."""
        from textklas.explain import explain

        return explain(self, text)

    def save(self, path: str | Path) -> None:
        with atomic_path(path) as scratch:
            write_archive(scratch, *self._contents())

    def _from_logits(
        self, convert: Callable[[np.ndarray], np.ndarray], texts: Iterable[str]
    ) -> np.ndarray:
        def finish(scores: np.ndarray, _: np.ndarray) -> np.ndarray:
            return convert(self.calibration.apply(scores))

        return np.concatenate(self.scorer.map(finish, texts, self.threads))

    def _combinations(self, flags: np.ndarray) -> tuple[list[str], np.ndarray]:
        first, codes = distinct_rows(flags)
        return [LABEL_SEPARATOR.join(map(str, self.classes_[row])) for row in flags[first]], codes

    def _contents(self) -> tuple[dict[str, Any], dict[str, Any]]:
        scorer, extractor = self.scorer, self.scorer.extractor
        header = {
            "classes": self.classes_.tolist(),
            "multilabel": self.multilabel,
            "config": msgspec.to_builtins(self.config),
            "info": self.info,
        }
        groups = {
            "lists": scorer.language.lists,
            "alphabet": scorer.language.alphabet._asdict(),
            "lexicon": {"common": scorer.common_words},
            "vocabulary": extractor.vocabulary.parts() if extractor else {},
            "embedder": extractor.embedder.parts() if extractor and extractor.embedder else {},
            "classifier": scorer.classifier.parts,
            "calibration": self.calibration._asdict(),
        }
        return header, {
            f"{group}/{name}": part
            for group, parts in groups.items()
            for name, part in parts.items()
        }


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.tkl"))


def load(source: str | Path) -> Model:
    """Open a model file, or a bundled model by its name."""
    path = Path(source)
    if not path.is_file() and source in bundled_names():
        path = BUNDLED / f"{source}.tkl"
    try:
        with path.open("rb") as file:
            return _read(file, str(source))
    except OSError as error:
        raise ModelFileError(
            f"Cannot open the model {source}: {error.strerror}. Give a file made by "
            f"`textklas train`, or one of: {', '.join(bundled_names())}."
        ) from None


def _from_bytes(content: bytes) -> Model:
    return _read(io.BytesIO(content), "The pickled model")


def _read(file: IO[bytes], name: str) -> Model:
    header, parts = read_archive(file, name)
    with damage_report(name):
        config = make_config(header["config"])
        alphabet = check_alphabet(Alphabet(**under("alphabet/", parts)))
        language = Language(config, under("lists/", parts), alphabet)
        kind, extractor, embedder = classifier_type(config.classifier), None, None
        if config.embeddings:
            from textklas.neural.embeddings import Embedder

            embedder = Embedder.from_parts(under("embedder/", parts))
        if not kind.reads_text:
            extractor = Extractor(
                language, Vocabulary(config, **under("vocabulary/", parts)), embedder
            )
        classifier = kind(config, under("classifier/", parts), header["multilabel"])
        scorer = Scorer(language, extractor, classifier, parts["lexicon/common"])
        model = Model(
            scorer, header["classes"], Calibration(**under("calibration/", parts)), header["info"]
        )
        if model.decision_function(["uji"]).shape != (1, len(model.classes_)):
            raise ValueError("its classes do not match its weights")
        return model
