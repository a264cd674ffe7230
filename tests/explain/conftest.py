from functools import cache

import pytest

import textklas


@pytest.fixture(scope="session")
def fit():
    """Return a function that gives a model of the sample posts for some settings."""
    posts = textklas.read("contoh-sentimen")[:300]

    @cache
    def fitted(multilabel=False, **settings):
        labels = posts.label
        if multilabel:
            labels = [[row.label, *["tanya"] * ("?" in row.text)] for row in posts.itertuples()]
        classifier = textklas.TextClassifier(config=settings, tune=False)
        return classifier.fit(posts.text, labels).model_

    fitted.posts = posts
    return fitted
