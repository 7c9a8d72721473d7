import json

import numpy as np
import pandas as pd
import pytest

from learners.estimators.encoding import MOST_LEVELS, Encoder

TABLE = pd.DataFrame(
    {
        "size": [1.0, 2, 3, 10, np.nan] * 2,
        "shape": pd.Categorical(
            ["round"] * 6 + ["oval", "lobed", None, None], ["lobed", "oval", "round", "x"]
        ),
        "seen": pd.date_range("2020-01-01", periods=10),
        "constant": 0.1,
        "empty": np.nan,
    }
)


def test_columns_and_their_sources():
    encoder = Encoder().fit(TABLE)
    matrix = encoder.transform(TABLE)
    assert encoder.sources == ["size"] * 2 + ["shape"] * 3 + ["seen", "constant", "empty"]
    assert matrix[4, :2] == pytest.approx([(2.5 - 4) / np.std([1, 2, 3, 10]), 1])
    assert matrix[5:9, 2:5].tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]]
    assert (matrix[:, 5].mean(), matrix[:, 5].std()) == pytest.approx((0, 1))


def test_what_training_never_saw_adds_no_evidence():
    new = TABLE.head(1).assign(shape="x", constant=99.0, empty=5.0, seen=TABLE["seen"].where(TABLE.index < 0))
    encoder = Encoder().fit(TABLE)
    assert encoder.transform(new)[0, 2:] == pytest.approx(encoder.transform(TABLE).mean(axis=0)[2:])


def test_levels_are_matched_by_name_after_saving():
    encoder = Encoder().fit(TABLE)
    loaded = Encoder.from_data(json.loads(json.dumps(encoder.to_data(), allow_nan=False)))
    shuffled = TABLE.assign(shape=TABLE["shape"].cat.reorder_categories(["x", "round", "oval", "lobed"]))
    assert (loaded.transform(shuffled.iloc[:, ::-1]) == encoder.transform(TABLE)).all()


def test_a_code_list_cannot_make_the_matrix_wide():
    table = pd.DataFrame({"code": [f"c{i % 400}" for i in range(4000)]})
    assert Encoder().fit(table).transform(table).shape == (4000, MOST_LEVELS + 1)
