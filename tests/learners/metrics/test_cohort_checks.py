import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from learners.metrics.cohort_table import cohort_table
from learners.metrics.giveaways import giveaways
from learners.metrics.groups import groups_of
from learners.metrics.sample_size import count_parameters, cox_snell, riley_criteria, sample_size
from learners.metrics.subgroups import subgroup_report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def unrelated(cases=600, seed=0):
    """Every type of column, none of which says anything of the outcome."""
    rng = np.random.default_rng(seed)
    columns = {
        "age": np.where(rng.random(cases) < 0.1, np.nan, rng.normal(60, 12, cases)),
        "site": pd.Categorical(rng.choice(["north", "south", None], cases), ["north", "south", "unused"]),
        "seen": pd.to_datetime(rng.integers(14_000, 16_000, cases), unit="D").where(rng.random(cases) < 0.9),
        "note": pd.array([f"note {row}" if row else "" for row in range(cases)], dtype="str"),
        "empty": np.nan,
        "constant": 1.0,
    }
    return pd.DataFrame(columns, index=np.arange(cases)[::-1] * 3), rng.random(cases) < 0.25, rng


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (np.arange(30.0, 90), ["under 50", "50 to under 70", "70 or more"]),
        ([0.0] * 90 + list(range(1, 11)), ["under 1", "1 or more"]),
        ([3.0, 1.0, np.nan, 2.5], ["1", "2.5", "3"]),
        (np.arange(9) / 1000, ["under 0.003", "0.003 to under 0.006", "0.006 or more"]),
        (
            pd.date_range("2020-01-01", periods=9),
            ["before 2020-01-04", "2020-01-04 to before 2020-01-07", "2020-01-07 or later"],
        ),
    ],
)
def test_numbers_and_dates_are_cut_where_a_person_would(values, labels):
    assert groups_of(pd.Series(values))[1] == labels


def test_subgroups_share_out_every_case():
    table, y, rng = unrelated()
    score = rng.random(len(y))
    found = {each.variable: each.groups for each in subgroup_report(table, y, score, score > 0.5, None)}
    assert {sum(group.cases for group in groups) for groups in found.values()} == {600}
    assert [group.label for group in found["site"]] == ["north", "south", "not recorded"]
    assert found["note"][-2].label == "588 rarer values"
    south = (table["site"] == "south").to_numpy()
    assert found["site"][1].auc == pytest.approx(roc_auc_score(y[south], score[south]))
    youngest = found["age"][0]
    assert youngest.cases == (table["age"] < float(youngest.label.split()[1])).sum()


def test_the_cohort_table_equals_pandas():
    table, y, _ = unrelated()
    age, site, seen, *_ = cohort_table(table, y)
    quartiles = table["age"][y].quantile([0.25, 0.5, 0.75]).tolist()
    assert [age.events.q1, age.events.median, age.events.q3] == pytest.approx(quartiles)
    assert age.all.missing == table["age"].isna().sum()
    assert list(site.non_events.counts) == table["site"][~y].value_counts()[list(site.levels)].tolist()
    assert seen.all.min == str(table["seen"].min().date())


def test_giveaways_are_found_in_values_and_in_gaps():
    table, y, rng = unrelated()
    table["size_at_surgery"] = -5.0 * y + rng.normal(size=600)
    table["out_of_range"] = 6.0 * y * rng.choice([-1, 1], 600) + rng.normal(size=600)
    table["pathology"] = pd.Categorical(np.where(y ^ (rng.random(600) < 0.02), "carcinoma", "other"))
    table["grade"] = np.where(y & (rng.random(600) < 0.7), 2.0, np.nan)
    table["merely_useful"] = 1.2 * y + rng.normal(size=600)
    assert {each.variable: each.through for each in giveaways(table, y)} == {
        "size_at_surgery": "values",
        "out_of_range": "values",
        "pathology": "values",
        "grade": "missing",
    }


def test_small_tables_of_noise_give_nothing_away():
    assert not any(giveaways(*unrelated(50, seed)[:2]) for seed in range(50))


def test_in_a_small_study_an_honest_finding_gives_nothing_away_and_a_perfect_one_does():
    rng = np.random.default_rng(0)
    y = np.arange(30) < 15
    honest = pd.DataFrame({f"x{number}": 1.5 * y + rng.normal(size=30) for number in range(100)})  # AUC 0.86
    found = giveaways(honest.assign(stay=10.0 * y + rng.random(30)), y)
    assert [each.variable for each in found] == ["stay"]


def test_rileys_worked_example():
    """The figures are those of the example in the manual of the pmsampsize package."""
    assert riley_criteria(0.174, 24, 0.288).to_data() == {
        "shrinkage": 623,
        "optimism": 662,
        "overall_risk": 221,
    }
    assert cox_snell(0.89, 0.174) == pytest.approx(0.29, abs=0.005)


def test_sixty_patients_are_too_few_even_if_they_were_ordered_perfectly():
    assert not sample_size(60, 1 / 6, 12, 1.0).enough
    assert sample_size(5000, 1 / 6, 12, 0.75).enough
    assert sample_size(60, 0, 12, None) is None


def test_parameters_count_the_levels_that_occur():
    assert count_parameters(unrelated()[0].drop(columns="note")) == 3
