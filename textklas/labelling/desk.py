"""One person's work: the next question, their answers, and the file that those end up in."""

import logging
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from textklas.data.source import Source
from textklas.errors import DataError
from textklas.labelling import sheet
from textklas.labelling.journal import Journal, Judgement
from textklas.labelling.learning import Advice
from textklas.labelling.questions import RANDOM_EVERY, Questions, read_unlabelled
from textklas.labels import label_key
from textklas.tables.labels import missing_keys

_QUICK_ROWS = 5_000  # A longer output is rewritten in the background; the journal never is.
log = logging.getLogger("textklas")


class Desk:
    """The journal holds the answers, and `output` is written from it. Threads may share a desk.

    `classes` are offered beside those typed in the page and those of earlier answers.
    """

    def __init__(self, questions: Questions, output: Path, classes: Sequence[str]) -> None:
        self.questions, self.output, self._offered = questions, output, checked_names(classes)
        sheet.read_sheet(output)  # Someone else's file is refused before anything is made.
        self.journal = Journal(output.with_suffix(".answers.db"))
        self.advice, self.problem = Advice(), ""
        self._answering, self._saving = threading.RLock(), threading.Lock()
        self._places: dict[str, int] = {}
        self._notes: dict[str, sheet.Row] = {}
        self._asked: int | None = None
        self._written: dict[str, Judgement] | None = None
        self._stamp: tuple[int, int] | None = None
        self.save()

    @classmethod
    def open(cls, source: Source, output: Path, classes: list[str], sample: int | None) -> Self:
        """Ask the texts of a file. With no `classes`, its own are offered."""
        texts, given, used = read_unlabelled(source)
        desk = cls(Questions(texts, sample), output, classes or used)
        desk.adopt([] if sample else given)
        if earlier := len(desk.journal.current):
            log.info("Going on from %s answers, kept in %s.", f"{earlier:,}", desk.journal.path)
        return desk

    def classes(self) -> list[str]:
        """Return each class in its first spelling, and in an order that keeps its key."""
        used = (name for each in self.journal.current.values() for name in each.labels or ())
        return _distinct([*self._offered, *self.journal.classes, *dict.fromkeys(used)])

    def set_classes(self, names: list[str]) -> None:
        """Keep the classes that were typed in the page."""
        with self._answering:
            self.journal.keep_classes(checked_names(names))

    def adopt(self, given: list[Judgement]) -> None:
        """Take in a file's own labels, once, and never in place of the person's."""
        journal = self.journal
        own = {text for text, each in journal.current.items() if each.picked != "given"}
        journal.record([j for j in given if j.id not in journal.history and j.text not in own])
        self.save()

    def answer(self, key: int, labels: list[str] | None) -> None:
        """Record the labels of the question with this key, or None to skip it."""
        with self._answering:
            places = np.flatnonzero(self.questions.keys == key)
            if not len(places) or not set(labels or ()) <= set(self.classes()):
                raise DataError("This text or class is no longer offered. Reload the page.")
            place, text = int(places[0]), self.questions.texts(places)[0].as_py()
            picked = "random" if self.questions.reserved[place] else "chosen"
            new = Judgement(text, None if labels is None else tuple(_distinct(labels)), picked)
            old = self.journal.current.get(text)
            # A tab that was left behind may send the same answer again, or skip what has one.
            if not (old and new.labels in (None, old.labels)):
                self._places[text] = place
                self.journal.record([new])
        self._save_if_quick()

    def undo(self, ids: Iterable[str]) -> None:
        """Take these answers back, and ask the last of them again."""
        with self._answering:
            undone = [self.journal.history[key] for key in ids if key in self.journal.history]
            self.journal.undo(undone)
            if undone and (place := self.places()[0].get(undone[-1].text, -1)) >= 0:
                self._asked = place
        self._save_if_quick()

    def places(self) -> tuple[dict[str, int], np.ndarray]:
        """Return the question that each answered text belongs to, and which are still open."""
        with self._answering:
            if new := [text for text in self.journal.current if text not in self._places]:
                self._places |= zip(new, self.questions.places(new).tolist(), strict=True)
            is_open = np.ones(len(self.questions) + 1, bool)  # The extra one takes each -1.
            is_open[[self._places[text] for text in self.journal.current]] = False
            return self._places, is_open[:-1]

    def state(self) -> dict[str, Any]:
        """Return all that the page shows."""
        with self._answering:
            answers, classes = list(self.journal.current.values()), self.classes()
            own = [each for each in answers if each.picked != "given"]
            counts = Counter[str]()
            for name, count in Counter(n for each in answers for n in each.labels or ()).items():
                counts[label_key(name)] += count
            is_open = self.places()[1]
            return {
                "output": str(self.output),
                "question": self._question(is_open, own, classes),
                "classes": [[name, counts[label_key(name)]] for name in classes],
                "typed": self.journal.classes,
                "labelled": sum(each.labels is not None for each in answers),
                "skipped": [each.id for each in own if each.labels is None],
                "open": int(is_open.sum()),
                "several": any(len(each.labels or ()) > 1 for each in answers),
                "last": own[-1] if own else None,
                "score": self.advice.score,
                "problem": self.problem,
            }

    def save(self) -> None:
        """Take in what was edited in the output, then write it. A failure is left in `problem`."""
        with self._saving:
            try:
                if self._stamp != (stamp := self._file_stamp()):
                    self._take_edits(sheet.read_sheet(self.output))
                    self._stamp, self._written = stamp, None
                if self._written is not (current := self.journal.current):
                    sheet.write_sheet(self.output, [*current.values()], self._notes_of(current))
                    self._stamp, self._written = self._file_stamp(), current
                self.problem = ""
            except (DataError, OSError) as error:
                self.problem = str(error)

    def _question(self, is_open: np.ndarray, own: list[Judgement], classes: list[str]) -> Any:
        reserved, advice = self.questions.reserved, self.advice
        if self._asked is None or not is_open[self._asked]:
            doubtful = advice.doubtful[is_open[advice.doubtful]]
            chosen = doubtful if len(doubtful) else np.flatnonzero(is_open & ~reserved)
            random = np.flatnonzero(is_open & reserved)
            is_due = sum(each.picked == "random" for each in own) < (len(own) + 1) // RANDOM_EVERY
            line = np.concatenate((random, chosen) if is_due else (chosen, random))
            if not len(line):
                return None
            self._asked = int(line[0])
        text, is_random = self.questions.readable(self._asked), bool(reserved[self._asked])
        return {
            "key": str(self.questions.keys[self._asked]),
            "text": text,
            "random": is_random,
            "suggested": [] if is_random else advice.suggested(text, classes),
        }

    def _take_edits(self, rows: list[sheet.Row]) -> None:
        with self._answering:
            self.journal.record(edits := list(sheet.edits(rows, self.journal)))
            self._notes |= sheet.notes_by_text(rows, self.journal.history)
        if edits:
            log.info("Took %s new or changed labels from %s.", f"{len(edits):,}", self.output)

    def _notes_of(self, texts: Iterable[str]) -> list[sheet.Row]:
        places, rows = self.places()[0], self.questions.rows
        return [
            self._notes.get(text, {}) | {"row": str(rows[at] + 1) if at >= 0 else ""}
            for text in texts
            for at in [places.get(text, -1)]
        ]

    def _save_if_quick(self) -> None:
        if len(self.journal.current) <= _QUICK_ROWS:
            self.save()

    def _file_stamp(self) -> tuple[int, int] | None:
        found = self.output.stat() if self.output.exists() else None
        return found and (found.st_mtime_ns, found.st_size)


def checked_names(names: Iterable[str]) -> list[str]:
    """Tidy the names of classes, and refuse one that would be read back as no label."""
    tidied = [" ".join(name.split()) for name in names]
    for name in tidied:
        if label_key(name) in missing_keys(()):
            raise DataError(f"{name!r} would be read as a missing label. Choose another name.")
    return _distinct(tidied)


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(label_key(name), name)
    return list(first.values())
