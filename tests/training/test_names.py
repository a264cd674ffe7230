import random
from itertools import product

from textklas import Preprocessor, TextClassifier

SYLLABLES = ["zu", "qo", "vex", "bli", "kro", "xa", "fyu"]
ENDINGS = {"P": ["wati", "ningsih", "lina"], "L": ["wanto", "uddin", "syah"]}


def test_no_part_of_a_name_is_rewritten():
    words = ["Rt", "Gak", "Yg", "Berlian", "Dan", "Zuuu", "Qoqo-qoqo"]
    assert Preprocessor("nama").tokens(" ".join(words)) == [word.lower() for word in words]


def test_sex_is_learned_from_the_endings_of_unseen_names():
    rng = random.Random(0)
    starts = list(map("".join, product(SYLLABLES, repeat=3)))
    rng.shuffle(starts)
    labels = [rng.choice("PL") for _ in starts]
    names = [
        f"{rng.choice(starts)} {start}{rng.choice(ENDINGS[label])}".title()
        for start, label in zip(starts, labels, strict=True)
    ]
    model = TextClassifier(config="nama").fit(names[:200], labels[:200])
    assert model.score(names[200:], labels[200:]) >= 0.98
