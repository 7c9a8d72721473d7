"""Next month's export beside this month's: which cases are the same, and what changed in them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kb.dictionary.distinct import BLANKS, arrow_text, matches
from kb.dictionary.inference import FEW_LEVELS
from kb.dictionary.levels import SAME_WORDS, finder
from kb.dictionary.numbers import NUMBER
from kb.errors import Refusal


@dataclass(frozen=True)
class Comparison:
    cells: pd.DataFrame  # the new cells; a case that was there before has its old key
    added: list[int]
    removed: list[int]
    changed: pd.DataFrame  # one row for each changed cell: key, column, before, after
    columns_added: list[str]
    columns_removed: list[str]


def compare_versions(
    old: pd.DataFrame, new: pd.DataFrame, case_id: str | None, *, next_key: int | None = None
) -> Comparison:
    """Match cases by `case_id`. Where it is unset, blank or repeated, only an unchanged row is the same case.

    Added cases get keys from `next_key` on, which should lie past every key that any version has used.
    """
    shared = [name for name in new.columns if name in old.columns]
    if case_id is not None and case_id not in shared:
        raise Refusal(
            f'The case id "{case_id}" is not a column of both tables, so their cases cannot be matched.',
            "Export the table with the same column names as before.",
        )
    before = _places_before(old[shared], new[shared], case_id)
    kept = before >= 0
    first_free = max(next_key or 0, int(old.index.max()) + 1 if len(old) else 0)
    keys = first_free + np.cumsum(~kept) - 1
    keys[kept] = old.index[before[kept]]
    cells = new.set_axis(pd.Index(keys))
    return Comparison(
        cells=cells,
        added=keys[~kept].tolist(),
        removed=old.index.difference(keys[kept]).tolist(),
        changed=_changes(old[shared].iloc[before[kept]], cells.loc[kept, shared]),
        columns_added=[name for name in new.columns if name not in shared],
        columns_removed=[name for name in old.columns if name not in shared],
    )


def new_values(old: pd.Series, new: pd.Series) -> dict[str, int]:
    """The values that only `new` has, with their cases. Empty if `old` has too many to be levels."""
    if any(part.nunique() > 4 * FEW_LEVELS for part in (old.iloc[:1000], old)):  # the first is quick
        return {}
    known = _plain(old.drop_duplicates())
    if matches(arrow_text(known), NUMBER).sum() > FEW_LEVELS / 2:  # measurements, not codes
        return {}
    find, counts = finder(known.tolist()), new.value_counts()
    counts = counts.groupby(_plain(counts.index.to_series()), sort=False).sum()
    return {text: cases for text, cases in counts.items() if text and find(text) is None}


def returning(gone: pd.Series, added: pd.Series) -> pd.Series:
    """Given the ids of cases that had gone and of new ones, each returning case's old key by its new one."""
    places = _places_before(gone.to_frame("id"), added.to_frame("id"), "id")
    found = (places >= 0) & (_plain(added) != "").to_numpy()
    return pd.Series(gone.index[places[found]], added.index[found])


def _plain(cells: pd.Series) -> pd.Series:
    """Without the differences that merely saving a file again makes."""
    cells = cells.str.strip().str.replace(r"^(-?\d+)\.0+$|^(-?\d+\.\d{3})0$", r"\1\2", regex=True)
    return cells.mask(cells.isin(BLANKS), "")


def _meant(cells: pd.Series) -> pd.Series:
    cells = _plain(cells)
    return cells.str.lower().map({word: words[0] for word, words in SAME_WORDS.items()}).fillna(cells)


def _places_before(old: pd.DataFrame, new: pd.DataFrame, case_id: str | None) -> np.ndarray:
    """For each new row, its place among the old ones, or -1."""
    places = np.full(len(new), -1)
    by_id_old, by_id_new = np.zeros(len(old), dtype=bool), np.zeros(len(new), dtype=bool)
    if case_id is not None:
        old_ids, new_ids = old[case_id].str.strip(), new[case_id].str.strip()
        unusable = {*BLANKS, *old_ids[old_ids.duplicated()], *new_ids[new_ids.duplicated()]}
        by_id_old, by_id_new = (~ids.isin(unusable).to_numpy() for ids in (old_ids, new_ids))
        _pair(places, pd.Index(old_ids[by_id_old]), by_id_old, pd.Index(new_ids[by_id_new]), by_id_new)
    if len(new.columns) and not by_id_old.all() and not by_id_new.all():
        _pair(places, _contents(old[~by_id_old]), ~by_id_old, _contents(new[~by_id_new]), ~by_id_new)
    return places


def _pair(
    places: np.ndarray, old: pd.Index, old_rows: np.ndarray, new: pd.Index, new_rows: np.ndarray
) -> None:
    found = old.get_indexer(new)
    places[np.flatnonzero(new_rows)[found >= 0]] = np.flatnonzero(old_rows)[found[found >= 0]]


def _contents(rows: pd.DataFrame) -> pd.Index:
    """Tells rows apart by their cells, and identical rows by their order."""
    hashes = pd.util.hash_pandas_object(rows.apply(_plain), index=False).reset_index(drop=True)
    return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()])


def _changes(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    parts = [pd.DataFrame(columns=["key", "column", "before", "after"], dtype="str").astype({"key": int})]
    for name in new.columns:
        differs = (old[name] != new[name]).to_numpy()
        if not differs.any():
            continue
        before, after = old.loc[differs, name], new.loc[differs, name]
        cells = pd.DataFrame({"column": name, "before": before, "after": after})[
            _meant(before) != _meant(after)
        ]
        parts.append(cells.rename_axis("key").reset_index())
    return pd.concat(parts).sort_values("key", kind="stable", ignore_index=True)
