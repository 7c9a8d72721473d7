"""Rows below the header that may be no cases: units, totals and notes. The user is asked about each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.distinct import BLANKS, NO_VALUE, among, arrow_text, matches
from kb.dictionary.numbers import NUMBER, parse_numbers
from kb.doubts import Answer, Question

_ENDS = 50  # rows looked at, at either end of the table
_VALUE = rf"[<>$€£]? ?{NUMBER} ?%?|\d{{1,4}}[-/.]\w{{1,3}}[-/.]\d{{1,4}}(?:[ T].*)?"
_TOTAL = r"(?:sub|grand )?totals?|summe|gesamt|insgesamt|totale|totaal"
_SUMMARY = rf"(?i)(?:{_TOTAL}|sum|mean|average|median|sd|count|mittelwert|moyenne)(?:[ :(].*)?|n ?= ?\d+"


def filled(cells: pd.Series) -> np.ndarray:
    return (cells.str.strip() != "").to_numpy()


@dataclass(frozen=True)
class Kinds:
    """What each cell of a few rows holds."""

    filled: np.ndarray
    value: np.ndarray  # a number or a date
    word: np.ndarray  # neither a value nor a way of writing "missing"
    summary: np.ndarray  # "Total", "Mean"
    measured: np.ndarray  # by column: it holds values rather than words

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Kinds":
        texts = pc.utf8_trim_whitespace(pa.array(rows.to_numpy().ravel(), pa.string()))
        blank, value, no_value, summary = (
            mask.reshape(rows.shape)
            for mask in (
                among(texts, [""]),
                matches(texts, _VALUE),
                among(texts, (*BLANKS, *NO_VALUE)),
                matches(texts, _SUMMARY),
            )
        )
        word = ~value & ~no_value
        lower = slice(len(rows) // 2, None)
        measured = (value.sum(axis=0) > word.sum(axis=0)) | (
            value[lower].sum(axis=0) > word[lower].sum(axis=0)
        )
        return cls(~blank, value, word, summary, measured)


def shown(rows: pd.DataFrame) -> tuple[tuple[str, ...], ...]:
    return tuple(map(tuple, rows.iloc[:5].to_numpy()))


def rows_in_words(numbers: pd.Index) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"row{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers[:5]))}{more}"


def row_questions(rows: pd.DataFrame, keep: tuple[int, ...]) -> tuple[list[Question], pd.Index]:
    """The questions, and the numbers of the rows that they doubt."""
    questions: list[Question] = []
    doubted = pd.Index([], dtype=int)
    if len(rows) < 3:
        return questions, doubted
    for kind, words, numbers in (
        ("units", "units or a second header", _units(rows.iloc[:_ENDS])),
        ("totals", "totals", _totals(rows)),
        ("notes", "a note", _notes(rows.iloc[-_ENDS:])),
    ):
        if len(numbers := numbers.difference([*keep, *doubted])):
            doubted = doubted.union(numbers)
            answers = [
                Answer("leave out", {"skip_rows": numbers.tolist()}),
                Answer("keep among the cases", {"keep_rows": numbers.tolist()}),
            ]
            if kind == "units":
                answers.insert(0, Answer("use as units", {"units_row": int(numbers[0])}))
            sample = shown(rows.loc[numbers])
            text = f"What is in {rows_in_words(numbers)} looks like {words}, not like a case."
            questions.append(Question(kind, text, tuple(answers), sample))
    return questions, doubted


def _recurs(rows: pd.DataFrame) -> np.ndarray:
    """Which cells have their like elsewhere in their column."""
    codes = pd.factorize(rows.to_numpy().ravel())[0].reshape(rows.shape)
    return (codes[:, None] == codes).sum(axis=0) > 1


def _units(head: pd.DataFrame) -> pd.Index:
    kinds = Kinds.of(head)
    words = kinds.word[0] & kinds.measured
    values = kinds.value[0] & kinds.measured
    like_a_case = values.sum() + (_recurs(head)[0] & kinds.word[0]).sum()
    return head.index[: int(words.sum() > like_a_case)]


def _totals(rows: pd.DataFrame) -> pd.Index:
    tail = rows.iloc[-_ENDS:]
    kinds = Kinds.of(tail)
    labelled = (kinds.summary & ~_recurs(tail)).any(axis=1)
    # "Total hip replacement" is a case's own text; a real total has blanks, or stands first in its row.
    usual = kinds.filled.mean(axis=0) > 0.75
    first = np.flatnonzero(kinds.filled.any(axis=0))[0]
    gaps = (~kinds.filled & usual).any(axis=1)
    leads = kinds.summary[np.arange(len(tail)), kinds.filled.argmax(axis=1)]
    last_few = np.arange(len(tail)) >= len(tail) - 6
    found = tail.index[labelled & leads & last_few]
    if gaps[-1] and not kinds.word[-1].any() and _is_sum(rows, np.flatnonzero(kinds.value[-1])):
        found = found.union(tail.index[-1:])
    subtotals = rows.index[matches(arrow_text(rows.iloc[:, first]), rf"(?i)\s*(?:{_TOTAL}):?\s*")]
    return found.union(subtotals) if 4 * len(subtotals) < len(rows) else found


def _is_sum(rows: pd.DataFrame, columns: np.ndarray) -> bool:
    for column in columns[:3]:
        values = parse_numbers(pc.utf8_trim_whitespace(arrow_text(rows.iloc[:, column]))).values
        if (values[:-1] > 0).sum() > 2 and np.isclose(np.nansum(values[:-1]), values[-1]):
            return True
    return False


def _notes(tail: pd.DataFrame) -> pd.Index:
    """The last rows, as long as each has only a cell or two, of a kind that its column does not hold."""
    kinds = Kinds.of(tail)
    counts = kinds.filled.sum(axis=1)
    spaced = np.array(
        [[" " in text.strip() or text.endswith(":") for text in row] for row in tail.to_numpy()]
    )
    foreign = kinds.word & ~_recurs(tail) & (kinds.measured | (spaced & (spaced.mean(axis=0) < 0.5)))
    leads = foreign[np.arange(len(tail)), kinds.filled.argmax(axis=1)]
    stray = (leads | kinds.summary.any(axis=1)) & (counts <= 2) & (2 * counts <= counts.max())
    return tail.index[np.logical_and.accumulate(stray[::-1])[::-1]]
