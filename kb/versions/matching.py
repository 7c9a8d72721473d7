"""Which earlier case each row of a new export is."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from kb.dictionary.distinct import BLANKS
from kb.patients import is_among, recognisable
from kb.versions.sameness import meant, plain

KnownCase = Mapping[str, Sequence[str]]  # by column, every text that its cell has had; the right one first
NEW = -1

_MOST_NAMESAKES = 50  # an id on more rows than these is a placeholder, such as "unknown"


class Matching:
    """Each way of matching takes only the rows and the keys that the ways before it have left."""

    def __init__(self, new: pd.DataFrame, case_id: str | None) -> None:
        self.new = new.reset_index(drop=True)
        self.case_id = case_id
        self.keys = np.full(len(new), NEW)

    def _untaken(self, keys: pd.Index) -> np.ndarray:
        return np.isin(keys, self.keys[self.keys != NEW], invert=True)

    @property
    def is_complete(self) -> bool:
        return not (self.keys == NEW).any()

    def by_likeness(self, old: pd.DataFrame, corrected: Mapping[int, KnownCase]) -> None:
        """Where a corrected case has had two ids, or shares one, the other cells say which row it is."""
        cases = {key: case for key, case in corrected.items() if self.case_id in case}
        if not cases or self.case_id is None:
            return
        claims: dict[str, set[int]] = defaultdict(set)
        for key, case in cases.items():
            for one in set(recognisable(pd.Series(case[self.case_id]))) - {""}:
                claims[one].add(key)
        for one, keys in _rows_with(old.get(self.case_id), claims).items():
            claims[one].update(keys)

        pairs = []
        for one, rows in _rows_with(self.new[self.case_id], claims).items():
            keys = sorted(claims[one])
            was_corrected = any(len(cases[key][self.case_id]) > 1 for key in keys if key in cases)
            if was_corrected or len(keys) > 1 or len(rows) > 1:
                for key in keys:
                    case = cases.get(key) or {name: [text] for name, text in old.loc[key].items()}
                    pairs += [(self._agreement(case, row), key, row) for row in rows]
        taken = set()
        for agreement, key, row in sorted(pairs, key=lambda pair: -pair[0]):
            if agreement >= 0.5 and key not in taken and self.keys[row] == NEW:
                self.keys[row] = key
                taken.add(key)

    def _agreement(self, case: KnownCase, row: int) -> float:
        """The share of the row's cells, besides its id, that the case has had."""
        names = [name for name in self.new if name in case and name != self.case_id]
        if not names:
            return 0
        had = pd.Series({name: list(case[name]) for name in names}).explode().astype("str")
        now = meant(self.new.loc[row, names].astype("str"))
        agrees = meant(had).to_numpy() == now[had.index].to_numpy()
        return had.index[agrees].nunique() / len(names)

    def by_id(self, ids: pd.Series) -> None:
        """`ids` holds earlier cases' ids by their keys. An id that is blank or repeated matches nothing."""
        spellings: list[Callable[[pd.Series], pd.Series]] = [lambda texts: texts.str.strip(), recognisable]
        for spelling in spellings:
            theirs = ids[self._untaken(ids.index)]
            ours = self.new[self.case_id][self.keys == NEW]
            if len(theirs) and len(ours):
                theirs = _usable(spelling(theirs))
                ours = _usable(spelling(ours))
                self._pair(theirs.index, pd.Index(theirs), ours.index, pd.Index(ours))

    def by_contents(self, old: pd.DataFrame) -> None:
        """A row that is as it was, in the columns that both tables have."""
        shared = [name for name in self.new if name in old]
        for spelling in (plain, meant) if shared else ():
            theirs = old.loc[self._untaken(old.index), shared]
            ours = self.new.loc[self.keys == NEW, shared]
            if self.case_id in shared:  # which spares reading the rows that cannot match
                theirs = theirs[is_among(plain(theirs[self.case_id]), plain(ours[self.case_id]))]
                ours = ours[is_among(plain(ours[self.case_id]), plain(theirs[self.case_id]))]
            if len(theirs) and len(ours):
                self._pair(theirs.index, _contents(theirs, spelling), ours.index, _contents(ours, spelling))

    def by_known_cells(self, corrected: Mapping[int, KnownCase]) -> None:
        """A row whose every cell a corrected case has had, before or after a correction."""
        left = self.new[self.keys == NEW]
        spelt: dict[str, pd.Series] = {}
        for key in pd.Index(list(corrected), dtype="int64").difference(self.keys):
            case = corrected[key]
            names = [name for name in left if name in case]
            if 2 * len(names) <= len(case):
                continue
            rows = left.index[self.keys[left.index] == NEW]
            for name in names:
                if rows.empty:
                    break
                if name not in spelt:
                    spelt[name] = meant(left[name])
                rows = rows[spelt[name].loc[rows].isin(meant(pd.Series(case[name], dtype="str")))]
            self.keys[rows[:1]] = key

    def _pair(self, keys: pd.Index, theirs: pd.Index, rows: pd.Index, ours: pd.Index) -> None:
        found = theirs.get_indexer(ours)
        self.keys[rows[found >= 0]] = keys[found[found >= 0]]


def _rows_with(ids: pd.Series | None, wanted: Mapping[str, set[int]]) -> dict[str, list[int]]:
    if ids is None:
        return {}
    ids = recognisable(ids)
    ids = ids[ids.isin(list(wanted))]
    groups = ids.groupby(ids).groups
    return {one: rows.tolist() for one, rows in groups.items() if len(rows) <= _MOST_NAMESAKES}


def _usable(ids: pd.Series) -> pd.Series:
    return ids[~(ids.isin(BLANKS) | ids.duplicated(keep=False))]


def _contents(rows: pd.DataFrame, spelling: Callable[[pd.Series], pd.Series]) -> pd.Index:
    """Tells rows apart by their cells, and identical rows by their order."""
    cells = {}
    for name in rows:
        positions, distinct = pd.factorize(rows[name])
        texts = spelling(pd.Series(distinct)).to_numpy()
        cells[name] = pd.util.hash_array(texts, categorize=False)[positions]
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cells), index=False)
    return pd.Index(hashes + hashes.groupby(hashes, sort=False).cumcount().astype("uint64"))
