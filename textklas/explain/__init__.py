"""Why a text got its label. One module for each kind of classifier."""

from collections.abc import Callable

from textklas.classifiers import variant_name
from textklas.explain import bayes, linear, neighbours, omission, tree
from textklas.explain.case import Case, Reasons
from textklas.explain.explanation import Explanation, ReasonTable, Word

__all__ = ["Case", "Explanation", "explain"]

# Any other classifier is explained from outside, by leaving words out.
_METHODS: dict[str, Callable[[Case], Reasons]] = {
    **dict.fromkeys(("linear", "svm", "logreg", "word_scores", "complement"), linear.reasons),
    **dict.fromkeys(("tree", "id3", "c45"), tree.reasons),
    "nb": bayes.reasons,
    "knn": neighbours.reasons,
}
_NO_TOKENS = ReasonTable("No tokens", notes=["Nothing is left of this text after preprocessing."])


def explain(case: Case) -> Explanation:
    """Say why a text got its label."""
    is_blank, best = case.predicted is None, case.shown[0]
    reasons = Reasons(case.no_shares(), {}, [_NO_TOKENS]) if is_blank else _reasons(case)
    known = case.no_shares() if reasons.knowledge is None else reasons.knowledge
    rows = zip(
        case.words, case.tokens_of_words, reasons.shares, known[:, best].tolist(), strict=True
    )
    words = [
        Word(word[0], *word.span(), tokens, float(shares[best]), case.by_class(shares), knowledge)
        for word, tokens, shares, knowledge in rows
    ]
    return Explanation(
        text=case.text,
        classifier=case.config.classifier,
        predicted=case.predicted,
        confidence=None if is_blank else case.confidence,
        probabilities={} if is_blank else case.by_class(case.probabilities),
        label=None if is_blank else case.classes[best],
        words=words,
        details=reasons.details,
        sections=reasons.sections,
    )


def _reasons(case: Case) -> Reasons:
    method = _METHODS.get(variant_name(case.config), omission.reasons)
    if not case.config.columns:
        return method(case)
    # Naive Bayes by hand knows only words.
    return omission.with_columns(
        case, (linear.reasons if method is bayes.reasons else method)(case)
    )
