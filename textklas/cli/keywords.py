"""What `train` does when it is given keywords."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from textklas.cli.display import shortened, show, show_json, show_scores

if TYPE_CHECKING:
    from textklas.data.source import Source


def train_on_keywords(
    source: "Source",
    keywords: str,
    settings: dict[str, Any],
    test: str | None,
    seed: int,
    output: Path,
    text: list[str],
    as_json: bool,
) -> None:
    from textklas.cli.predict import show_tags
    from textklas.data.dataset import load_dataset
    from textklas.data.partly_labelled import load_partly_labelled
    from textklas.reports.keywords import review_keywords
    from textklas.training.keywords import train_keywords
    from textklas.wordlists import read_word_groups

    words = read_word_groups(keywords)
    data, columns = load_partly_labelled(source, words)
    scored = load_dataset(source.of(test), list(words)).examples if test else None
    model = train_keywords(data, words, settings, seed, scored)
    model.info["text_columns"] = columns
    model.save(output)
    review, scores = review_keywords(model, data.texts), model.info["scores"]
    if as_json:
        facts = {
            key: model.info[key] for key in ("fitted_on", "fitted_rows", "labelled_rows", "seed")
        }
        tagged = {"predicted": model.tags(text).labels()} if text else {}
        classes = {"classifier": model.config.classifier, "classes": model.classes_.tolist()}
        show_json({"model": str(output), **classes, **facts, "review": review, **scores, **tagged})
        return
    for each in review:
        _show_class(each, len(data.texts))
    if scores:
        show_scores("Scores on labelled rows that were kept apart", scores["test"])
        show("")
    else:
        show(
            "There is no score, since that needs real labels. `textklas label` helps to give some."
        )
    used = model.info["labelled_rows"]
    show(f"Saved {output}" + (f", with the help of {used:,} labelled rows." if used else "."))
    if text:
        show("")
        show_tags(model, text)


def _show_class(found: dict[str, Any], total: int) -> None:
    size = f"{found['texts']:,} texts ({found['texts'] / total:.0%})"
    rest = f", {found['without_keywords']:,} with none of its keywords" if found["keywords"] else ""
    show(f"{found['name']}: {size}{rest}")
    if found["words"]:
        show(f"  learned:  {', '.join(found['words'])}")
    show(*(f"  typical:  {shortened(text)}" for text in found["typical"]))
    for each in found["keywords"]:
        if not each["texts"]:
            show(f"  check:    {each['word']!r} matches nothing")
        if each["also"] is not None:
            show(f"  check:    {each['word']!r} pulls two ways, also towards {each['also']}")
    show("")
