"""The options of `train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from textklas.cli import options

_OTHERS = "nb, knn, svm, logreg, tree, id3, c45, forest, bagging, boosting or transformer"


@dataclass(frozen=True, kw_only=True)
class Training(options.OptionGroup):
    """What `train` was asked."""

    data: options.MaybeData = None
    output: options.ModelOutput = Path("model.tkl")
    classifier: Annotated[str | None, Option(help=f"linear (the default), {_OTHERS}.")] = None
    from_: options.Start = None
    keywords: Annotated[
        str | None, Option(help="A file of a few words for each class, in place of labels.")
    ] = None
    word_scores: Annotated[
        list[str] | None, Option(help="A file of words and scores, in place of DATA. Or several.")
    ] = None
    learning: options.Learning
    config: options.ConfigName = None
    split: Annotated[
        str | None, Option(help="Train/validation/test, or train/test. Default: 60/20/20.")
    ] = None
    valid: Annotated[str | None, Option(help="A file of validation rows.")] = None
    test: options.TestFile = None
    folds: Annotated[int, Option(help="Also cross-validate, with this many folds.")] = 0
    refit: Annotated[bool, Option("--refit", help="After scoring, fit on all rows.")] = False
    tune: options.Tune = None
    encoder: Annotated[
        str | None, Option(help="For transformer: a Hugging Face name or a folder.")
    ] = None
    embeddings: Annotated[
        str | None, Option(help="Use this sentence-transformers model's features.")
    ] = None
    text: Annotated[list[str] | None, Option(help="A text to tag afterwards. May be repeated.")] = (
        None
    )
    seed: options.Seed = 0
    report: options.Report = None
    as_json: options.Json = False
    reporting: options.Reporting
    reading: options.Reading

    @property
    def files(self) -> list[str]:
        return self.data or self.word_scores or []

    @property
    def held_out(self) -> dict[str, str]:
        return {part: path for part, path in (("valid", self.valid), ("test", self.test)) if path}
