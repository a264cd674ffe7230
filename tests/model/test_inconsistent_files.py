"""Well-formed files whose contents do not fit together. The kernels check no bounds themselves."""

import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

import textklas
from textklas.errors import ModelFileError

HERE = Path(__file__).parent
TEXTS = ["Gak memuaskan bgt, pengirimannya lamaaa 😡 anak2nya ＢＡＧＵＳ café", "", "gak-enak " * 9]
ARRAY_CHANGES = [
    lambda a, rng: np.atleast_1d(a)[1:],
    lambda a, rng: np.atleast_1d(a)[..., :-1],
    lambda a, rng: np.atleast_1d(a)[::-1],
    lambda a, rng: np.concatenate([np.atleast_1d(a)] * 2),
    lambda a, rng: a[None],
    lambda a, rng: a.T,
    lambda a, rng: a.astype(rng.choice(["i1", ">i8", "u8", "f2", "?", "c8"])),
    lambda a, rng: np.where(
        np.arange(a.size).reshape(a.shape) % 7,
        a,
        np.array(rng.choice([-9, 200, 2**31 - 1])).astype(a.dtype),
    ),
    lambda a, rng: a * 0,
]
LINES = ["", " a\tb a", "memuaskan " + "x" * 500, "a b c d e f g", "\t", "me é é . 1", ". 1", "é"]


def altered(content, name, rng):
    if name.endswith(".npy"):
        buffer = io.BytesIO()
        np.save(buffer, rng.choice(ARRAY_CHANGES)(np.load(io.BytesIO(content)), rng))
        return buffer.getvalue()
    lines = content.decode().split("\n")
    lines[rng.choice([0, rng.randrange(len(lines))])] = rng.choice(LINES)
    return "\n".join(lines).encode()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["default", "started", "sastrawi", "sentences", "lists"])
def test_an_altered_member_is_refused_or_the_model_still_answers(tmp_path, name):
    with zipfile.ZipFile(HERE / "format2" / f"{name}.tkl") as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    rng, refused = random.Random(name), 0
    own = [member for member in members if member.startswith(("blocks", "classifier", "task"))]
    for member in [
        *own * 3,
        *(m for m in list(members)[1:] * 2 if name == "default" and m not in own),
    ]:
        with zipfile.ZipFile(tmp_path / "altered.tkl", "w") as archive:
            for other, content in (
                members | {member: altered(members[member], member, rng)}
            ).items():
                archive.writestr(other, content)
        try:
            model = textklas.load(tmp_path / "altered.tkl")
        except ModelFileError:
            refused += 1
            continue
        assert model.predict_proba(TEXTS).shape == (3, 3), member
        assert model.explain(TEXTS[0]).words, member
    assert refused
