"""Why a text got its label. One module for each kind of classifier."""

from collections.abc import Callable

from textklas.classifiers import variant_name
from textklas.explain import bayes, linear, neighbours, omission, tree
from textklas.explain.case import Case, Reasons
from textklas.explain.explanation import Explanation, ReasonTable, Word

__all__ = ["Case", "Explanation", "explain"]

# Any other classifier is explained from outside, by leaving words out.
_METHODS: dict[str, Callable[[Case], Reasons]] = {
    "linear": linear.reasons,
    "svm": linear.reasons,
    "logreg": linear.reasons,
    "nb": bayes.reasons,
    "knn": neighbours.reasons,
    "word_scores": linear.reasons,
    "complement": linear.reasons,
    **dict.fromkeys(("tree", "id3", "c45"), tree.reasons),
}
_NO_TOKENS = ReasonTable("No tokens", notes=["Nothing is left of this text after preprocessing."])


def explain(case: Case) -> Explanation:
    """Say why a text got its label."""
    classifier = case.config.classifier
    if case.predicted is None:
        reasons = Reasons(case.no_shares(), {}, [_NO_TOKENS])
        label = confidence = None
    else:
        method = _METHODS.get(variant_name(case.config), omission.reasons)
        if case.config.columns:  # Naive Bayes by hand knows only words.
            method = linear.reasons if method is bayes.reasons else method
            reasons = omission.with_columns(case, method(case))
        else:
            reasons = method(case)
        label, confidence = case.classes[case.shown[0]], case.confidence
    known, best = (
        case.no_shares() if reasons.knowledge is None else reasons.knowledge,
        case.shown[0],
    )
    rows = zip(
        case.words, case.tokens_of_words(), reasons.shares, known[:, best].tolist(), strict=True
    )
    words = [
        Word(word[0], *word.span(), tokens, float(shares[best]), case.by_class(shares), knowledge)
        for word, tokens, shares, knowledge in rows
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
