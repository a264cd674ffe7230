from datetime import datetime
from string import Formatter

from textklas.classifiers import CLASSIFIERS
from textklas.reports.colours import coloured
from textklas.reports.values import Period, Share
from textklas.reports.wordings import Wording
from textklas.text.steps import STEP_NAMES
from textklas.training.compare import STEPS


def gaps(lang):
    phrases = Wording(lang).phrases.items()
    return {key: {part[1] for part in Formatter().parse(text)} - {None} for key, text in phrases}


def test_languages_have_the_same_keys_and_gaps():
    assert gaps("id") == gaps("en")


def test_every_classifier_and_step_has_a_name():
    named = {"classifier": CLASSIFIERS, "step": STEP_NAMES, "without": STEPS}
    assert {f"{group}.{key}" for group in named for key in named[group]} <= gaps("en").keys()


def test_numbers_and_dates_follow_the_language():
    values = [12345, 0.5, -0.0001, Share(0.256), Period(datetime(2024, 8, 17, 9), "hour")]
    written = {lang: " | ".join(map(Wording(lang).text, values)) for lang in ("id", "en")}
    assert written["id"] == "12.345 | 0,500 | 0,000 | 25,6% | 17 Agu 2024, 09.00"
    assert written["en"] == "12,345 | 0.500 | 0.000 | 25.6% | 17 Aug 2024, 09:00"


def test_sentiments_keep_their_colours_and_others_avoid_them():
    labels = coloured(["Positive", "a", "b", "c", "negatif"], [1] * 5)
    assert (labels[0].colour, labels[-1].colour) == ("#009e73", "#d55e00")
    assert len({label.colour for label in labels}) == 5
