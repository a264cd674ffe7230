"""Record what this version's models answer: `python tests/model/pin.py tests/model/formatN`.

Run it once, when a format is released. It needs the `neural` extra.
"""

import contextlib
import csv
import gzip
import json
import random
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import textklas
from textklas.text.steps import Tokeniser

ROOT = Path(__file__).parents[2]
TEXTS = Path(__file__).with_name("texts.json.gz")
# Between them these have every classifier, and both values of every text and feature setting.
MODELS = {
    "default": {},
    "raw": {
        "classifier": "svm", "repair": False, "normalise_unicode": False, "lowercase": False,
        "remove_links": False, "remove_handles": False, "remove_rt": False, "hashtags": "keep",
        "word_ngrams": 3, "idf": "textbook", "norm": "none", "knowledge": False,
    },
    "unspelled": {
        "classifier": "logreg", "shorten_stretched": False, "merge_reduplication": False,
        "slang": False, "negation": False, "stemmer": "none", "hashtags": "remove",
        "sublinear_tf": True, "norm": "l2", "remove_handles": False,
    },
    "sastrawi": {
        "classifier": "nb", "stemmer": "sastrawi", "stopwords": True, "keep_punctuation": False,
        "keep_numbers": False, "keep_emoji": False, "concepts": False,
    },
    "sentences": {
        "classifier": "knn", "sentences": True, "negation_span": 4, "word_ngrams": 2,
        "patterns": [r"INV/\d+", [r"(?i)\b(c)s\b", r"layanan \1"], [r"$", " akhir"]],
    },
    "lists": {
        "classifier": "tree", "add_slang": {"mager": "malas sekali gerak"}, "remove_slang": ["bgt"],
        "add_stopwords": ["aplikasi"], "remove_stopwords": ["yang"], "add_roots": ["gofood"],
        "remove_roots": ["kirim"], "protected_words": ["pelayanan"], "ignored_words": ["kurir"],
    },
    "unstemmed": {"stemmer": "none", "char_ngrams": [1, 5], "word_ngrams": 0, "min_df": 8,
                  "knowledge": False},
    "started": {"roots": "free", "start": "default.tkl"},
    "several-linear": {"count_repeats": True, "char_ngrams": [], "knowledge": False},
    "several-knn": {"classifier": "knn", "metric": "manhattan", "votes": "plain", "k": 5},
    "several-tree": {"classifier": "tree", "calibrate": False},
    "neural-embeddings": {"embeddings": "ENCODER", "char_ngrams": [], "knowledge": False},
    "neural-transformer": {"classifier": "transformer", "encoder": "ENCODER", "epochs": 6,
                           "learning_rate": 3e-3},
}  # fmt: skip
# Later variants, with a dictionary of one root to keep their files small.
MODELS |= {
    name: {"roots": ["bagus"], "knowledge": False, **settings}
    for name, settings in {
        "unmasked": {"unmask": True, "selection": "chi2"},
        "columns": {},
        **{name: {"classifier": name} for name in ("id3", "c45")},
        **{name: {"classifier": name, "trees": 5} for name in ("forest", "bagging", "boosting")},
        **{name: {"classifier": "svm", "kernel": name} for name in ("rbf", "poly")},
        **{
            name: {"classifier": "nb", "nb_variant": name}
            for name in ("complement", "bernoulli", "gaussian")
        },
    }.items()
}
PIECES = r"""RT rt RT@akun @akun @akun_2: @a.b nama@surel.co.id @ # #Banjir #a#b ##ok #2024 a#b
https://t.co/x HTTP://A.ID/b lihathttps://t.co/y www.toko.id (www.a.id) awww. bit.ly/x youtu.be/z
toko.com/a toko.xyz/a a.net/b s.id/c t.me/d goo.gl/e x.ee/f a.org/g b.tv/h c.io/i d.co/j dan/atau
Rp10.000 5,5 10:30 1/2 08.00 covid-19 e-KTP jum'at 'kutip' 3-0 -5 2x ke-2 INV/123 CS cs anak2
anak2nya anak-anak anak-anaknya ab2 kata22 kupu-kupu tolong-menolong iphone-nya gak-enak tidak-bagus
maaaaf www iii fitness bagusss mantull okk saat tanggal gpp mager bgt yg gofoodnya pelayanan
!!! ?! ... … :) , . ; " “ya” ‘a’ — 👍 👍🏽 😭😭 ❤️ 👨‍👩‍👧 🇮🇩 🇮🇩🇮 1️⃣ ★★ café İNI ＢＡＧＵＳ 𝐛𝐚𝐠𝐮𝐬
ʙᴀɢᴜꜱ ⓑⓐ 🅱🅰 ½ ﬁlm сlот 好
&amp; &lt;br&gt; &amp;lt;b&amp;gt; &#128077; &nbsp; AT&T; <br> <b>ya</b> <x> <3 \n \r\n \t \'
\xf0\x9f\x91\x8d caf\xe9 \u00e9 \ud83d\ude21 \U0001f44d ðŸ˜¡ cafÃ© ‚Äì Dr. Jl. M.Eng. S.H. No. dll.
tidak bukan belum jangan kurang tanpa gak g not tapi namun ada yang""".split()  # noqa: SIM905
PIECES += ["\n", "\t", "\x00", "\x1e", "\xa0", "a\u200bb", "cafe\u0301", "\u2800", "z" * 140]


def written_rows():
    with (ROOT / "corpora/samples/contoh-sentimen.csv").open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def roughened(text, rng):
    """Type a text as people and scrapers do."""
    changes = [
        str.upper,
        str.title,
        lambda w: w + w[-1] * rng.randint(1, 3),
        lambda w: w[:2] + w[1:2] * rng.randint(1, 3) + w[2:],
        lambda w: w + rng.choice(["2", "2nya", "nya", "lah", "kan", f"-{w}", "-nya"]),
        lambda w: rng.choice(["di", "ber", "me", "ke", "ter", "#", "@"]) + w,
        lambda w: w + rng.choice(PIECES),
        lambda w: f"{rng.choice(PIECES)} {w}",
        lambda w: f"{w} {rng.choice(PIECES)}",
    ]
    text = " ".join(rng.choice(changes)(w) if rng.random() < 0.3 else w for w in text.split())
    return rng.choice([text] * 8 + [f"RT @akun: {text}", f"RT {text}", repr(text.encode())])


def varied_texts():
    rng = random.Random(0)
    files = [ROOT / "corpora/sentimen" / name for name in ("posts.tsv", "reviews.tsv")]
    lines = [line for path in files for line in path.read_text("utf-8").splitlines()[1:]]
    texts = [line.partition("\t")[2] for line in rng.sample(lines, 2_500)]
    soup = ["".join(rng.choices([*PIECES, *" " * 80], k=8)) for _ in range(300)]
    return ["", *PIECES, *soup, *texts[:500], *(roughened(text, rng) for text in texts[500:])]


def save_encoder(folder, texts):
    """Save a BERT of a few thousand random weights."""
    import transformers

    words = sorted({word for text in texts for word in text.lower().split() if word.isalpha()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words[::2]]
    transformers.set_seed(0)
    transformers.BertTokenizer({t: at for at, t in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 130}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=1, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder)


def main(folder):
    if not TEXTS.exists():
        TEXTS.write_bytes(gzip.compress(json.dumps(varied_texts()).encode(), mtime=0))
    asked, rng = json.loads(gzip.decompress(TEXTS.read_bytes())), random.Random(1)
    texts, labels = zip(*written_rows(), strict=True)
    texts = [roughened(text, rng) for text in texts]
    several = [[a, *["tanya"] * ("?" in text)] for text, a in zip(texts, labels, strict=True)]
    columns = pd.DataFrame({"nada": labels, "tanya": [str("?" in text) for text in texts]})
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        save_encoder("ENCODER", texts)
        for name, settings in MODELS.items():
            config = {"tune": False, "min_df": 2} | settings
            start = folder / config.pop("start") if "start" in config else None
            classifier = textklas.TextClassifier(config=config, start=start)
            classifier.fit(
                texts, {"several": several, "columns": columns}.get(name.split("-")[0], labels)
            )
            classifier.save(folder / f"{name}.tkl")
            model = textklas.load(folder / f"{name}.tkl")
            tokens = "\n".join(Tokeniser(model.chain).transform(asked))
            np.savez_compressed(
                folder / f"{name}.npz",
                tokens=np.frombuffer(tokens.encode(), np.uint8),
                probabilities=model.predict_proba(asked).astype(np.float32),
                labels=np.array(model.predict(asked).tolist()),
            )
    pin_entities(folder, texts, asked)


def pin_entities(folder, texts, asked):
    spans = [
        [(*m.span(), "NAMA") for m in re.finditer(r"(?<= )[A-Z][a-z]+(?= )", text)]
        for text in texts
    ]
    textklas.EntityTagger(config={"knowledge": False}).fit(texts, spans).save(
        folder / "entities.tkl"
    )
    found = textklas.load(folder / "entities.tkl").entities(asked)
    found[["row", "start", "end", "type"]].to_csv(folder / "entities.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
