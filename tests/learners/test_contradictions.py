import numpy as np
import pandas as pd
import pytest

from learners.contradictions import contradictory_cases, disagreements, similar_cases, uncaught_events


def scored(event, score, **more):
    columns = {"event": np.array(event, dtype=bool), "score": score, "act": np.array(score) >= 0.5}
    return pd.DataFrame(columns | more, index=10 * np.arange(1, len(event) + 1))


def test_the_costliest_and_most_confident_mistakes_come_first():
    cases = scored([1, 1, 1, 1, 1, 0, 1], [0.9, 0.3, 0.1, 0.4, 0.6, 0.1, 0.0], weight=[5, 1, 1, 3, 1, 1, 1])
    assert contradictory_cases(cases, np.array([1, 1, 1, 1, 1, 1, -1]), -1).tolist() == [40, 30, 20, 50, 10]


def test_a_raising_rule_is_contradicted_by_non_events():
    cases = scored([0, 0, 0, 1], [0.2, 0.6, 0.9, 0.9])
    assert contradictory_cases(cases, np.ones(4, dtype=np.int8), 1).tolist() == [30, 20, 10]


def test_disagreements_and_uncaught_events():
    cases = scored([0, 1, 1, 1, 1], [0.99, 0.4, 0.9, 0.7, 0.2])
    truths = np.array([[1, 1], [1, 1], [1, 0], [-1, 1], [0, 0]])
    assert disagreements(cases, truths, [1, -1]).tolist() == [20, 10]
    assert uncaught_events(cases, truths, [1, -1]).tolist() == [50, 40]
    assert len(uncaught_events(cases, truths[:, :0], [])) == 4


def test_similar_cases_equal_a_row_by_row_search():
    rng = np.random.default_rng(0)
    cases = scored(rng.random(80) < 0.5, rng.random(80), patient=rng.integers(0, 10, 80))
    columns = {
        "age": rng.normal(60, 10, 80),
        "size": np.where(rng.random(80) < 0.3, np.nan, rng.random(80)),
        "shape": pd.Categorical(rng.choice(["round", "oval", "irregular", None], 80)),
        "seen": pd.to_datetime(rng.integers(0, 900, 80), unit="D"),
        "empty": np.nan,
    }
    table, truth = pd.DataFrame(columns, index=cases.index), rng.integers(0, 2, 80)

    def gap(column, first, second):
        one, other = column[first], column[second]
        if pd.isna(one) or pd.isna(other):
            return float(pd.isna(one) != pd.isna(other))
        return (
            float(one != other) if isinstance(one, str) else abs(one - other) / (column.max() - column.min())
        )

    page = contradictory_cases(cases, truth, 1)[:5]
    found = similar_cases(table, cases, truth, 1, page)
    for key in page:
        right = cases.index[(truth == 1) & cases["event"] & (cases["patient"] != cases["patient"][key])]
        gaps = pd.DataFrame(
            {name: [gap(table[name], key, other) for other in right] for name in table}, right
        )
        nearest = gaps.mean(axis=1).nsmallest(3)
        assert {match.key: match.distance for match in found[key]} == pytest.approx(dict(nearest), abs=1e-6)
        assert set(found[key][0].differ) == set(gaps.columns[gaps.loc[nearest.index[0]] > 0])


def test_a_rule_that_was_never_right_has_no_similar_cases():
    cases = scored([0, 0], [0.9, 0.8])
    assert similar_cases(cases[["score"]], cases, np.ones(2), 1, [10]) == {10: []}
