"""The names, units, words and habits that reading meets, and what each is taken to mean.

A term is known, answered by the mapping, or open. An open one is a question that stops a run.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from kb.doubts import Answer, Question
from kb.records.settings import RecordSettings

Topic = Literal["table", "measurement", "measurement_unit", "drug", "dose_unit", "action", "highest"]
_SAMPLE = 2000


class Choice(NamedTuple):
    value: str | float
    label: str
    means: str = ""
    is_typed: bool = False  # the user may write another value in place of this one


@dataclass(frozen=True)
class Term:
    topic: Topic
    written: str  # as the tables have it
    text: str  # the question, should it be open
    path: tuple[str, ...]  # the key of the mapping that answers it
    choices: tuple[Choice, ...]
    count: int  # of rows
    typical: str = ""  # their usual values
    answered: str | float | None = None
    known: str | float | None = None  # its meaning, if that is beyond doubt
    likely: str | float | None = None

    @property
    def settled(self) -> str | float | None:
        return self.known if self.answered is None else self.answered

    @property
    def is_open(self) -> bool:
        return self.settled is None

    def question(self) -> Question:
        """With the present meaning as the likely answer, or else the proposed one."""
        shown = self.likely if self.is_open else self.settled
        choices = self._choices_with(shown)
        values = [choice.value for choice in choices]
        *section, key = self.path
        answers = [
            Answer(choice.label, {key: choice.value}, choice.means, (key,) if choice.is_typed else ())
            for choice in choices
        ]
        likely = None if shown is None else values.index(shown)
        text = f"{self.text} Typical values: {self.typical}." if self.typical else self.text
        return Question(self.topic, text, tuple(answers), likely=likely, where=key).under(*section)

    def _choices_with(self, value: str | float | None) -> list[Choice]:
        """The choices, with this value first among them."""
        if value is None:
            return list(self.choices)
        own = next((choice for choice in self.choices if choice.value == value), None)
        own = own or next((choice for choice in self.choices if choice.is_typed), None)
        first = own._replace(value=value) if own else Choice(value, str(value))
        return [first, *(choice for choice in self.choices if choice is not own)]


class Interview:
    """Collects the terms of one reading of the tables."""

    def __init__(self, settings: RecordSettings, *, assumes_likely: bool) -> None:
        self.settings = settings
        self.assumes_likely = assumes_likely  # so that the questions which follow from an answer show at once
        self.is_database = False  # MIMIC-IV's and eICU's habits are documented, and need no question
        self._terms: dict[tuple[str, ...], Term] = {}

    def meaning(self, term: Term) -> str | None:
        """Note the term, and say how to read it. None leaves it unread."""
        earlier = self._terms.get(term.path)
        if earlier:
            kept = term if term.is_open and not earlier.is_open else earlier
            term = replace(kept, count=earlier.count + term.count)
        self._terms[term.path] = term
        value = term.likely if term.is_open and self.assumes_likely else term.settled
        return None if value is None else str(value)

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(self._terms.values())


def open_questions(terms: Iterable[Term]) -> list[Question]:
    return [term.question() for term in terms if term.is_open]


def typical_values(values: np.ndarray) -> str:
    """The range of the middle eight tenths.

    >>> typical_values(np.arange(101.0))
    '10 to 90'
    """
    sample = values[:: len(values) // _SAMPLE + 1]
    sample = np.sort(sample[~np.isnan(sample)])
    if not len(sample):
        return ""
    margin = len(sample) // 10
    low, high = (f"{float(f'{value:.4g}'):g}" for value in (sample[margin], sample[-1 - margin]))
    return low if low == high else f"{low} to {high}"
