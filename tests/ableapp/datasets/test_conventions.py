import pandas as pd
import pytest

from ableapp.datasets.conventions import dictionary_changes, in_the_studys_terms
from kb.dictionary import Variable, read_column


def read(cells, declared, stated, keep_codes=()):
    table = in_the_studys_terms(
        pd.DataFrame({"x": cells}), {"x": Variable(**declared)}, {"x": Variable(**stated)}, keep_codes
    )
    return read_column(table["x"], Variable(**stated), "x").values.tolist()


@pytest.mark.parametrize("ours", [None, ".", ","])
@pytest.mark.parametrize(("theirs", "cells"), [(",", ["1.234", "2,5"]), (".", ["1,234", "2.5"])])
def test_a_validation_tables_numbers_keep_their_meaning(ours, theirs, cells):
    assert read(cells, {"decimal": theirs}, {"type": "number", "decimal": ours}) == [1234, 2.5]


def test_a_validation_tables_codes_keep_their_meaning():
    theirs, ours = {"codes": {"1": "right", "2": "left"}}, {"codes": {"1": "left", "2": "right"}}
    assert read(["1", "2"], theirs, ours) == ["right", "left"]
    assert read(["1", "2"], theirs, ours, keep_codes=["x"]) == ["left", "right"]


def test_listed_levels_follow_the_files_codes():
    stated = Variable(codes={"1": "low", "2": "high"}, levels=("high", "low"))
    changes = dictionary_changes(
        Variable(codes={"1": "Low", "2": "mid", "3": "top"}), stated, keep_codes=False
    )
    assert changes == {"codes": {"1": "low", "2": "mid", "3": "top"}, "levels": ["low", "mid", "top"]}
    assert dictionary_changes(Variable(codes=stated.codes), stated, keep_codes=False) == {}
