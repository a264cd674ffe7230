"""For a model with no sum to show: how the probabilities fall when each word is left out."""

from textklas.explain.case import Case, Reasons


def reasons(case: Case) -> Reasons:
    # Each word costs a pass through the network, which reads no further than this anyway.
    text, tried = case.text, case.words[: case.config.max_tokens]
    without = [text[: word.start()] + text[word.end() :] for word in tried]
    shares = case.no_shares()
    shares[: len(tried)] = case.probabilities - case.predict_proba(without)
    rows = [([word[0]], drops) for word, drops in zip(tried, shares, strict=False)]
    notes = ["Words act together, so these do not add up to the confidence."]
    if len(tried) < len(case.words):
        notes.append(f"Only the first {len(tried)} words were tried.")
    section = case.table("The fall in probability without each word", ["word"], rows, notes)
    return Reasons(shares, {}, [section])
