"""A paragraph for a thesis's methods chapter, written from the settings that really ran."""

import json

from textklas.classifiers import variant_name
from textklas.classifiers.settings import CLASSIFIER_SETTINGS
from textklas.config import Config
from textklas.reports.blocks import Section
from textklas.reports.data import used_settings
from textklas.reports.learning import chosen_on
from textklas.reports.values import Paragraph, Phrase
from textklas.training.run import TrainingRun


def methods_section(run: TrainingRun) -> Section:
    model, config, info = run.model, run.model.config, run.model.info
    blocks, scores = model.contents.blocks, info["scores"]
    sentences = [Phrase("method.data", classes=len(model.classes_), **info["split"])]
    if config.classifier != "transformer" and config.reads_words:
        sentences.append(Phrase("method.steps", steps=_steps(config)))
    if "ngrams" in blocks and blocks["ngrams"].width:
        sentences += _features(config, blocks["ngrams"].width)
    others = [name for name in ("embeddings", "knowledge", "start") if name in info["blocks"]]
    sentences += [Phrase(f"method.{name}", name=config.embeddings) for name in others]
    if config.columns:
        coding = "codes" if config.classifier in ("id3", "c45") else f"scaling_{config.scaling}"
        how = Phrase(f"method.{coding}")
        sentences.append(Phrase("method.columns", columns=", ".join(config.columns), how=how))
    if config.resampling != "none":
        sentences.append(Phrase("method.resampled", how=Phrase(f"method.{config.resampling}")))
    # Zero means "no limit" or "automatic", and too few rows are not calibrated on.
    used = {k: value for k, value in used_settings(model).items() if str(value) not in ("0", "0.0")}
    used["calibrate"] = config.calibrate and bool(info["chosen_on"])
    own = [f"{key} = {json.dumps(used[key])}" for key in CLASSIFIER_SETTINGS if key in used]
    name = Phrase(f"classifier.{variant_name(config)}")
    sentences.append(Phrase("method.classifier", name=name, settings="; ".join(own)))
    if tuned := ", ".join(dict.fromkeys(trial["setting"] for trial in info["tuning"])):
        sentences.append(Phrase("method.tuned", settings=tuned, on=chosen_on(info)))
    if "test" in scores:
        sentences.append(Phrase("method.tested"))
    if folds := scores.get("cross_validation"):
        sentences.append(Phrase("method.folds", folds=len(folds["folds"])))
    version = info["versions"]["textklas"]
    sentences.append(Phrase("method.software", version=version, seed=str(info["seed"])))
    return Section("methods", Paragraph(*sentences))


def _steps(config: Config) -> list[Phrase]:
    steps = {
        "sentences": config.sentences,
        "lowercase": config.lowercase,
        "links": config.remove_links,
        "handles": config.remove_handles,
        "tokenising": True,
        "punctuation": not config.keep_punctuation,
        "numbers": not config.keep_numbers,
        "stretched": config.shorten_stretched,
        "slang": config.slang,
        "negation": config.negation,
        "stopwords": config.stopwords,
        f"stemmer_{config.stemmer}": config.stemmer != "none",
    }
    return [Phrase(f"method.{step}") for step, is_on in steps.items() if is_on]


def _features(config: Config, count: int) -> list[Phrase]:
    kinds = [Phrase("method.words")] * (config.word_ngrams == 1)
    kinds += [Phrase("method.word_ngrams", longest=config.word_ngrams)] * (config.word_ngrams > 1)
    if config.char_ngrams:
        shortest, longest = config.char_ngrams
        kinds.append(Phrase("method.char_ngrams", shortest=shortest, longest=longest))
    kinds += [Phrase("method.concepts")] * config.concepts
    weighting = Phrase(f"method.{config.features}")
    sentences = [Phrase("method.features", count=count, kinds=kinds, weighting=weighting)]
    if config.selection != "none":
        sentences.append(Phrase("method.selected", how=Phrase(f"method.{config.selection}")))
    return sentences
