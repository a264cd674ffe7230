import numpy as np
import pytest
from msgspec.structs import replace

from textklas.classifiers import resolve_config
from textklas.data.examples import Examples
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
