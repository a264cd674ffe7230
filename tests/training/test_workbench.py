import numpy as np
import pytest
from msgspec.structs import replace

from textklas.classifiers import resolve_config
from textklas.data.examples import Examples
from textklas.features.base import joined
from textklas.training.trial import Trial
from textklas.training.workbench import Workbench

CHANGES = {
    "negation_span": 1, "negation": False, "stopwords": True, "keep_emoji": False, "slang": False,
    "stemmer": "none", "lowercase": False, "patterns": ("a",), "concepts": False, "min_df": 3,
    "count_repeats": True, "word_ngrams": 3, "char_ngrams": (3, 3), "ignored_words": ("tidak",),
    "features": "counts", "roots": ("bagus",),
}  # fmt: skip


@pytest.mark.parametrize("key", CHANGES)
def test_earlier_work_never_stands_in_for_other_settings(posts, key):
    examples, config, rows = Examples.of(*posts), resolve_config({}), np.arange(200)
    changed, used = replace(config, **{key: CHANGES[key]}), Workbench(examples, config, 0)
    before, after = (used.fit(each, rows).scores(rows) for each in (config, changed))
    np.testing.assert_array_equal(
        after, Workbench(examples, changed, 0).fit(changed, rows).scores(rows)
    )
    assert not np.array_equal(before, after)


def test_folds_in_threads_select_the_same_features(posts, monkeypatch):
    examples = Examples.of(posts.texts * 8, posts.labels * 8)
    config, scores = resolve_config({"selection": "chi2"}), []
    for threads in ("1", "5"):
        monkeypatch.setenv("TEXTKLAS_THREADS", threads)
        bench = Workbench(examples, config, 0)
        scores.append(Trial(bench, config, bench.folds(np.arange(len(examples)), 5)).scores(config))
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_tuning_sees_the_scores_that_the_model_will_give(posts, weight):
    config, rows = resolve_config({}), np.arange(200)
    fitted = Workbench(Examples.of(*posts), config, 0).fit(config, rows)
    changed, matrices = replace(config, knowledge_weight=weight), fitted.matrices(rows + 100)
    expected = fitted.classifier.under(changed).scores(joined(list(matrices.values())))
    np.testing.assert_allclose(fitted.classifier.rescorer(matrices)(changed), expected, atol=1e-5)
