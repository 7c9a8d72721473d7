import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.errors import Refusal
from kb.versions.comparison import compare_versions

OLD = pd.DataFrame({"id": ["007", "7", "8"], "age": ["50", "60", "?"], "gone": "x"}, index=[4, 9, 2])


def test_cases_keep_their_keys_and_changes_are_listed():
    new = pd.DataFrame({"id": ["8", "9", "007 "], "age": ["", "70", "51"], "more": "y"})
    found = compare_versions(OLD, new, "id", next_key=20)
    assert (found.cells.index.tolist(), found.added, found.removed) == ([2, 20, 4], [20], [9])
    assert found.changed.to_dict("records") == [{"key": 4, "column": "age", "before": "50", "after": "51"}]
    assert (found.columns_added, found.columns_removed) == (["more"], ["gone"])


def test_a_repeated_id_never_gives_its_key_to_a_different_row():
    new = pd.DataFrame({"id": ["7", "7"], "age": ["99", "60.0"]})
    assert compare_versions(OLD, new, "id").cells.index.tolist() == [10, 9]


def test_a_lost_id_column_is_refused():
    with pytest.raises(Refusal, match='"id" is not a column of both'):
        compare_versions(OLD, OLD[["age"]], "id")


ROWS = st.lists(st.tuples(st.sampled_from(["a", "b", "c", ""]), st.sampled_from("12")), max_size=6)


@given(ROWS, ROWS, st.sampled_from(["id", None]))
def test_the_differences_turn_the_old_table_into_the_new(old, new, case_id):
    old, new = (pd.DataFrame(rows, columns=["id", "x"], dtype="str") for rows in (old, new))
    found = compare_versions(old, new, case_id)
    rebuilt = pd.concat([old.drop(index=found.removed), found.cells.loc[found.added]])
    for key, column, _, after in found.changed.to_numpy():
        rebuilt.loc[key, column] = after
    assert rebuilt.loc[found.cells.index].to_numpy().tolist() == new.to_numpy().tolist()
    assert len(rebuilt) == len(new)
