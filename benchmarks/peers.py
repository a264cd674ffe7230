"""What users would otherwise run."""

import re
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from Sastrawi.Dictionary.ArrayDictionary import ArrayDictionary
from Sastrawi.Stemmer.Stemmer import Stemmer
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory
from Sastrawi.StopWordRemover.StopWordRemoverFactory import StopWordRemoverFactory
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

_NOT_LETTERS = re.compile(r"https?://\S+|[^a-z]")
_TOKEN = re.compile(r"\w+|[^\w\s]")
# The values that textklas tries for its own `svm`, `nb` and `knn`, and each peer's usual one.
_SEARCH = {
    "C": (0.5, 0.1, 0.3, 1.0, 3.0),
    "alpha": (1.0, 0.03, 0.1, 0.3, 0.5, 2.0, 4.0),
    "n_neighbors": (15, 1, 3, 5, 9, 25, 35, 51, 75),
}


class SastrawiSteps:
    """Lower case, no links or non-letters, PySastrawi's stop list, and its stems cached by word."""

    def __init__(self) -> None:
        self.stopwords = set(StopWordRemoverFactory().get_stop_words())
        self.stem = cache(Stemmer(ArrayDictionary(StemmerFactory().get_words())).stem_word)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def __call__(self, text: str) -> list[str]:
        words = _NOT_LETTERS.sub(" ", text.lower()).split()
        return [self.stem(word) for word in words if word not in self.stopwords]


class Recipe:
    """The usual Sastrawi recipe, with "nb" on counts or "knn" on TF-IDF."""

    def __init__(self, classifier: str) -> None:
        steps = {
            "nb": (CountVectorizer, MultinomialNB()),
            "knn": (TfidfVectorizer, KNeighborsClassifier(15, metric="cosine")),
        }
        vectorizer, estimator = steps[classifier]
        self.pipeline = make_pipeline(vectorizer(analyzer=SastrawiSteps()), estimator)

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        self.pipeline.fit(texts, labels)
        return self

    def predict(self, texts: Sequence[str]) -> Any:
        return self.pipeline.predict(texts)


def word_char_svm(wrap: Any = lambda svm: svm) -> Pipeline:
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2)), TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    )
    return make_pipeline(features, wrap(LinearSVC(C=0.5, class_weight="balanced")))


def tuned(
    pipeline: Pipeline, train: tuple[Any, Any], valid: Any = None, folds: Any = 5
) -> Pipeline:
    """Fit on `train`, with the C, alpha or k that is best on `valid`, or else on `folds`."""
    features, estimator = pipeline[:-1], pipeline[-1]
    matrix, labels = rows = features.fit_transform(train[0]), train[1]
    if valid:
        matrix, labels = sparse.vstack([matrix, features.transform(valid[0])]), [*labels, *valid[1]]
        folds = [np.split(np.arange(len(labels)), [len(train[1])])]
    names = {name.removeprefix("estimator__"): name for name in estimator.get_params()}
    grid = {names[key]: values for key, values in _SEARCH.items() if key in names}
    search = GridSearchCV(estimator, grid, scoring="f1_macro", cv=folds, refit=False)
    estimator.set_params(**search.fit(matrix, labels).best_params_).fit(*rows)
    return pipeline


def tokenised(texts: Sequence[str]) -> list[str]:
    return [" ".join(_TOKEN.findall(text.lower())) for text in texts]


def write_for_fasttext(path: Path, texts: Sequence[str], labels: Sequence[str]) -> Path:
    rows = zip(labels, tokenised(texts), strict=True)
    path.write_text("".join(f"__label__{label} {text}\n" for label, text in rows), encoding="utf-8")
    return path


def fit_fasttext(path: Path, lr: float = 1, epoch: int = 25) -> Any:
    import fasttext

    # With ten threads or fewer, the PyPI build leaves part of its matrix uninitialised.
    return fasttext.train_supervised(
        str(path), dim=16, wordNgrams=2, bucket=500_000, lr=lr, epoch=epoch, thread=11, verbose=0
    )


def train_fasttext(
    texts: Sequence[str], labels: Sequence[str], lr: float = 1, epoch: int = 25
) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return fit_fasttext(write_for_fasttext(Path(folder, "train.txt"), texts, labels), lr, epoch)


def fasttext_labels(model: Any, texts: Sequence[str]) -> list[str]:
    return [labels[0].removeprefix("__label__") for labels in model.predict(tokenised(texts))[0]]


def tuned_fasttext(train: tuple[Any, Any], valid: tuple[Any, Any]) -> Any:
    """Return the best of four settings on the validation rows."""
    models = (train_fasttext(*train, lr, epoch) for lr in (0.5, 1) for epoch in (10, 50))
    return max(
        models, key=lambda m: f1_score(valid[1], fasttext_labels(m, valid[0]), average="macro")
    )
