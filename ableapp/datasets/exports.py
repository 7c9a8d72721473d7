"""A new export beside the last one. Nothing that is worked out here for display rests on a sealed case."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ableapp.datasets import corrections
from ableapp.datasets.models import Correction
from ableapp.datasets.protocol import uploads_of
from ableapp.studies import sealing, tables
from ableapp.studies.actions.versions import next_key
from ableapp.studies.kinds import Mapping
from ableapp.studies.layout import layout_of
from ableapp.studies.models import DataVersion, Study
from ableapp.studies.tables import Tables
from kb.dictionary.versions import Comparison, compare_versions, new_values, returning
from learners.definition import Draft

LISTED = 200


@dataclass(frozen=True)
class Arrival:
    """Uploaded tables whose cases have their keys."""

    everything: Tables
    visible: Tables  # without the sealed patients
    changes: Mapping | None = None  # from the last export
    sealed_corrections: tuple[int, ...] = ()  # carried over unseen


def _without(study: Study, everything: Tables, draft: Draft, hidden: np.ndarray) -> Tables:
    keys = everything[layout_of(study).main_table(everything, draft)].index
    return layout_of(study).only(everything, draft, keys[~hidden]) if hidden.any() else everything


def _numbered(study: Study, new: Tables, draft: Draft) -> Tables:
    main, first = layout_of(study).main_table(new, draft), next_key(study)
    return new | {main: new[main].set_axis(range(first, first + len(new[main])))}


def for_validation(study: Study, new: Tables, draft: Draft) -> Arrival:
    """The study's sealed patients are taken out, or an upload would open the seal with no record of it."""
    new = _numbered(study, new, draft)
    visible = _without(study, new, draft, sealing.of_sealed_patients(study, new, draft))
    return Arrival(visible, visible)


def for_version(study: Study, new: Tables, draft: Draft) -> Arrival:
    export = corrections.latest_export(study)
    if export is None:
        new = _numbered(study, new, draft)
        return Arrival(new, _without(study, new, draft, sealing.would_be_sealed(study, new, draft)))
    layout, old = layout_of(study), tables.load(export.tables)
    main, before = layout.main_table(new, draft), old[layout.main_table(old, draft)]
    case_id = layout.id_columns(new, draft)[0]
    case_id = case_id if case_id in new[main] else None
    found = compare_versions(
        before, new[main], case_id if case_id in before else None, next_key=next_key(study)
    )
    back, left_behind = _returned(export, found, main, case_id) if case_id else ({}, [])
    found = replace(found, cells=found.cells.rename(index=back), added=[back.get(k, k) for k in found.added])
    new = new | {main: found.cells}
    hidden = sealing.would_be_sealed(study, new, draft)
    sealed = sealing.keys_of(study).union(found.cells.index[hidden])
    standing = [(one, before) for one in corrections.in_force(corrections.since(export))]
    offers = [_offer(one, cells, found.cells) for one, cells in left_behind + standing]
    part = uploads_of(study)
    outcome, sealed_by = part.outcome_columns(old, draft), sealing.columns_read(study, found.cells.columns)
    was, now = (cells[~cells.index.isin(sealed)] for cells in (before, found.cells))
    used = {*part.predictor_columns(draft), *sealed_by}
    changes = _changes(found, sealed, outcome, was.index[~part.awaits_outcome(was, draft)]) | {
        "returned": len(pd.Index(list(back.values())).difference(sealed)),
        "new_outcomes": _new_values(was, now, outcome),
        "new_levels": [one | {"seals": one["column"] in sealed_by} for one in _new_values(was, now, used)],
        "case_id": case_id if case_id in before or back else None,
        "has_sealed": bool(hidden.any()),
        "mostly_removed": 2 * len(found.removed) > len(before),
        "tables_removed": sorted(old.keys() - new.keys()),
        "corrections": [offer for offer in offers if offer["key"] not in sealed],
    }
    unseen = tuple(offer["id"] for offer in offers if offer["key"] in sealed and offer["state"] == "applies")
    return Arrival(new, _without(study, new, draft, hidden), changes, unseen)


def _returned(
    latest: DataVersion, found: Comparison, main: str, case_id: str
) -> tuple[dict[int, int], list[tuple[Correction, pd.DataFrame]]]:
    """The added cases that an earlier export had: their old keys, and the corrections that they had then."""
    back: dict[int, int] = {}
    left_behind = []
    added, present = found.cells.loc[found.added, case_id], found.cells.index.union(found.removed)
    exports = corrections.exports(latest.study).reverse()
    for later, export in pairwise(exports):
        if added.empty or main not in export.tables:
            continue
        ids = tables.column(export.tables[main]["file"], case_id)
        if len(keys := returning(ids[~ids.index.isin(present)], added)):
            made = corrections.in_force(corrections.since(export, until=later))
            cells, theirs = tables.read(export.tables[main]["file"]), set(keys)
            left_behind += [(one, cells) for one in made if one.key in theirs]
            back, added = back | keys.to_dict(), added.drop(keys.index)
        present = present.union(ids.index)
    return back, left_behind


def _changes(found: Comparison, sealed: pd.Index, outcome: set[str], settled: pd.Index) -> Mapping:
    """`settled` are the cases that had an outcome: a pending one that comes back has not changed."""
    added, removed = (
        pd.Index(keys, dtype="int64").difference(sealed) for keys in (found.added, found.removed)
    )
    changed = found.changed[~found.changed["key"].isin(sealed)]
    changed = changed.assign(outcome=changed["column"].isin(outcome) & changed["key"].isin(settled))
    return {
        "added": len(added),
        "removed": len(removed),
        "changed": changed["key"].nunique(),
        "outcomes_changed": changed.loc[changed["outcome"], "key"].nunique(),
        "removed_keys": removed[:LISTED].tolist(),
        "added_keys": added[:LISTED].tolist(),
        "cells": changed.sort_values("outcome", ascending=False, kind="stable")[:LISTED].to_dict("records"),
        "cells_changed": len(changed),
        "columns_added": found.columns_added,
        "columns_removed": found.columns_removed,
    }


def _new_values(old: pd.DataFrame, new: pd.DataFrame, columns: set[str]) -> list[Mapping]:
    """Task, rules and seals name values, so another spelling of one would pass them by."""
    return [
        {"column": column, "value": value, "cases": cases}
        for column in sorted(columns.intersection(old, new))
        for value, cases in new_values(old[column], new[column]).items()
    ][:LISTED]


def _offer(correction: Correction, old: pd.DataFrame, new: pd.DataFrame) -> Mapping:
    """A correction `applies` to the new export, is `mended` or `gone` there, or the export `differs`."""
    key, column, now = correction.key, correction.column, ""
    if key not in new.index or (column and column not in new):
        state = "gone"
    elif not column:
        state = "applies"
    else:
        now = new.at[key, column]
        states = {old.at[key, column].strip(): "applies", correction.after.strip(): "mended"}
        state = states.get(now.strip(), "differs")
    told = {"key": key, "column": column, "after": correction.after, "reason": correction.reason}
    return told | {"id": correction.pk, "now": now, "state": state}
