import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from learners.metrics.multiclass import expert_report, matrix_report

LABELS = ("up", "keep", "down")
DOBUTAMINE = [[46, 32, 3], [50, 197, 54], [5, 30, 56]]
ADRENALINE = [[23, 22, 3], [21, 310, 15], [4, 34, 41]]


def answers(matrix):
    return np.array(LABELS)[np.indices((3, 3)).reshape(2, 9).repeat(np.ravel(matrix), axis=1)]


@pytest.mark.parametrize(
    ("matrix", "right", "keep", "opposite"), [(DOBUTAMINE, 63, 55, 8), (ADRENALINE, 79, 77, 7)]
)
def test_figure_5_follows_from_its_counts(matrix, right, keep, opposite):
    recommended, actual = answers(matrix)
    found = matrix_report(recommended, actual, LABELS, opposites=("up", "down"))
    assert (found.n, np.array(found.matrix).tolist(), round(100 * found.accuracy)) == (473, matrix, right)
    assert (found.commonest.label, round(100 * found.commonest.value)) == ("keep", keep)
    assert found.opposite.count == opposite
    assert found.standard_error == pytest.approx(stats.sem(recommended == actual, ddof=0))


def test_kappa_equals_statsmodels():
    found, expected = matrix_report(*answers(DOBUTAMINE), LABELS).kappa, cohens_kappa(DOBUTAMINE)
    interval = stats.t.interval(0.95, 472, expected.kappa, expected.std_kappa)
    assert (found.low, found.high) == pytest.approx(interval)


def test_perfect_agreement_on_few_cases_is_not_certain():
    kappa = matrix_report(LABELS * 2, LABELS * 2, LABELS).kappa
    assert kappa.value == 1
    assert kappa.low < 0.5


def test_model_and_expert_are_paired_on_the_cases_that_only_one_got_right():
    actual = ["up"] * 20
    model, expert = ["up"] * 18 + ["down"] * 2, ["keep"] * 9 + ["up"] * 10 + ["down"]
    found = expert_report(model, expert, actual, LABELS)
    assert (found.difference.gained, found.difference.lost) == (9, 1)
    assert found.difference.p_value == pytest.approx(stats.binomtest(9, 10).pvalue)
    assert (found.agreement.count, found.differ) == (10, (*range(9), 18))


@pytest.mark.parametrize("given", [[], [True], [True, True]])
def test_a_reading_just_begun_has_no_kappa(given):
    found = expert_report(given, given, given, (True, False))
    assert found.kappa.value is None


def test_an_unknown_answer_is_an_error():
    with pytest.raises(ValueError, match="must be one of"):
        matrix_report(["sideways"], ["up"], LABELS)
