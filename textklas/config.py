"""Settings: their names and allowed values, and how they are read from TOML."""

import difflib
import tomllib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta

from textklas.errors import ConfigError
from textklas.files import shipped

Settings: TypeAlias = dict[str, Any]
ConfigLayer: TypeAlias = str | Path | Mapping[str, Any]
ConfigSource: TypeAlias = ConfigLayer | Sequence[ConfigLayer] | None
Positive: TypeAlias = Annotated[float, Meta(gt=0, le=1e9)]
Count: TypeAlias = Annotated[int, Meta(ge=1, le=2**62)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Length: TypeAlias = Annotated[int, Meta(ge=1, le=8)]

_WORD_LISTS = (
    "add_slang",
    "remove_slang",
    "add_stopwords",
    "remove_stopwords",
    "roots",
    "add_roots",
    "remove_roots",
    "protected_words",
    "ignored_words",
)


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """Every setting, as docs/config.md describes them. A classifier may change these defaults."""

    classifier: Literal[
        "linear",
        "nb",
        "knn",
        "svm",
        "logreg",
        "tree",
        "id3",
        "c45",
        "forest",
        "bagging",
        "boosting",
        "aspects",
        "transformer",
        "word_scores",
    ] = "linear"
    tune: bool = True
    calibrate: bool = True

    repair: bool = True
    patterns: tuple[str | tuple[str, str], ...] = ()
    sentences: bool = False
    normalise_unicode: bool = True
    unmask: bool = False
    lowercase: bool = True
    remove_links: bool = True
    remove_handles: bool = True
    remove_rt: bool = True
    hashtags: Literal["text", "keep", "remove"] = "text"
    keep_punctuation: bool = True
    keep_numbers: bool = True
    keep_emoji: bool = True
    shorten_stretched: bool = True
    merge_reduplication: bool = True
    slang: bool = True
    negation: bool = True
    negation_span: Count = 2
    stopwords: bool = False
    stemmer: Literal["textklas", "sastrawi", "none"] = "textklas"
    roots: Literal["sastrawi", "free"] | tuple[str, ...] = "sastrawi"

    add_slang: dict[str, str] = msgspec.field(default_factory=dict)
    remove_slang: tuple[str, ...] = ()
    add_stopwords: tuple[str, ...] = ()
    remove_stopwords: tuple[str, ...] = ()
    add_roots: tuple[str, ...] = ()
    remove_roots: tuple[str, ...] = ()
    protected_words: tuple[str, ...] = ()
    ignored_words: tuple[str, ...] = ()

    features: Literal["counts", "onehot", "tfidf"] = "tfidf"
    idf: Literal["smooth", "textbook"] = "smooth"
    norm: Literal["tokens", "l2", "none"] = "tokens"
    sublinear_tf: bool = False
    count_repeats: bool = True
    word_ngrams: Annotated[int, Meta(ge=0, le=8)] = 2
    char_ngrams: Annotated[tuple[Length, ...], Meta(max_length=2)] = (2, 4)
    concepts: bool = True
    min_df: Count = 1
    max_features: Count = 400_000
    knowledge: bool = False
    embeddings: str = ""
    columns: tuple[str, ...] = ()
    scaling: Literal["standard", "minmax", "none"] = "standard"
    selection: Literal["none", "chi2", "information_gain"] = "none"
    selected_features: Count = 1_000

    balance: bool = True
    resampling: Literal["none", "smote", "oversample", "undersample"] = "none"
    C: Positive = 0.3
    knowledge_weight: Share = 0.6
    start_weight: Share = 0.3
    kernel: Literal["linear", "rbf", "poly"] = "linear"
    gamma: Annotated[float, Meta(ge=0, le=1e3)] = 0.0
    degree: Length = 3
    coef0: Annotated[float, Meta(ge=0, le=1e3)] = 0.0
    nb_variant: Literal["multinomial", "complement", "bernoulli", "gaussian"] = "multinomial"
    alpha: Positive = 1.0
    k: Count = 15
    metric: Literal["cosine", "euclidean", "manhattan"] = "cosine"
    votes: Literal["weighted", "plain"] = "weighted"
    pruning: Annotated[float, Meta(ge=0)] = 0.0
    pruning_confidence: Annotated[float, Meta(ge=0, le=0.5)] = 0.25
    max_depth: Annotated[int, Meta(ge=0, le=10**6)] = 0
    min_leaf: Annotated[int, Meta(ge=1, le=10**9)] = 1
    trees: Annotated[int, Meta(ge=1, le=10_000)] = 100
    encoder: str = "indobenchmark/indobert-base-p1"
    epochs: Annotated[int, Meta(ge=0)] = 0
    learning_rate: Positive = 3e-5
    max_tokens: Annotated[int, Meta(ge=8)] = 128

    @property
    def reads_words(self) -> bool:
        return bool(self.word_ngrams or self.char_ngrams or self.knowledge)

    def __post_init__(self) -> None:
        if len(self.char_ngrams) == 1 or list(self.char_ngrams) != sorted(self.char_ngrams):
            raise ValueError("char_ngrams is [shortest, longest], or [] for none")
        if not (self.reads_words or self.embeddings or self.columns):
            raise ValueError("word_ngrams = 0 with char_ngrams = [] leaves no features")


# Settings that change no token and no count, and those that change no word of a scanned text.
# Training reuses its work across these alone, so a new setting is safe until it is listed.
FITTING_SETTINGS = frozenset(
    "classifier tune calibrate features idf norm sublinear_tf min_df max_features knowledge "  # noqa: SIM905
    "balance C knowledge_weight start_weight alpha k metric votes pruning "
    "selection selected_features resampling kernel gamma degree coef0 nb_variant "
    "columns scaling pruning_confidence max_depth min_leaf trees "
    "encoder epochs learning_rate max_tokens".split()
)
AFTER_SCAN_SETTINGS = FITTING_SETTINGS.union(
    "keep_punctuation keep_numbers keep_emoji negation negation_span stopwords "  # noqa: SIM905
    "count_repeats word_ngrams char_ngrams concepts embeddings".split()
)


def settings_key(config: Config, without: Collection[str]) -> str:
    """Return a text that two configs share if they differ only in the settings `without`."""
    return repr([getattr(config, key) for key in Config.__struct_fields__ if key not in without])


def make_config(settings: Mapping[str, Any]) -> Config:
    """Check `settings` and fill in the rest."""
    for key in settings.keys() - set(Config.__struct_fields__):
        close = difflib.get_close_matches(str(key), Config.__struct_fields__, cutoff=0.5)
        advice = f"Did you mean {' or '.join(close)}?" if close else "See docs/config.md."
        if isinstance(settings[key], dict):
            advice = f"A config has no sections: remove the line [{key}]."
        raise ConfigError(f"Unknown config key {key!r}. {advice}")
    try:
        return msgspec.convert(msgspec.to_builtins(settings, enc_hook=_plain), Config)
    except (msgspec.ValidationError, TypeError) as error:
        raise ConfigError(_explain(error)) from None


def read_settings(source: ConfigSource, **overrides: Any) -> Settings:
    """Return what the user set: from a mapping, a TOML file or the name of a shipped config.

    In a list of those, later ones override earlier ones. Word lists given as file names are read
    here, so that a model saves the words themselves.
    """
    layers: Any = source if isinstance(source, list | tuple) else [{} if source is None else source]
    settings: Settings = {}
    for layer in (*layers, {key: value for key, value in overrides.items() if value is not None}):
        settings |= _read_layer(layer)
    if settings.get("add_stopwords"):
        settings.setdefault("stopwords", True)
    if "features" in settings:  # Whoever asks for counts or TF-IDF means the usual ones.
        settings.setdefault("count_repeats", True)
    config = make_config(settings)
    return {key: getattr(config, key) for key in settings}


def config_names() -> list[str]:
    return sorted(path.stem for path in shipped("configs").glob("*.toml"))


def _read_layer(layer: ConfigLayer) -> Settings:
    if isinstance(layer, Mapping):
        settings, folder = dict(layer), Path()
    else:
        path = _locate(str(layer))
        settings, folder = _read_toml(path), path.parent
    for key in _WORD_LISTS:
        is_named = key == "roots" and settings.get(key) in ("sastrawi", "free")
        if isinstance(settings.get(key), str | Path) and not is_named:
            settings[key] = _read_word_list(key, folder / settings[key])
    return settings


def _locate(source: str) -> Path:
    if Path(source).is_file():
        return Path(source)
    if source in config_names():
        return shipped("configs") / f"{source}.toml"
    raise ConfigError(
        f"No config {source!r}. Give a TOML file, or one of: {', '.join(config_names())}."
    )


def _read_toml(path: Path) -> Settings:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        example = 'Write each line as in k = 5, stopwords = true or stemmer = "sastrawi".'
        raise ConfigError(f"{path} is not valid TOML: {error}. {example}") from None


def _read_word_list(key: str, path: Path) -> list[str] | dict[str, str]:
    from textklas import wordlists  # It imports Arrow, which most configs never need.

    return wordlists.read_slang(path) if key == "add_slang" else wordlists.read_words(path)


def _plain(value: Any) -> Any:
    """Accept the numpy numbers of a parameter grid, and paths."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _explain(error: Exception) -> str:
    problem, _, place = str(error).partition(" - at `$.")
    key = place.rstrip("`").partition("[")[0]
    choices = getattr(Config.__annotations__.get(key), "__args__", ())
    if choices and all(isinstance(choice, str) for choice in choices):
        problem = problem.replace("Invalid enum value", "There is no")
        problem += f". Choose from: {', '.join(choices)}"
    if problem == "Expected `bool`, got `str`":
        problem += ". Write true or false, without quotes"
        problem += f", and give your own words in add_{key}" * (key in ("stopwords", "slang"))
    return f"Bad setting{f' {key!r}' if key else ''}: {problem.replace('`', '')}."
