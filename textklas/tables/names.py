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
    "total likes reply balasan version versi file is verified retweet retweeted favorited split "
    "cap parent owner pemilik penjual seller developer response"
)
# A name with one of these words may head few repeated values, but they are not classes.
NOT_LABEL = _group(
    "like suka disukai dislikes love votes upvotes helpful views shares replies followers pinned "
    "hearted edited truncated protected sensitive has ada anonim anonymous foto photo build video "
    "keyword query kunci kota city provinsi country negara device platform year tahun month bulan"
)
# A name with one of these words says who wrote a post, as a scraper's export does.
AUTHOR = _group("user username author akun account nickname screen reviewer pengguna")
# A name with one of these words heads a copy of the text that has been worked on.
PROCESSED = _group(
    "clean cleaned cleaning cleansing bersih stem stemmed stemming token tokens tokenized "
    "tokenizing normalized normalisasi folding stopword stopwords filtering preprocessing processed"
)
# JSON keys above a list of posts, and above lists that lie beside the posts.
POSTS = _group(
    "replies reply balasan comments komentar children answers thread edges data items result "
    "results reviews ulasan tweets statuses posts messages records rows"
)
# The keys that a web API puts beside its message.
ANSWER = _group("data result results items status code success")
BESIDE_POSTS = _group("errors error warnings users hashtags urls media fields")
# The second and third rows of Orange's header.
TYPES = _group("string text discrete continuous time s d c t meta class weight ignore m i w")
OTHER = _group("title judul headline description deskripsi")
USUAL = frozenset().union(*TEXT, *LABEL, STARS, OUR_OWN, METADATA, OTHER)
# A row that holds one of these is data, however much the rest of it looks like a header.
CLASSES = _group("positif negatif netral positive negative neutral pos neg")
PROSE = re.compile(r"[A-Za-z]{2}[,.!?]? [a-z]{2}")  # Names and dates have no such pair of words.
QUESTION = re.compile(
    r"(\d+\. )?(bagaimana|apa|apakah|menurut|seberapa|mengapa|ceritakan|tuliskan|jelaskan|berikan"
    r"|sebutkan|saran|kritik|what|how|why|please)\b.*\b(anda|saudara|kamu|bapak/ibu|your?)\b",
    re.IGNORECASE | re.DOTALL,
)


def words(name: str) -> list[str]:
    """Split replyContent, Reply content and reply_content_2 alike."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def key(name: str) -> str:
    """Return what full_text, fullText and Full text 2 share."""
    return "".join(words(name))


def label_columns(columns: Iterable[str]) -> list[str]:
    """Return the columns that are named for labels, the likeliest first."""
    keys = {name: key(name) for name in columns}
    return [name for group in LABEL for name in keys if keys[name] in group]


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


def is_question(name: str) -> bool:
    """Whether a cell is what a form asks, which heads the column of its answers."""
    return bool(QUESTION.match(name[:500])) and not name[0].islower()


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
