"""Corrections outlive the export in which they were made.

One stands until somebody takes it back or declines to carry it over. An export that lacks its case or its
column, or has another value there, only makes it wait for the next.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import pandas as pd
from pydantic import JsonValue

from ableapp.datasets import corrections
from ableapp.datasets.models import Correction, Place
from ableapp.datasets.values import CorrectionOffer, OfferState
from ableapp.studies import tables
from ableapp.studies.models import Study
from ableapp.studies.tables import Tables
from kb.dictionary import Dictionary, Variable, overlaid
from kb.dictionary.inference import infer_variable
from kb.versions.matching import KnownCase
from kb.versions.respelling import SPELLING, respelt
from kb.versions.sameness import same_value


@dataclass(frozen=True)
class Standing:
    """The last word on one cell or case."""

    correction: Correction
    mistakes: tuple[str, ...]  # what exports have had in its place


def without_spelling(study: Study, main: str, stated: Dictionary) -> list[Correction]:
    """The corrections that do not yet say how their column was written. Each is given that, unsaved."""
    found = list(corrections.of_study(study).filter(table="", spelling={}).exclude(column=""))

    @cache
    def spelling(file: str, column: str) -> dict[str, JsonValue]:
        variable = infer_variable(tables.column(file, column), stated.get(column, Variable()))
        return variable.model_dump(include=SPELLING)

    for one in found:
        if main in one.version.tables:
            one.spelling = spelling(one.version.tables[main]["file"], one.column)
    return found


def as_written(cells: pd.Series, declared: Dictionary, stated: Dictionary) -> Variable:
    """How a column of a new export will be read."""
    name = str(cells.name)
    variable = stated.get(name, Variable())
    if name in declared and declared[name].decimal:
        variable = variable.model_copy(update={"decimal": declared[name].decimal})
    return infer_variable(cells, overlaid(declared, {name: variable})[name])


def standing(study: Study, main: str, stated: Dictionary) -> list[Standing]:
    export_numbers = pd.Index(corrections.exports(study).values_list("number", flat=True))
    completed = {one.pk: one for one in without_spelling(study, main, stated)}
    every = [
        completed.get(one.pk, one) for one in corrections.of_study(study).order_by("version__number", "id")
    ]
    found: dict[Place, Standing] = {}
    for _, of_one_export in groupby(every, lambda one: export_numbers.searchsorted(one.version.number)):
        made = list(of_one_export)
        exported = {one.place: _spellings(one.before, one) for one in reversed(made)}
        earlier = {place: found.pop(place).mistakes for place in exported if place in found}
        for one in corrections.in_force(made):
            if not one.withdrawn:
                mistakes = dict.fromkeys([*exported[one.place], *earlier.get(one.place, ())])
                found[one.place] = Standing(one, tuple(mistakes))
    return sorted(found.values(), key=lambda one: one.correction.pk)


def _spellings(text: str, correction: Correction) -> tuple[str, str]:
    """One of the correction's texts as it was written, and as any export would read it."""
    return text, respelt(text, Variable(**correction.spelling))


def corrected_cases(
    study: Study, standing: list[Standing], main: str, case_id: str | None
) -> dict[int, KnownCase]:
    """What is known of each corrected case, by which to find it in a new export."""
    texts: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for one in standing:
        correction = one.correction
        if correction.column and not correction.table:
            texts[correction.key][correction.column] += [correction.after, *one.mistakes]

    sought = pd.Index(sorted({one.correction.key for one in standing}), dtype="int64")
    for export in corrections.exports(study).reverse():
        if sought.empty:
            break
        file = export.tables[main]["file"] if main in export.tables else None
        if file is None or (keys := sought.intersection(tables.keys(file))).empty:
            continue
        cells = tables.read(file)
        for key, row in cells.loc[keys].to_dict("index").items():
            for name, text in row.items():
                texts[key][name].append(text)
        if case_id is None or case_id in cells:
            sought = sought.difference(keys)
    return {key: {name: [*dict.fromkeys(had)] for name, had in case.items()} for key, case in texts.items()}


def offer(
    one: Standing, new: Tables, main: str, dictionary: Dictionary, written: Dictionary
) -> CorrectionOffer:
    """What becomes of a correction in a new export, whose cases have their keys.

    Values are compared as `dictionary` reads them. `written` says how the export spells its columns.
    """
    correction = one.correction
    cells = new[main]
    now = ""
    state: OfferState
    if correction.table:
        is_there = len(corrections.rows_meant(correction, new)) > 0
        now = correction.row[correction.column] if is_there else ""
        state = "applies" if is_there else "gone"
    elif correction.key not in cells.index:
        state = "gone"
    elif not correction.column:
        state = "applies"
    elif correction.column not in cells:
        state = "gone"
    else:
        now = cells.at[correction.key, correction.column]
        state = _state(
            one, respelt(now, written[correction.column]), dictionary.get(correction.column, Variable())
        )
    return CorrectionOffer(
        id=correction.pk,
        key=correction.key,
        column=correction.column,
        after=correction.after,
        reason=correction.reason,
        now=now,
        state=state,
    )


def _state(one: Standing, now: str, variable: Variable) -> OfferState:
    _, right = _spellings(one.correction.after, one.correction)
    if now.strip() == right.strip():
        return "mended"
    if any(same_value(now, mistake, variable) for mistake in one.mistakes):
        return "applies"
    return "mended" if same_value(now, right, variable) else "differs"
