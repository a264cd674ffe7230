import random

import pytest

import textklas

NAMES = {
    "PER": ["Budi Santoso", "Siti", "Dr. Ani", "Made Wirawan", "Rudi"],
    "LOC": ["Bandung", "Kota Bogor", "Medan", "Nusa Tenggara Barat"],
}
FRAMES = ["kemarin PER pergi ke LOC .", "di LOC , kata PER , hujan", "rumah PER dekat LOC"]


@pytest.fixture(scope="session")
def marked():
    """Model-written sentences, as lists of (token, tag), and as texts with spans."""
    chance, rows = random.Random(0), []
    for number in range(90):
        tokens, spans, text = [], [], ""
        for word in [*chance.choice(FRAMES).split(), f"no{number}"]:
            name = chance.choice(NAMES.get(word, [word]))
            spans += [(len(text), len(text) + len(name), word)] * (word in NAMES)
            tags = (f"{'I' if at else 'B'}-{word}" if word in NAMES else "O" for at in range(9))
            tokens += zip(name.split(), tags, strict=False)
            text += f"{name} "
        rows.append((tokens, text.strip(), spans))
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.fixture(scope="session")
def tagger(marked):
    return textklas.EntityTagger().fit(*marked[1:])


@pytest.fixture(scope="session")
def saved(tagger, tmp_path_factory):
    tagger.save(path := tmp_path_factory.mktemp("entities") / "nama.tkl")
    return path


@pytest.fixture
def conll(marked, tmp_path):
    sentences = ("".join(f"{token}\t{tag}\n" for token, tag in row) for row in marked[0])
    (path := tmp_path / "nama.conll").write_text("\n".join(sentences), encoding="utf-8")
    return path
