import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textklas.config import Config
from textklas.text.chain import Chain
from textklas.text.repeats import count_repeats, repeat_groups, repeat_groups_of_batches

CHAIN = Chain(Config())
WHOLE = (
    "Tadi pagi saya mampir ke warung bakso di ujung gang bersama teman kantor, kuahnya gurih, "
    "dagingnya terasa, dan harganya masih ramah di kantong anak kos seperti kami"
)


@given(st.integers(30, len(WHOLE)), st.sampled_from(["…", "...", "… ", " https://t.co/a…"]))
def test_a_cut_retweet_repeats_its_original(length, mark):
    texts = [f"RT @akun: {WHOLE[:length]}{mark}", "Tadi pagi saya sarapan bubur ayam", WHOLE]
    cut, other, whole = repeat_groups(CHAIN, texts)
    assert cut == whole != other


def test_two_cuts_of_a_missing_original_repeat_each_other_across_batches():
    batches = [[f"RT @a: {WHOLE[:60]}…"], [], [f"{WHOLE[:115]}… https://t.co/x"]]
    assert count_repeats(repeat_groups_of_batches(CHAIN, batches)) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ["barangnya bagus sih tapi ya...", "barangnya bagus sih tapi mahal"],
        [f"RT @a: {WHOLE[:60]}", WHOLE],
        ["", "...", "@akun", "https://t.co/x"],
    ],
)
def test_these_are_no_repeats(texts):
    assert count_repeats(repeat_groups(CHAIN, texts)) == 0


@given(st.permutations(range(4)))
def test_groups_ignore_the_order_of_the_texts(order):
    texts = np.array([WHOLE, f"{WHOLE} juga", f"RT @a: {WHOLE[:90]}…", f"RT @b: {WHOLE[:50]}…"])
    assert (repeat_groups(CHAIN, texts[order]) == repeat_groups(CHAIN, texts)[order]).all()
