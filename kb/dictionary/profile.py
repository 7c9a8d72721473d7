"""For each variable: its distribution, its gaps, and the values worth a second look."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

import numpy as np
import pandas as pd

from kb.dictionary.bars import bars
from kb.dictionary.distinct import NO_VALUE, among, arrow_text, as_text
from kb.dictionary.inference import FEW_LEVELS, infer_variable
from kb.dictionary.levels import SAME_WORDS, fold, level_counts
from kb.dictionary.personal import Personal, personal_kind
from kb.dictionary.questions.unreadable import unreadable_words
from kb.dictionary.reading import ColumnReading, read_column
from kb.dictionary.variable import Variable
from kb.errors import Problem

LISTED = 50  # the most values of one kind, and the most cases of one value, that a profile lists
Reason = Literal[
    "unreadable",
    "implausible",
    "far_out",
    "zero",
    "uncoded",
    "misspelt",
    "short",
    "duplicate",
    "placeholder",
]
_WORDS: dict[Reason, str] = {
    "implausible": "is outside the plausible range, and is read as missing",
    "far_out": "is far from all other values",
    "zero": "is far below all other values, and may mean that nothing was measured",
    "uncoded": "is a code with no meaning given",
    "misspelt": "is rare, and nearly the same as a common level",
    "short": "is read as a level of its own, but may be short for another",
    "duplicate": "is the id of more than one case",
    "placeholder": "is read as the id of one patient, but may mean that the id is not known",
}
_NO_ID = (*NO_VALUE, "0", "x", "unk", "unknown", "none", "missing", "not known")


@dataclass(frozen=True)
class Suspect:
    text: str  # the cell as it is written
    reason: Reason
    words: str  # completes a sentence that starts with the text
    cases: int
    keys: tuple[int, ...]  # the first of those cases


@dataclass(frozen=True)
class Profile:
    """Plain data: `dataclasses.asdict` makes it ready for JSON."""

    cases: int
    missing: int
    share_missing: float
    distinct: int
    constant: bool  # it has at most one value, so nothing can be learned from it
    bars: tuple[tuple[str, int], ...]  # label and cases; none for text
    quartiles: tuple[float, ...]  # of numbers: least, lower quartile, median, upper quartile, greatest
    suspects: tuple[Suspect, ...]
    personal: Personal | None
    question: Problem | None


def profile_column(
    cells: pd.Series,
    variable: Variable,
    name: str,
    *,
    is_case_id: bool = False,
    is_patient_id: bool = False,
    reading: ColumnReading | None = None,
) -> Profile:
    variable = variable if variable.type else infer_variable(cells, variable)
    reading = reading or read_column(cells, variable, name)
    values = reading.values.dropna()
    missing = len(cells) - len(values)
    distinct = values.nunique()
    has_numbers = variable.type == "number" and len(values)
    return Profile(
        cases=len(cells),
        missing=missing,
        share_missing=missing / max(1, len(cells)),
        distinct=distinct,
        constant=distinct <= 1 and reading.question is None,
        bars=bars(values, variable, distinct),
        quartiles=tuple(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()) if has_numbers else (),
        suspects=suspects_in(cells, reading, variable, is_case_id=is_case_id, is_patient_id=is_patient_id),
        personal=personal_kind(name, cells),
        question=reading.question.problem() if reading.question else None,
    )


def suspects_in(
    cells: pd.Series,
    reading: ColumnReading,
    variable: Variable,
    *,
    is_case_id: bool = False,
    is_patient_id: bool = False,
) -> tuple[Suspect, ...]:
    """The cells that could not be read, and the values that are worth a second look."""
    values = reading.values
    present = ~values.array.isna()
    doubts: dict[Reason, np.ndarray] = {}
    if is_case_id:
        doubts = {"duplicate": values[present].duplicated(keep=False).to_numpy()}
    elif is_patient_id:
        ids = values[present]
        doubts = {"placeholder": among(arrow_text(ids), _NO_ID) & ids.duplicated(keep=False).to_numpy()}
    elif variable.type == "number" and variable.plausible is None:
        doubts = _number_doubts(values.to_numpy()[present])
    elif variable.type == "date":
        doubts = {"far_out": _far_out(values.to_numpy()[present].astype(np.int64).astype(float))}
    elif variable.type == "category":
        doubts = {
            reason: values[present].isin(levels).to_numpy()
            for reason, levels in _doubted_levels(level_counts(values), variable).items()
        }
    suspects = _suspects(reading.odd, "unreadable", unreadable_words(variable))
    suspects += _suspects(reading.implausible, "implausible", _WORDS["implausible"])
    for reason, mask in doubts.items():
        if mask.any():
            suspects += _suspects(as_text(cells.iloc[np.flatnonzero(present)[mask]]), reason, _WORDS[reason])
    return tuple(suspect for suspect in suspects if not _is_accepted(suspect, variable))


def _is_accepted(suspect: Suspect, variable: Variable) -> bool:
    return suspect.reason == "far_out" and suspect.text.strip().removesuffix(".0") in variable.accept


def _suspects(cells: pd.Series, reason: Reason, words: str) -> list[Suspect]:
    if cells.empty:
        return []
    return [
        Suspect(text, reason, words, count, tuple(cells.index[cells == text][:LISTED].tolist()))
        for text, count in cells.value_counts().iloc[:LISTED].items()
    ]


def _number_doubts(values: np.ndarray) -> dict[Reason, np.ndarray]:
    distinct = np.unique(values)
    zero = np.zeros(len(values), dtype=bool)
    if len(distinct) > FEW_LEVELS and distinct[0] == 0:
        apart = distinct[1] > max(10 * np.median(np.diff(distinct)), 0.15 * np.median(distinct))
        zero = (values == 0) & apart
    return {"zero": zero, "far_out": _far_out(values) & ~zero}


def _far_out(values: np.ndarray) -> np.ndarray:
    """A few values beyond a gap wider than the range of all others. A long tail has no such gap."""
    far = np.zeros(len(values), dtype=bool)
    if len(values) < 20:
        return far
    rising, cases = np.unique(values, return_counts=True)
    for sign in (1, -1):
        distinct = sign * rising[::sign]
        counts = cases[::sign]
        # Entry i describes the gap above distinct[i].
        wide = np.diff(distinct) > distinct[:-1] - distinct[:1]
        values_below = np.arange(1, len(distinct))
        cases_above = len(values) - counts.cumsum()[:-1]
        values_above = len(distinct) - values_below
        few = (cases_above <= 0.005 * len(values)) | ((values_above <= 2) & (2 * cases_above < len(values)))
        if (gaps := np.flatnonzero(wide & few & (values_below >= 3))).size:
            far |= sign * values > distinct[gaps[0]]
    return far


def _doubted_levels(counts: dict[str, int], variable: Variable) -> dict[Reason, set[str]]:
    rare = min(10, max(1, 0.01 * sum(counts.values())))
    common = [fold(level) for level, count in counts.items() if count > 5 * rare]
    words = [level for level, count in counts.items() if count <= rare and not any(map(str.isdigit, level))]
    levels: dict[Reason, list[str]] = {
        "uncoded": [level for level in counts if variable.codes and level.isdigit()],
        "misspelt": [level for level in words if _misspelt(fold(level)[:60], common)],
        "short": _abbreviations(list(counts)) if len(counts) <= FEW_LEVELS else [],
    }
    meant = set(variable.codes.values())
    return {reason: set(found) - meant for reason, found in levels.items() if found}


def _abbreviations(levels: list[str]) -> list[str]:
    """Such as Hypo beside hypoechoic, or 1 beside Yes. No is not short for Normal, nor A for AB."""
    words = [word for word in map(fold, levels) if word.isalpha()]
    answers = {"1": "yes", "0": "no"}

    def is_short(word: str) -> bool:
        if word in answers:
            return any(other in SAME_WORDS[answers[word]] for other in words)
        return word != "no" and any(other.startswith(word) and len(other) > len(word) + 2 for other in words)

    return [level for level in levels if is_short(fold(level))]


def _misspelt(word: str, common: list[str]) -> bool:
    """A slip of a letter or two. Dermatology is no misspelling of hematology."""
    alike = [other for other in common if other[:1] == word[:1]]
    return bool(get_close_matches(word, alike, cutoff=max(0.8, 1 - 2 / max(1, len(word)))))
