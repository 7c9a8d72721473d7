"""Learning curves with and without the advice: how well a learner ranks unseen cases after so many."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from learners.estimators.one_thread import on_one_thread
from learners.metrics.estimates import Codes, Floats
from learners.metrics.ranking import Ranking, area
from learners.progress import Progress
from learners.training import registry
from learners.training.cases import Cases
from learners.training.censored import completed
from learners.training.folds import patient_folds
from learners.training.settings import Settings

FOLDS = 5
FEWEST_OF_AN_OUTCOME = 10  # patients, so that every fold can be tested on two of them
FEWEST_TO_TRAIN_ON = 4  # patients with the rarer outcome
SIZES = (15, 30, 60, 120, 240, 480, 960, 1920, 3840)
MOST_CASES = 20_000  # of a larger table, the patients are a random sample
MOST_TRAINING_CASES = 4_000
MOST_TRAINING_CELLS = 200_000
# Most of what sets a training set apart lies in its combination of patients, and averages out. In
# simulated studies, this share of it gave differences between the curves their 95% coverage.
OWED_TO_SINGLE_PATIENTS = 0.25
REPEATS = (2, 6)  # the fewest and the most
CELLS_FOR_ALL_REPEATS = 120_000  # a repeat's largest training set takes its cases × variables of these


@dataclass(frozen=True)
class MeasuredCurves:
    sizes: Codes  # in patients, rising
    auc: Floats  # without the advice at each size, and then with it
    covariance: Floats  # of `auc` among studies of other patients; it holds for differences, not levels
    draws: int  # how many models stand behind each figure


@dataclass(frozen=True)
class _Draw:
    test: Codes  # rows
    turn: Floats  # for each case, how many patients are taken for training before its own; inf if tested


@on_one_thread()
def measure_curves(cases: Cases, settings: Settings, progress: Progress) -> MeasuredCurves | None:
    """None if the patients are too few. Each draw tests one fold, and trains on ever more of the others."""
    cases = _bounded(cases, settings.seed)
    patient = np.unique(cases.patient, return_inverse=True)[1]
    sizes = _sizes(cases, patient)
    if len(sizes) < 2:
        return None
    cells = sizes[-1] * len(cases) / (patient.max() + 1) * max(len(cases.variables), 1)
    repeats = int(np.clip(CELLS_FOR_ALL_REPEATS // cells, *REPEATS))
    draws = list(_draws(cases, patient, repeats, settings.seed))
    learner = registry.named(settings.learner)
    points = [
        (cases.keeping(variables=True, advice=advised), size) for advised in (False, True) for size in sizes
    ]
    censoring = cases.as_patients.censoring
    weight = censoring.handed_on if censoring else None
    areas = np.empty((len(draws), len(points)))
    influence = np.zeros((len(points), len(cases)))
    for done, draw in enumerate(draws):
        for place, (arm, size) in enumerate(points):
            progress(done / len(draws), "Training on fewer cases, with and without the advice")
            scorer = learner.fit(completed(arm.at(np.flatnonzero(draw.turn < size)), settings), settings)
            margin = scorer.margin(arm.findings.at(draw.test))
            found = area(Ranking(cases.y[draw.test], margin, None if weight is None else weight[draw.test]))
            assert found is not None
            areas[done, place] = found.value
            influence[place, draw.test] += found.influence / len(draws)
    if censoring:
        influence = np.array([censoring.influence(row) for row in influence])
    covariance = _covariance(areas, influence * _unbiased(cases, patient), draws, patient, np.tile(sizes, 2))
    return MeasuredCurves(sizes, areas.mean(axis=0), covariance, len(draws))


def _bounded(cases: Cases, seed: int) -> Cases:
    if len(cases) <= MOST_CASES:
        return cases
    shuffled = np.random.default_rng(seed).permutation(cases.patient.max() + 1)
    fits = np.cumsum(np.bincount(cases.patient)[shuffled]) <= MOST_CASES
    return cases.at(np.flatnonzero(np.isin(cases.patient, shuffled[fits])))


def _patients_by_outcome(cases: Cases, patient: Codes) -> Codes:
    """How many have a non-event, and how many an event."""
    return np.array([len(np.unique(patient[(cases.y == side) & cases.known])) for side in (False, True)])


def _strata(cases: Cases, patient: Codes) -> Codes:
    """For each patient, 1 if any of their cases has the rarer outcome; 2 if none has a known one."""
    is_rarer = (cases.y == np.argmin(_patients_by_outcome(cases, patient))) & cases.known
    return np.where(np.bincount(patient, cases.known) > 0, np.bincount(patient, is_rarer) > 0, 2)


def _sizes(cases: Cases, patient: Codes) -> Codes:
    """Doubling from the fewest patients that can be learnt from, and ending with the most that fit."""
    fewest = _patients_by_outcome(cases, patient).min()
    if fewest < FEWEST_OF_AN_OUTCOME:
        return np.empty(0, int)
    patients = patient.max() + 1
    most_cases = min(MOST_TRAINING_CASES, MOST_TRAINING_CELLS / max(len(cases.variables), 1))
    largest = int(patients * min(1 - 1 / FOLDS, most_cases / len(cases)))
    smallest = max(FEWEST_TO_TRAIN_ON * patients / fewest, min(largest / 8, 30))
    sizes = [size for size in SIZES if smallest <= size < largest / 1.3]
    return np.array([*sizes, largest])


def _draws(cases: Cases, patient: Codes, repeats: int, seed: int) -> Iterator[_Draw]:
    """However few patients are taken for training, they have the rarer outcome as often as all do."""
    random = np.random.default_rng([seed, 2])
    strata = _strata(cases, patient)
    for _ in range(repeats):
        fold = patient_folds(cases.y, patient, FOLDS, int(random.integers(2**31)))
        for label in range(1, FOLDS + 1):
            test = np.flatnonzero(fold == label)
            if len(np.unique(cases.y[test][cases.known[test]])) < 2:  # a fold can lack an outcome
                continue
            others = random.permutation(np.unique(patient[fold != label]))
            place = np.empty(len(others))
            for stratum in (strata[others] == kind for kind in range(max(strata.max() + 1, 2))):
                members = np.count_nonzero(stratum)
                place[stratum] = (np.arange(members) + random.random()) / max(int(members), 1)
            turn = np.full(len(strata), np.inf)
            turn[others[np.argsort(place)]] = np.arange(len(others))
            yield _Draw(test, turn[patient])


def _unbiased(cases: Cases, patient: Codes) -> Floats:
    """DeLong's components are taken about their own fold's mean, which makes them too small."""
    in_a_fold = _patients_by_outcome(cases, patient) / FOLDS
    return np.sqrt(in_a_fold / (in_a_fold - 1))[cases.y.astype(int)]


def _covariance(areas: Floats, influence: Floats, draws: list[_Draw], patient: Codes, sizes: Codes) -> Floats:
    """The luck of which patients were there to be tested, which to be trained on, and which were drawn.

    Draws differ by their training patients, once the effect of their test patients is taken out. Training
    sets that each take a share of all the patients pass at most that share of their variance to the mean.
    """
    by_patient = np.array([np.bincount(patient, row) for row in influence])
    of_test_patients = np.array([FOLDS * influence[:, draw.test].sum(axis=1) for draw in draws])
    between_draws = np.cov(areas - of_test_patients, rowvar=False)
    shares = np.minimum.outer(sizes, sizes) / (patient.max() + 1)
    passed_on = OWED_TO_SINGLE_PATIENTS * shares + 1 / len(draws)
    return by_patient @ by_patient.T + between_draws * passed_on
