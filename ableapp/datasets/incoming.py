"""A new export beside the last one. Nothing that is worked out here for display rests on a sealed case."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from ableapp.datasets import corrections
from ableapp.datasets.models import Correction
from ableapp.datasets.protocol import uploads_of
from ableapp.datasets.values import ChangedCell, Changes, CorrectionOffer, NewValue
from ableapp.studies import sealing, tables
from ableapp.studies.actions.versions import next_key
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
    changes: Changes | None = None  # from the last export
    sealed_corrections: tuple[int, ...] = ()  # carried over unseen


@dataclass(frozen=True)
class Match:
    """The new export's cases beside the last one's, sealed ones included."""

    old: Tables
    comparison: Comparison
    case_id: str | None  # by which they were matched
    returned: list[int]  # the keys of added cases that an earlier export had
    tables_removed: list[str]
    offers: list[CorrectionOffer]


def _without(study: Study, everything: Tables, draft: Draft, hidden: np.ndarray) -> Tables:
    keys = everything[layout_of(study).main_table(everything, draft)].index
    return layout_of(study).only(everything, draft, keys[~hidden]) if hidden.any() else everything


def _numbered(study: Study, new: Tables, draft: Draft) -> Tables:
    main = layout_of(study).main_table(new, draft)
    first = next_key(study)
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
    match = _matched(study, export, new, draft)
    new = new | {layout_of(study).main_table(new, draft): match.comparison.cells}
    hidden = sealing.would_be_sealed(study, new, draft)
    sealed = sealing.keys_of(study).union(match.comparison.cells.index[hidden])
    changes = _changes(study, match, draft, sealed, has_sealed=bool(hidden.any()))
    unseen = tuple(offer.id for offer in match.offers if offer.key in sealed and offer.state == "applies")
    return Arrival(new, _without(study, new, draft, hidden), changes, unseen)


def _matched(study: Study, export: DataVersion, new: Tables, draft: Draft) -> Match:
    layout = layout_of(study)
    old = tables.load(export.tables)
    before = layout.cells(old, draft)
    main = layout.main_table(new, draft)
    case_id = layout.id_columns(new, draft)[0]
    case_id = case_id if case_id in new[main] else None
    shared_id = case_id if case_id in before else None
    found = compare_versions(before, new[main], shared_id, next_key=next_key(study))
    back, left_behind = _returned(export, found, main, case_id) if case_id else ({}, [])
    added = [back.get(key, key) for key in found.added]
    found = replace(found, cells=found.cells.rename(index=back), added=added)
    standing = [(one, before) for one in corrections.in_force(corrections.since(export))]
    return Match(
        old=old,
        comparison=found,
        case_id=case_id if back else shared_id,
        returned=list(back.values()),
        tables_removed=sorted(old.keys() - new.keys()),
        offers=[
            _entry_offer(one, new) if one.table else _offer(one, cells, found.cells)
            for one, cells in left_behind + standing
        ],
    )


def _returned(
    latest: DataVersion, found: Comparison, main: str, case_id: str
) -> tuple[dict[int, int], list[tuple[Correction, pd.DataFrame]]]:
    """The added cases that an earlier export had: their old keys, and the corrections that they had then."""
    back: dict[int, int] = {}
    left_behind = []
    added = found.cells.loc[found.added, case_id]
    present = found.cells.index.union(found.removed)
    exports = corrections.exports(latest.study).reverse()
    for later, export in pairwise(exports):
        if added.empty or main not in export.tables:
            continue
        ids = tables.column(export.tables[main]["file"], case_id)
        if len(keys := returning(ids[~ids.index.isin(present)], added)):
            made = corrections.in_force(corrections.since(export, until=later))
            cells = tables.read(export.tables[main]["file"])
            theirs = set(keys)
            left_behind += [(one, cells) for one in made if one.key in theirs]
            back |= keys.to_dict()
            added = added.drop(keys.index)
        present = present.union(ids.index)
    return back, left_behind


def _changes(study: Study, match: Match, draft: Draft, sealed: pd.Index, *, has_sealed: bool) -> Changes:
    part = uploads_of(study)
    found = match.comparison
    before = layout_of(study).cells(match.old, draft)
    was = before[~before.index.isin(sealed)]
    now = found.cells[~found.cells.index.isin(sealed)]
    added = pd.Index(found.added, dtype="int64").difference(sealed)
    removed = pd.Index(found.removed, dtype="int64").difference(sealed)
    outcome = part.outcome_columns(match.old, draft)
    sealed_by = sealing.columns_read(study, found.cells.columns)
    had_outcome = was.index[~part.awaits_outcome(was, draft)]  # a pending one that arrives has not changed
    changed = found.changed[~found.changed["key"].isin(sealed)]
    changed = changed.assign(outcome=changed["column"].isin(outcome) & changed["key"].isin(had_outcome))
    listed = changed.sort_values("outcome", ascending=False, kind="stable")[:LISTED]
    return Changes(
        added=len(added),
        removed=len(removed),
        changed=changed["key"].nunique(),
        returned=len(pd.Index(match.returned).difference(sealed)),
        outcomes_changed=changed.loc[changed["outcome"], "key"].nunique(),
        added_keys=added[:LISTED].tolist(),
        removed_keys=removed[:LISTED].tolist(),
        cells=[ChangedCell.model_validate(cell) for cell in listed.to_dict("records")],
        cells_changed=len(changed),
        columns_added=found.columns_added,
        columns_removed=found.columns_removed,
        tables_removed=match.tables_removed,
        new_outcomes=_new_values(was, now, outcome, sealed_by),
        new_levels=_new_values(was, now, {*part.predictor_columns(draft), *sealed_by}, sealed_by),
        case_id=match.case_id,
        has_sealed=has_sealed,
        mostly_removed=2 * len(found.removed) > len(before),
        corrections=[offer for offer in match.offers if offer.key not in sealed],
    )


def _new_values(
    old: pd.DataFrame, new: pd.DataFrame, columns: set[str], sealed_by: set[str]
) -> list[NewValue]:
    """Task, rules and seals name values, so another spelling of one would pass them by."""
    return [
        NewValue(column=column, value=value, cases=cases, seals=column in sealed_by)
        for column in sorted(columns.intersection(old, new))
        for value, cases in new_values(old[column], new[column]).items()
    ][:LISTED]


def _entry_offer(correction: Correction, new: Tables) -> CorrectionOffer:
    """The correction of a reading or a dose applies wherever the new export has the same entry."""
    is_there = len(corrections.rows_meant(correction, new)) > 0
    return CorrectionOffer(
        id=correction.pk,
        key=correction.key,
        column=correction.column,
        after=correction.after,
        reason=correction.reason,
        now=correction.row[correction.column] if is_there else "",
        state="applies" if is_there else "gone",
    )


def _offer(correction: Correction, old: pd.DataFrame, new: pd.DataFrame) -> CorrectionOffer:
    key = correction.key
    column = correction.column
    is_there = key in new.index and (not column or column in new)
    now = new.at[key, column] if is_there and column else ""
    state: Literal["applies", "mended", "gone", "differs"]
    if not is_there:
        state = "gone"
    elif column and now.strip() == correction.after.strip():
        state = "mended"
    elif not column or now.strip() == old.at[key, column].strip():
        state = "applies"
    else:
        state = "differs"
    return CorrectionOffer(
        id=correction.pk,
        key=key,
        column=column,
        after=correction.after,
        reason=correction.reason,
        now=now,
        state=state,
    )
