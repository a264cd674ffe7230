"""What users would otherwise run."""

import re
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

from Sastrawi.Dictionary.ArrayDictionary import ArrayDictionary
from Sastrawi.Stemmer.Stemmer import Stemmer
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory
from Sastrawi.StopWordRemover.StopWordRemoverFactory import StopWordRemoverFactory
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

_NOT_LETTERS = re.compile(r"https?://\S+|[^a-z]")
_TOKEN = re.compile(r"\w+|[^\w\s]")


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


def tokenised(texts: Sequence[str]) -> list[str]:
    return [" ".join(_TOKEN.findall(text.lower())) for text in texts]


def train_fasttext(
    texts: Sequence[str], labels: Sequence[str], lr: float = 1, epoch: int = 25
) -> Any:
    import fasttext

    lines = (
        f"__label__{label} {text}\n" for label, text in zip(labels, tokenised(texts), strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("".join(lines), encoding="utf-8")
        # With ten threads or fewer, the PyPI build leaves part of its matrix uninitialised.
        return fasttext.train_supervised(
            str(path),
            dim=16,
            wordNgrams=2,
            bucket=500_000,
            lr=lr,
            epoch=epoch,
            thread=11,
            verbose=0,
        )


def fasttext_labels(model: Any, texts: Sequence[str]) -> list[str]:
    return [labels[0].removeprefix("__label__") for labels in model.predict(tokenised(texts))[0]]


def tuned_fasttext(train: tuple[Any, Any], valid: tuple[Any, Any]) -> Any:
    """Return the best of four settings on the validation rows."""
    models = (train_fasttext(*train, lr, epoch) for lr in (0.5, 1) for epoch in (10, 50))
    return max(
        models, key=lambda m: f1_score(valid[1], fasttext_labels(m, valid[0]), average="macro")
    )
