"""Scoring new patients. Where the model cannot be trusted it gives no score, and says why."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import expit

from kb.conditions import Condition, sources, with_derived
from kb.dictionary import Dictionary
from kb.dictionary.distinct import as_text
from kb.dictionary.levels import fold
from kb.errors import Problem, Refusal, nearest
from learners.estimators.columns import as_numbers
from learners.progress import Progress, silent
from learners.released.model import ReleasedModel
from learners.released.reading import NOTHING_STATED, Column, lacking, read_cells, read_value
from learners.training.model import Explanation
from learners.words.grammar import without_article

ANSWERS = ("act", "do_not_act", "current_practice")
ROWS_AT_ONCE = 20_000
LONGEST_VALUE = 500
Flagged = Iterable[tuple[str, np.ndarray]]  # a text, and the rows that it is said of


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # a row for each patient: the ids, the answer's columns, and the rest of the cells
    counts: dict[str, int]  # by answer
    reasons: list[tuple[str, int]]  # why patients were not scored, the commonest first
    notes: list[str]


@dataclass(frozen=True)
class _Judged:
    typed: pd.DataFrame
    faults: list[tuple[str, np.ndarray]]
    missing: list[tuple[str, np.ndarray]]  # by the variable's name
    scored: np.ndarray


def recommendations(released: ReleasedModel) -> dict[str, str]:
    """Each answer in the study's own words."""
    action = without_article(released.words["action"])
    return dict(zip(ANSWERS, (action, f"no {action}", "follow current practice"), strict=True))


def score_patient(released: ReleasedModel, values: Mapping[str, str | float | None]) -> dict[str, Any]:
    """The answer for one patient, as plain data. None or a name left out is missing, and "" is a blank.

    `risk` is set for a calibrated model and `score` for a reweighted one. Neither is when `reasons` has any.
    """
    places = _places(released, values)
    if unknown := [name for name in values if name not in places.values() and name not in released.ids]:
        raise Refusal(f'The model has no variable "{unknown[0]}".', nearest(unknown[0], released.inputs))
    columns = {
        name: read_value(released, name, _plain(values[place], name))
        if values[place] is not None
        else lacking(released, name, 1)
        for name, place in places.items()
    }
    judged, model = _judge(released, columns, 1), released.model
    found: dict[str, Any] = {
        "risk": None,
        "score": None,
        "threshold": model.threshold,
        "rules": [],
        "why": [],
    }
    answer = "current_practice"
    if judged.scored[0]:
        explained = model.explain(judged.typed)
        score = expit(explained.total.to_numpy())
        answer = "act" if model.acts(score)[0] else "do_not_act"
        found |= {released.score_name: float(score[0])} | _grounds(explained, model.truths(judged.typed))
    return (
        {"answer": answer, "recommendation": recommendations(released)[answer]}
        | found
        | {
            "reasons": [words for words, _ in judged.faults],
            "missing": [name for name, _ in judged.missing],
            "note": model.note,
        }
    )


def score_table(
    released: ReleasedModel,
    cells: pd.DataFrame,
    stated: Dictionary | None = None,
    *,
    progress: Progress = silent,
) -> Scores:
    """An answer for each row. `stated` is what the file says of its columns, such as their decimal mark."""
    cells, places = cells.reset_index(drop=True), _places(released, cells.columns)
    Refusal.raise_if_any(_table_problems(released, cells, places))
    columns: dict[str, Column] = {}
    for name, place in places.items():
        progress(0.5 * len(columns) / len(places), "Reading the values")
        columns[name] = read_cells(
            released, name, as_text(cells[place]), (stated or {}).get(place, NOTHING_STATED)
        )
    judged, model = _judge(released, columns, len(cells)), released.model
    rows, score = np.flatnonzero(judged.scored), np.full(len(cells), np.nan)
    held = np.zeros((len(cells), len(model.rules)), bool)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        progress(0.5 + 0.5 * start / len(rows), f"Scored {start:,} of {len(rows):,} patients")
        some = rows[start : start + ROWS_AT_ONCE]
        part = judged.typed.iloc[some]
        score[some], held[some] = model.score(part), model.truths(part).to_numpy() == 1
    answer = np.where(judged.scored, np.where(model.acts(score), 0, 1), 2)
    added = {
        "recommendation": np.array(list(recommendations(released).values()), object)[answer],
        released.score_name: score,
        "reason": _listed(judged.faults, len(cells), " "),
        "missing": _listed(judged.missing, len(cells), ", "),
        "rules_that_held": _listed(zip(model.rules, held.T, strict=True), len(cells), ", "),
    }
    return Scores(
        _beside(cells, added, released.ids),
        dict(zip(ANSWERS, np.bincount(answer, minlength=3).tolist(), strict=True)),
        sorted(((words, int(rows.sum())) for words, rows in judged.faults), key=lambda pair: -pair[1]),
        list(_notes(released, places)),
    )


def _notes(released: ReleasedModel, places: dict[str, str]) -> Iterator[str]:
    if absent := [f'"{name}"' for name in released.inputs if name not in places]:
        yield f"The file has no column {', '.join(absent)}, which counts as missing for everyone."
    if released.model.is_flat:
        yield released.model.note
    if not released.model.is_risk:
        yield "The score only ranks patients: it is not the chance of the outcome."


def _plain(value: object, name: str) -> str | float:
    if not isinstance(value, str | Real) or len(str(value)) > LONGEST_VALUE:
        raise Refusal(
            f'"{name}" must be one number, or one text of up to {LONGEST_VALUE} characters.', where=name
        )
    if isinstance(value, str | bool):
        return str(value).encode(errors="replace").decode()
    return cast(float, value)


def _places(released: ReleasedModel, given: Iterable[str]) -> dict[str, str]:
    """For each input that is given, the name that it is given under, which may differ in case."""
    exact = set(given)
    folded = {fold(name): name for name in given}
    return {
        name: name if name in exact else folded[fold(name)]
        for name in released.inputs
        if fold(name) in folded
    }


def _table_problems(
    released: ReleasedModel, cells: pd.DataFrame, places: dict[str, str]
) -> Iterator[Problem]:
    if not len(cells):
        yield Problem("The file has no patients.", "Check that it is the right file.")
    others = [name for name in cells if name not in places.values()]
    for name in dict.fromkeys([*released.required, *released.population_inputs]):
        if name not in places:
            fix = nearest(name, others, otherwise="Add it under that name.")
            yield Problem(f'The file has no column "{name}", which the model needs.', fix)


def _judge(released: ReleasedModel, given: dict[str, Column], rows: int) -> _Judged:
    columns = {name: given.get(name) or lacking(released, name, rows) for name in released.inputs}
    typed = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    if len(columns) < len(released.dictionary):
        unbounded = {
            name: one.model_copy(update={"plausible": None}) for name, one in released.dictionary.items()
        }
        typed = with_derived(typed, unbounded)
    needed = {*released.required, *(name for name in released.population_inputs if name not in given)}
    found = [*_value_faults(released, typed, columns, needed), *_population_faults(released, typed)]
    gaps = [(name, columns[name].missing) for name in released.model.inputs]
    if not released.required:
        found.append(("No value that the model reads is known.", np.all([gap for _, gap in gaps], axis=0)))
    faults = [(words, where) for words, where in found if where.any()]
    scored = ~np.any([np.zeros(rows, bool), *(where for _, where in faults)], axis=0)
    return _Judged(typed, faults, [(name, gap) for name, gap in gaps if gap.any()], scored)


def _value_faults(
    released: ReleasedModel, typed: pd.DataFrame, columns: dict[str, Column], needed: set[str]
) -> Flagged:
    for name, variable in released.dictionary.items():
        subject = f"“{released.label(name)}”"
        if name in columns:
            yield from ((f"{subject} {words}.", where) for words, where in columns[name].faults.items())
        if name in needed:
            yield f"{subject} is required, and is missing.", columns[name].missing
        if name in released.ranges:
            values, (low, high) = as_numbers(typed[name]), released.ranges[name]
            if (outside := (values < low) | (values > high)).any():
                what = "is implausible" if variable.plausible else "is far outside what the model learnt from"
                yield f"{subject} {what}: it should lie between {released.range_words(name)}.", outside
        if variable.formula and variable.type == "number":
            complete = typed[sources([name], released.dictionary)].notna().all(axis=1)
            yield (
                f"{subject} cannot be calculated from these values.",
                (complete & typed[name].isna()).to_numpy(),
            )


def _population_faults(released: ReleasedModel, typed: pd.DataFrame) -> Flagged:
    if released.population:
        inside = Condition.parse(released.population).truth(typed, released.dictionary)
        whom = f"the model's population, in which {released.population_words}."
        yield f"The patient is outside {whom}", inside == 0
        yield f"The patient is not known to be in {whom}", inside < 0


def _grounds(explained: Explanation, truths: pd.DataFrame) -> dict[str, Any]:
    """Each rule's truth, and how far each finding pulls towards the event, the strongest first."""
    parts = [("variable", explained.variables), ("rule", explained.rules)]
    why = [
        {"name": name, "kind": kind, "pull": pull}
        for kind, pulls in parts
        for name, pull in zip(pulls.columns, pulls.to_numpy()[0].tolist(), strict=True)
    ]
    if together := float(explained.combination.iloc[0]):
        why.append({"name": "Their combination", "kind": "combination", "pull": together})
    return {
        "rules": [
            {"name": name, "holds": {1: True, 0: False, -1: None}[truth]}
            for name, truth in zip(truths.columns, truths.to_numpy()[0].tolist(), strict=True)
        ],
        "why": sorted(why, key=lambda part: -abs(part["pull"])),
    }


def _listed(flagged: Flagged, rows: int, separator: str) -> np.ndarray:
    """For each row, the texts that are said of it."""
    texts = np.full(rows, "", object)
    for words, where in flagged:
        texts[where] = np.where(texts[where] == "", words, texts[where] + (separator + words))
    return texts


def _beside(cells: pd.DataFrame, added: dict[str, np.ndarray], ids: tuple[str, ...]) -> pd.DataFrame:
    answers = pd.DataFrame(
        {name: pd.Series(v, dtype="str" if v.dtype == object else None) for name, v in added.items()}
    )
    own = cells.rename(columns={name: f"{name} (in the file)" for name in cells if fold(name) in added})
    first = [name for name in own if fold(name) in map(fold, ids)]
    return pd.concat([own[first], answers, own.drop(columns=first)], axis=1)
