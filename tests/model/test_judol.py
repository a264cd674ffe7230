from functools import cache

import pytest

import textklas
from textklas.model.model import BUNDLED

load = cache(textklas.load)


@pytest.mark.parametrize(
    "site",
    [
        "kelinci138",
        "BELIBIS4D",
        "merpatitoto",
        "𝐊𝐔𝐓𝐈𝐋𝐀𝐍𝐆𝟕𝟕",
        "🅱🅰🅽🅶🅰🆄❽❽",
        "🇧🇦🇳🇬🇦🇺88",
        "ВΑΝᏀΑU88",
        "B A N G A U 8 8",
        "b.a.n.g.a.u.7.7.7",
        "B🔥A🔥N🔥G🔥A🔥U🔥8🔥8",
    ],
)
@pytest.mark.parametrize("frame", ["baru coba main di {} langsung cair", "salam dari {} bosku"])
def test_an_advert_for_an_unseen_site_is_caught(frame, site):
    assert load("judol").predict([frame.format(site)]).tolist() == ["judol"]


@pytest.mark.parametrize(
    "text",
    [
        "Judi online menghancurkan keluarga kakak saya",
        "pemerintah harus blokir semua situs slot",
        "tetangga jual motor gara-gara kalah slot",
        "𝐒𝐞𝐦𝐚𝐧𝐠𝐚𝐭 𝐭𝐞𝐫𝐮𝐬 𝐛𝐚𝐧𝐠, 𝐬𝐞𝐡𝐚𝐭 𝐬𝐞𝐥𝐚𝐥𝐮",
        "ᴠɪᴅᴇᴏɴʏᴀ ʙᴀɢᴜꜱ ʙᴀɴɢᴇᴛ",
        "lagunya K E R E N banget",
        "Indonesia juara 🇮🇩🇮🇩🇮🇩",
        "kasus covid19 naik lagi",
        "mantap 🔥",
        "",
    ],
)
def test_an_innocent_comment_passes(text):
    assert load("judol").predict([text]).tolist() == ["bukan"]


def test_it_is_small_and_needs_no_copyleft_roots():
    assert (BUNDLED / "judol.tkl").stat().st_size <= 3_000_000
    assert load("judol").contents.chain.config.roots == "free"
