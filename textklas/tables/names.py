"""What scrapers and people call their columns. Earlier groups are likelier."""

import re
from collections.abc import Iterable


def _group(names: str) -> frozenset[str]:
    return frozenset(names.split())


TEXT = (
    _group("fulltext rawcontent textoriginal"),
    _group(
        "text teks tweet tweets twit cuitan content konten ulasan review reviews komentar komen "
        "comment comments kalimat sentence isi body pesan message caption artikel article berita "
        "dokumen document opini pendapat tanggapan keluhan aduan feedback postingan post"
    ),
)
LABEL = (
    _group("label labels kelas class target"),
    _group("sentimen sentiment polaritas polarity"),
    _group("kategori category categories emosi emotion topik topic klasifikasi aspek intent tags"),
)
# Names of text columns that are names of classes as well.
GENRES = _group("artikel berita opini review keluhan aduan komentar pendapat feedback ulasan")
STARS = _group("score skor rating bintang star stars nilai")
OUR_OWN = _group("predicted confidence")
# A name with one of these words describes the post, and is neither its text nor its label.
METADATA = _group(
    "id no nomor index url link user username author nama name akun account date tanggal waktu "
    "time timestamp created at lang language bahasa location lokasi source sumber count jumlah "
    "total likes reply balasan version versi file is verified retweet retweeted favorited split"
)
OTHER = _group("title judul headline description deskripsi")
USUAL = frozenset().union(*TEXT, *LABEL, STARS, OUR_OWN, METADATA, OTHER)
# A row that holds one of these is data, however much the rest of it looks like a header.
CLASSES = _group("positif negatif netral positive negative neutral pos neg")


def words(name: str) -> list[str]:
    """Split replyContent, Reply content and reply_content_2 alike."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_usual(name: str, known: frozenset[str] = USUAL) -> bool:
    """Whether a cell is a column name that is often seen."""
    name = name.strip()
    if not re.fullmatch(r"[A-Za-z][A-Za-z_. -]{0,40}\d?", name):
        return False
    parts = words(name)
    if " " in name:  # Everyday words, so "komentar bagus" is not a name.
        return USUAL.issuperset(parts) and not known.isdisjoint(parts)
    return not known.isdisjoint(["".join(parts), *parts])


def heads_texts(name: str) -> bool:
    """Whether a lone cell is the header of a list of texts, and not the first of them."""
    return is_usual(name, OTHER.union(*TEXT, *LABEL))


def distinct(names: Iterable[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats."""
    given = [name.strip() for name in names]
    reserved, result = set(given), dict[str, None]()
    for position, name in enumerate(given, 1):
        stem = unique = name or f"column_{position}"
        copy = 1
        while unique in result or (unique != name and unique in reserved):
            copy += 1
            unique = f"{stem}_{copy}"
        result[unique] = None
    return list(result)
