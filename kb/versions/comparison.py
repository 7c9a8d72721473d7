"""Next month's export beside this month's: which cases are the same, and what changed in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from kb.dictionary.distinct import arrow_text, matches
from kb.dictionary.inference import FEW_LEVELS
from kb.dictionary.levels import finder
from kb.dictionary.numbers import NUMBER
from kb.errors import Refusal
from kb.versions.matching import NEW, KnownCase, Matching
from kb.versions.sameness import meant, plain


@dataclass(frozen=True)
class Comparison:
    cells: pd.DataFrame  # the new cells; a case that was there before has its old key
    added: list[int]
    returned: list[int]  # of the added cases, those that an earlier export had
    removed: list[int]
    changed: pd.DataFrame  # one row for each changed cell: key, column, before, after
    columns_added: list[str]
    columns_removed: list[str]


def compare_versions(
    old: pd.DataFrame,
    new: pd.DataFrame,
    case_id: str | None,
    *,
    next_key: int | None = None,
    earlier_ids: Iterable[pd.Series] = (),
    corrected: Mapping[int, KnownCase] | None = None,
) -> Comparison:
    """Match cases by `case_id`. Where it is unset, blank or repeated, only an unchanged row is the same case.

    Added cases get keys from `next_key` on, which should lie past every key that any version has used.
    A case gets its key back if it is among `earlier_ids`, those of the exports before `old`, the latest
    first. One of the `corrected` is also found with any of its corrections made.
    """
    if case_id is not None and case_id not in new:
        raise Refusal(
            f'The case id "{case_id}" is not a column of both tables, so their cases cannot be matched.',
            "Export the table with the same column names as before.",
        )
    keys = _earlier_keys(old, new, case_id, earlier_ids, corrected or {})
    is_new = keys == NEW
    first_free = max(next_key or 0, int(old.index.max()) + 1 if len(old) else 0)
    keys[is_new] = first_free + np.arange(is_new.sum())
    cells = new.set_axis(pd.Index(keys))
    places = old.index.get_indexer(keys)
    kept = places >= 0
    shared = [name for name in new.columns if name in old.columns]
    return Comparison(
        cells=cells,
        added=keys[~kept].tolist(),
        returned=keys[~kept & ~is_new].tolist(),
        removed=old.index.delete(places[kept]).sort_values().tolist(),
        changed=_changes(old[shared].iloc[places[kept]].set_axis(keys[kept]), cells.loc[kept, shared]),
        columns_added=[name for name in new.columns if name not in shared],
        columns_removed=[name for name in old.columns if name not in shared],
    )


def _earlier_keys(
    old: pd.DataFrame,
    new: pd.DataFrame,
    case_id: str | None,
    earlier_ids: Iterable[pd.Series],
    corrected: Mapping[int, KnownCase],
) -> np.ndarray:
    matching = Matching(new, case_id)
    if case_id is not None:
        matching.by_likeness(old, corrected)
        right_ids = {key: case[case_id][0] for key, case in corrected.items() if case_id in case}
        tried = old.index[:0]
        for ids in chain([old[case_id]] if case_id in old else [], earlier_ids):
            ids = ids[~ids.index.isin(tried)]
            if right_ids:
                ids.update(pd.Series(right_ids, dtype="str"))
            matching.by_id(ids)
            if tried.empty and case_id in old:  # the last export's cases come before any that had left
                matching.by_contents(old)
            if matching.is_complete:
                break
            tried = tried.union(ids.index)
    if case_id not in old:
        matching.by_contents(old)
    matching.by_known_cells(corrected)
    return matching.keys


def new_values(old: pd.Series, new: pd.Series) -> dict[str, int]:
    """The values that only `new` has, with their cases. Empty if `old` has too many to be levels."""
    if any(part.nunique() > 4 * FEW_LEVELS for part in (old.iloc[:1000], old)):  # the first is quick
        return {}
    known = plain(old.drop_duplicates())
    if matches(arrow_text(known), NUMBER).sum() > FEW_LEVELS / 2:  # measurements, not codes
        return {}
    find, counts = finder(known.tolist()), new.value_counts()
    counts = counts.groupby(plain(counts.index.to_series()), sort=False).sum()
    return {text: cases for text, cases in counts.items() if text and find(text) is None}


def _changes(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    parts = [pd.DataFrame(columns=["key", "column", "before", "after"], dtype="str").astype({"key": int})]
    for name in new.columns:
        differs = (old[name] != new[name]).to_numpy()
        if not differs.any():
            continue
        before, after = old.loc[differs, name], new.loc[differs, name]
        cells = pd.DataFrame({"column": name, "before": before, "after": after})[
            meant(before) != meant(after)
        ]
        parts.append(cells.rename_axis("key").reset_index())
    return pd.concat(parts).sort_values("key", kind="stable", ignore_index=True)
