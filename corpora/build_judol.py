"""Rebuild the bundled `judol` model, and estimate it on sites and files that it has not seen.

usage: python corpora/build_judol.py CORPORA_FOLDER
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import regex
from bundling import bundle, report
from raw_texts import sources

import textklas
from textklas.compiled.strings import pack, unpack
from textklas.config import make_config
from textklas.data.examples import Examples
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.scanned import spell_each
from textklas.training.fitting import fit_model

READING = {"unmask": True, "negation": False, "stemmer": "none", "roots": "free"}
SETTINGS = READING | {
    "tune": False,
    "calibrate": False,
    "knowledge": False,
    "C": 0.1,
    "min_df": 3,
    "max_features": 150_000,
}
WRITTEN = Path(__file__).parent / "judol/comments.tsv"
INNOCENT = ("comments_", "tweets", "reviews", "prdect", "berita/train.csv.gz title", "news_")
LEFT_OUT = ("comments_politics", "tweets_omicron", "tweets_protest", "prdect", "news_")
ROWS_A_SOURCE, LONGEST_TEXT, FILLINGS, DECORATED_ROWS = 8_000, 400, 8, 3_000
FEWEST_FOR_A_CAMPAIGN, NAME_START, COMMON_WORDS, SHORT_TEXT_WORDS = 5, 5, 1_000, 6
NUMBERS = "88 77 99 777 888 138 168 303 69 123 365 55 89 188 4d 4d 4d 4d".split()  # noqa: SIM905
ENDINGS = "toto toto toto togel slot bet win hoki jitu jp poker play spin gaming".split()  # noqa: SIM905
JARGON = r"(?i)\b(?:gacor|maxwin|slot|depo|deposit|wd|jp|jepe|jackpot|scatter|rtp|situs|bonus)\b"


def named_sites(texts: pd.Series) -> pd.DataFrame:
    """Return the first marked word of each text, and the text with `{site}` in its place."""
    lexicon = Lexicon(Chain(make_config(READING)))
    (words, tokens, *_), places = lexicon.read_with_places(pack(texts.tolist()))
    spelled = unpack(spell_each(words, tokens.items[: len(places.starts)], lexicon.chain.config))
    rows = []
    for text, first, end in zip(texts, tokens.offsets, tokens.offsets[1:], strict=False):
        marked = (
            at
            for at in range(first + 1, end)
            if spelled[at - 1] in ("DISGUISED", "NUMBERED", "SUFFIXED")
        )
        at = next((at for at in marked if spelled[at].islower()), None)
        frame = at and f"{text[: places.starts[at]]}{{site}}{text[places.ends[at] :]}"
        letters = re.sub(r"[\WA-Z]", "", "".join(spelled[first:end])).replace("0", "o")
        rows.append((at and spelled[at].replace("0", "o"), frame, letters))
    return pd.DataFrame(rows, texts.index, ["site", "frame", "letters"])


def read_comments(corpora: Path) -> pd.DataFrame:
    """Return the distinct comments. A campaign is the sites whose names start alike."""
    rows = pd.read_csv(corpora / "judol/comments.csv.gz").dropna()
    rows = rows.join(named_sites(rows["text"])).drop_duplicates("letters")
    rows["label"] = np.where(rows["label"] == 1, "judol", "bukan")
    spam = rows[rows["label"] == "judol"]
    starts = spam["site"].str[:NAME_START]
    sizes = starts.value_counts()
    campaigns = sizes.index[sizes >= FEWEST_FOR_A_CAMPAIGN]
    found = spam["letters"].str.extract(f"({'|'.join(map(re.escape, campaigns))})")[0]
    rows["campaign"] = starts.where(starts.isin(campaigns), found)
    return rows


def decorated(text: str, rng: random.Random) -> str:
    """Return the text in bold letters, which `unmask` reads as it does any other style."""
    text = rng.choice([text, text.upper()])
    return re.sub("[A-Za-z]", lambda m: chr(0x1D400 + ord(m[0].upper()) - ord("A")), text)


def invented_site(words: list[str], rng: random.Random) -> str:
    word, style = rng.choice(words), rng.random()
    if style < 0.2:
        return decorated(word + rng.choice(NUMBERS + ENDINGS + words[:30]), rng)
    if style < 0.5:
        return word + rng.choice(ENDINGS) + rng.choice(["", "", "", rng.choice(NUMBERS)])
    return word + rng.choice([*NUMBERS, " 88", " 777", " 138", " 4d"])


def embellished(text: str, common: set[str], rng: random.Random) -> str:
    """Decorate an innocent text, or stress one of its common words, as people do."""
    words = text.split()
    at = rng.randrange(len(words))
    if rng.random() < 0.7 or words[at] not in common:
        return decorated(text, rng)
    words[at] = rng.choice([decorated(words[at], rng), " ".join(words[at].upper())])
    return " ".join(words)


def fit(comments: pd.DataFrame, innocent: list[str], written: pd.DataFrame) -> textklas.Model:
    """Learn each advert again with invented names, so that no real name is needed to spot it."""
    rng = random.Random(0)
    spam, fine = (comments[comments["label"] == label] for label in ("judol", "bukan"))
    # The corpus calls some complaints adverts, and a few adverts hide among the innocent texts.
    spam = spam[spam["site"].notna() | ~spam["text"].str.contains(r"(?i)\bjud(?:i|ol)")]
    others = pd.Series([*fine["text"], *innocent])
    names = spam["site"][spam["site"].duplicated()].dropna()
    others = others[~named_sites(others)["site"].isin(names)]
    adverts, talk = (written["text"][written["label"] == name] for name in ("judol", "bukan"))
    counts = Counter(re.findall(r"\b[a-z]{4,8}\b", " ".join(fine["text"])))
    words, common = sorted(counts), {word for word, _ in counts.most_common(COMMON_WORDS)}
    rng.shuffle(words)
    frames = [*spam["frame"].dropna(), *adverts.tolist() * FILLINGS]
    judol = [*spam["text"], *(f.replace("{site}", invented_site(words, rng)) for f in frames)]
    judol += [f.replace("{site}", "sini") for f in frames if len(re.findall(JARGON, f)) >= 2]
    bukan = [*others, *talk.tolist() * (FILLINGS // 2)]
    bukan += [embellished(text, common, rng) for text in rng.sample(bukan, DECORATED_ROWS)]
    # Adverts are full of emoji, but an emoji alone must not raise the alarm.
    emoji = regex.findall(r"\p{Extended_Pictographic}", " ".join(spam["text"]))
    short = [text for text in bukan if text.count(" ") < SHORT_TEXT_WORDS]
    bukan += [f"{text} {rng.choice(emoji)}" for text in rng.sample(short, DECORATED_ROWS)]
    labels = ["judol"] * len(judol) + ["bukan"] * len(bukan)
    return fit_model(Examples.of(judol + bukan, labels), SETTINGS)


def innocent_texts(files: dict[str, list[str]]) -> list[str]:
    rng = random.Random(0)
    samples = (rng.sample(texts, min(len(texts), ROWS_A_SOURCE)) for texts in files.values())
    return [text[:LONGEST_TEXT] for sample in samples for text in sample]


def split(comments: pd.DataFrame) -> list[pd.DataFrame]:
    """Return training, validation and test rows. Whole campaigns go to one of the three."""
    campaigns = comments["campaign"].value_counts().sort_index().sort_values(kind="stable").index
    parts = comments["campaign"].map({name: at % 4 for at, name in enumerate(campaigns)})
    parts = parts.fillna(pd.Series(np.arange(len(comments)) % 4, comments.index))
    held_out = "|".join(re.escape(name) for at, name in enumerate(campaigns) if at % 4 >= 2)
    leaks = comments["letters"].str.contains(held_out) & (comments["label"] == "judol")
    return [comments[(parts < 2) & ~leaks], comments[parts == 2], comments[parts == 3]]


def examples(rows: pd.DataFrame) -> Examples:
    return Examples.of(rows["text"], rows["label"])


def main(corpora: Path) -> None:
    comments, written = read_comments(corpora), pd.read_csv(WRITTEN, sep="\t", quoting=3)
    files = {name: texts for name, texts in sources(corpora).items() if name.startswith(INNOCENT)}
    seen = {name: texts for name, texts in files.items() if not name.startswith(LEFT_OUT)}
    train, valid, test = split(comments)
    probe = fit(train, innocent_texts(seen), written)
    bundle("judol", fit(comments, innocent_texts(files), written), probe, examples(valid))
    for name, rows in {"validation": valid, "test": test}.items():
        report(f"{name} campaigns, {len(rows):,} comments", probe, examples(rows))
    for name in sorted(files.keys() - seen.keys()):
        alarms = (probe.predict(files[name]) == "judol").sum()
        print(f"{name}, left out: {alarms} of {len(files[name]):,} texts called judol")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
