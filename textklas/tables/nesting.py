"""Where the rows are in nested JSON, as scrapers and web APIs write it.

Three rules cover their shapes. Wrappers around a list of posts are opened. A text that lies
inside nested objects is lifted into its row. Replies become rows, each after its post.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from textklas.errors import DataError
from textklas.tables import names

Row = dict[str, Any]
NESTED = {dict, list}


def rows_in(items: list[Any], name: str = "text") -> list[Row]:
    """Return the rows of a list. An item that is not an object becomes the column `name`."""
    cells = chain.from_iterable(map(dict.values, items))
    if set(map(type, items)) == {dict} and NESTED.isdisjoint(map(type, cells)):
        return items
    rows: list[Row] = []
    for item in items:
        if isinstance(item, list) and all(isinstance(part, dict) for part in item):  # A page.
            rows += rows_in(item)
        else:
            rows += _post_and_replies(item) if isinstance(item, dict) else [{name: item}]
    return rows


def rows_of_document(document: Any, file: str) -> list[Row]:
    """Return the rows of a whole file: those of its list of texts, or of a pandas layout."""
    if not isinstance(document, dict):
        return rows_in(document if isinstance(document, list) else [document])
    if (rows := _pandas_rows(document)) is not None:
        return rows_in(rows)
    if _text_key(document) and not _only_describes(document):
        return _post_and_replies(document)
    for level in _levels(document):
        lists = {
            key: rows_in(cell, key) for o in level for key, cell in o.items() if _is_list(cell)
        }
        lists = {key: rows for key, rows in lists.items() if _holds_texts(key, rows)}
        named = {key: rows for key, rows in lists.items() if any(map(_text_key, rows[:100]))}
        if found := named or lists:
            return _joined(found, file)
        if _is_keyed(level[0]):  # {id: row}
            return rows_in(list(level[0].values()))
    return _post_and_replies(document) if document else []


def _joined(lists: dict[str, list[Row]], file: str) -> list[Row]:
    """Lists of the same kind are one table, such as the comments on each of several videos."""
    if len(lists) == 1:
        return next(iter(lists.values()))
    column = "label" if names.CLASSES.issuperset(map(str.lower, lists)) else "source"
    rows = [
        {column: key} | ({"text": row[key]} if list(row) == [key] else row)
        for key, found in lists.items()
        for row in found
    ]
    if len(set(map(_text_key, rows)) - {None}) != 1:
        raise DataError(
            f"{file} has several lists of rows: {', '.join(map(repr, lists))}. "
            "Save the one that you want in a file of its own."
        )
    return rows


def _pandas_rows(document: Row) -> list[Any] | None:
    match document:
        case {"columns": [*keys], "data": [*rows]} if all(isinstance(r, list) for r in rows):
            return [dict(zip(map(str, keys), row, strict=False)) for row in rows]
    columns = list(document.values())
    if not names.CLASSES.isdisjoint(map(str.lower, document)):
        return None
    if all(isinstance(cells, dict) and all(map(str.isdigit, cells)) for cells in columns):
        numbered = dict.fromkeys(chain.from_iterable(columns))
        return [{key: cells.get(at) for key, cells in document.items()} for at in numbered]
    if all(_is_list(c) and len(c) == len(columns[0]) and type(c[0]) is not dict for c in columns):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell)


def _is_keyed(holder: Row) -> bool:
    first, *others = [*holder.values()] or [None]
    alike = all(
        isinstance(o, dict) and isinstance(first, dict) and o.keys() & first for o in others
    )
    return bool(others) and alike


def _holds_texts(key: str, rows: list[Row]) -> bool:
    """Lists of errors, users or field names lie beside the posts, and are not wanted."""
    wanted = (_text_key(row) or _has_prose(row) for row in rows[:100])
    return names.BESIDE_POSTS.isdisjoint(names.words(key)) and (_names_posts(key) or any(wanted))


def _post_and_replies(item: Row) -> list[Row]:
    nested = [key for key, cell in item.items() if type(cell) in NESTED]
    if not nested:
        return [item]
    has_own_text = _text_key(item) or (_has_prose(item) and not any(map(_rank, nested)))
    post = _with_whole_text(item if has_own_text else _lifted(item))
    replies: list[Row] = []
    for key in filter(_names_posts, nested):
        found = _posts_under(item[key], _text_key(post) or key)
        if found or item[key] == []:
            replies += found
            post = {other: cell for other, cell in post.items() if other != key}
    is_like_replies = replies and len(post.keys() & replies[0].keys()) > max(2, len(post) * 2 / 3)
    if not replies or is_like_replies or (_text_key(post) and not _only_describes(post)):
        return [post, *replies]
    # A video, a place or a page of results is no post, but its facts hold for those in it.
    facts = {
        f"parent_{key}" if _rank(key) else key: cell
        for key, cell in post.items()
        if type(cell) not in NESTED
    }
    return [facts | reply for reply in replies]


def _posts_under(cell: Any, name: str) -> list[Row]:
    if isinstance(cell, dict):
        return [row for key in filter(_names_posts, cell) for row in _posts_under(cell[key], name)]
    if not _is_list(cell) or not (isinstance(cell[0], dict) or " " in "".join(map(str, cell))):
        return []  # Single words are the tokens of one text.
    rows = rows_in(cell, name)
    return rows if any(map(_text_key, rows)) else []


def _lifted(item: Row) -> Row:
    """Add the plain values of the nearest object that has a text."""
    for inner in chain.from_iterable(_levels(item)):
        if _text_key(inner):
            plain = {key: cell for key, cell in inner.items() if type(cell) not in NESTED}
            return item | {f"{key}_2" if key in item else key: cell for key, cell in plain.items()}
    return item


def _with_whole_text(post: Row) -> Row:
    """Twitter cuts a long tweet or a retweet at "…", and keeps the whole of it further in."""
    key = _text_key(post)
    if key is None or "…" not in post[key]:
        return post
    retweet, start = re.findall(r"(?s)^(RT @\w+: )?(.*)…", post[key])[0]
    texts = (inner[k] for inner in chain.from_iterable(_levels(post)) if (k := _text_key(inner)))
    longer = [text for text in texts if start and text.startswith(start.rstrip()[:60])]
    whole = max(longer, key=lambda text: len(text.partition("…")[0]), default=None)
    return post if whole is None else post | {key: retweet + whole}


def _levels(item: Row) -> Iterator[list[Row]]:
    """Yield an object, then the objects in it, then the objects in those."""
    level = [item]
    while level:
        yield level
        level = [cell for outer in level for cell in outer.values() if isinstance(cell, dict)]


def _only_describes(item: Row) -> bool:
    """Whether the text of this object is a caption or a status, above what people wrote."""
    key = (_text_key(item) or "").lower()
    return key == "caption" or (key in ("message", "pesan") and not names.ANSWER.isdisjoint(item))


def _has_prose(item: Row) -> bool:
    prose = (key for key, cell in item.items() if type(cell) is str and names.PROSE.search(cell))
    return any(names.METADATA.isdisjoint(names.words(key)) for key in prose)


def _text_key(item: Row) -> str | None:
    return next((key for key in _text_keys(tuple(item)) if isinstance(item[key], str)), None)


@lru_cache(1024)
def _text_keys(keys: tuple[str, ...]) -> list[str]:
    return sorted(filter(_rank, keys), key=_rank)


@lru_cache(1024)
def _rank(key: str) -> int:
    """How likely a key is to name a text: 1 is the likeliest, and 0 is not at all."""
    words = names.words(key)
    ranks = (at for at, group in enumerate(names.TEXT, 1) if "".join(words) in group)
    return next(ranks, 3 if len(words) > 1 and names.TEXT[1].issuperset(words) else 0)


@lru_cache(1024)
def _names_posts(key: str) -> bool:
    return not names.POSTS.isdisjoint(names.words(key))
