"""Why a text got its label. One module for each kind of classifier."""

from collections.abc import Callable

from textklas.explain import bayes, linear, neighbours, omission, tree
from textklas.explain.case import Case, Reasons
from textklas.explain.explanation import Explanation, ReasonTable, Word
from textklas.model.model import Model
from textklas.text.texts import one_text

__all__ = ["Explanation", "explain"]

# Any other classifier is explained from outside, by leaving words out.
_METHODS: dict[str, Callable[[Case], Reasons]] = {
    "linear": linear.reasons,
    "svm": linear.reasons,
    "logreg": linear.reasons,
    "nb": bayes.reasons,
    "knn": neighbours.reasons,
    "tree": tree.reasons,
}
_NO_TOKENS = ReasonTable("No tokens", notes=["Nothing is left of this text after preprocessing."])


def explain(model: Model, text: str) -> Explanation:
    """Say why `model` gives `text` its label."""
    case, classifier = Case(model, *one_text(text)), model.config.classifier
    if case.predicted is None:
        reasons = Reasons(case.no_shares(), {}, [_NO_TOKENS])
        label = confidence = None
    else:
        reasons = _METHODS.get(classifier, omission.reasons)(case)
        label, confidence = case.classes[case.shown[0]], case.confidence
    words = [
        Word(word[0], *word.span(), tokens, float(shares[case.shown[0]]), case.by_class(shares))
        for word, tokens, shares in zip(
            case.words, case.trace.tokens_of_words(), reasons.shares, strict=True
        )
    ]
    return Explanation(
        text=case.text,
        classifier=classifier,
        predicted=case.predicted,
        confidence=confidence,
        probabilities={} if label is None else case.by_class(case.probabilities),
        label=label,
        words=words,
        details=reasons.details,
        sections=reasons.sections,
    )
