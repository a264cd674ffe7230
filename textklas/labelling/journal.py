"""Every answer, in a file that survives a killed process and that only one process may use."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from textklas.errors import DataError


class Judgement(msgspec.Struct, frozen=True):
    """What a person said of a text. `labels` is None if they skipped it.

    `picked` says why it was asked: "random", "chosen" for the model, or "given" by a file.
    """

    text: str
    labels: tuple[str, ...] | None
    picked: str
    # The letters in front keep a spreadsheet from reading the id as a number.
    id: str = msgspec.field(default_factory=lambda: f"id{secrets.token_hex(6)}")
    undone: bool = False


class Journal:
    """`history` has every judgement by its id, and `current` the latest that stands for a text."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
            # The system releases this lock when the process ends, however it ends.
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS judgements (id TEXT UNIQUE, json TEXT);"
                "CREATE TABLE IF NOT EXISTS classes (name TEXT); COMMIT;"
            )
            rows = self._db.execute("SELECT id, json FROM judgements ORDER BY rowid")
            self.history = {key: msgspec.json.decode(json, type=Judgement) for key, json in rows}
            self.classes = [name for (name,) in self._db.execute("SELECT name FROM classes")]
        self._settle()

    def record(self, judgements: list[Judgement]) -> None:
        """Return once they are on disk. One with a known id replaces that, and is the latest."""
        rows = [(each.id, msgspec.json.encode(each).decode()) for each in judgements]
        with self._explained(), self._db:
            self._db.executemany("REPLACE INTO judgements VALUES (?, ?)", rows)
        for each in judgements:
            self.history.pop(each.id, None)
            self.history[each.id] = each
        if judgements:
            self._settle()

    def undo(self, judgements: Iterable[Judgement]) -> None:
        """They stay in `history`, so that an old copy of the output cannot bring them back."""
        self.record([msgspec.structs.replace(each, undone=True) for each in judgements])

    def keep_classes(self, names: list[str]) -> None:
        with self._explained(), self._db:
            self._db.execute("DELETE FROM classes")
            self._db.executemany("INSERT INTO classes VALUES (?)", zip(names))
        self.classes = names

    def close(self) -> None:
        self._db.close()

    def _settle(self) -> None:
        self.current = {each.text: each for each in self.history.values() if not each.undone}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise DataError(
                    f"Another `textklas label` is using {self.path}. Open its page, stop it, "
                    "or give each person their own -o."
                ) from None
            raise DataError(
                f"Cannot use {self.path}: {error}. Check that the disk has room. If the file is "
                "damaged, move it away, and the answers are taken from the CSV file."
            ) from None
