"""Whole iterations of prediction studies, beside the same cross-validation in scikit-learn."""

import subprocess
import sys
import tomllib
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ableapp.files import read_table
from benchmarks.advice import logistic_cv
from benchmarks.harness import Row, best_of, with_seconds
from benchmarks.simulated import Simulated
from learners import evaluate
from learners.cohort import Cohort, prepare
from learners.definition.prediction import PredictionDefinition
from learners.metrics.ranking import Ranking, area
from learners.prediction.folds import draw_folds
from learners.training.crossval import CrossValidation

ROOT = Path(__file__).resolve().parents[1]
STUDIES = ROOT.parent / "shared" / "studies"


def lean_bayes(simulated: Simulated, table: pd.DataFrame) -> list[tuple[float, np.ndarray]]:
    """Three arms, and the model without each rule, on arrays."""
    y = table["event"].to_numpy()
    weight = np.where(y, 9, 1)
    numbers = table[simulated.number_names].to_numpy()
    rules = [(table[number] > cut) & (table[level] == "a") for number, cut, level in simulated.rule_parts()]
    codes = np.column_stack([*(table[name].cat.codes for name in simulated.category_names), *rules])
    every = np.arange(codes.shape[1])
    of_data, of_rules = np.split(every, [simulated.categories])
    folds = list(StratifiedKFold(10).split(numbers, y))
    results = []
    for columns in [of_data, of_rules, every, *(np.delete(every, rule) for rule in of_rules)]:
        X = codes[:, columns]
        log_odds = np.empty(len(y))
        for train, held in folds:
            joint = CategoricalNB().fit(X[train], y[train], weight[train]).predict_joint_log_proba(X[held])
            if columns is not of_rules:
                normal = GaussianNB().fit(numbers[train], y[train], weight[train])
                joint += normal.predict_joint_log_proba(numbers[held]) - np.log(normal.class_prior_)
            log_odds[held] = joint[:, 1] - joint[:, 0]
        results.append((roc_auc_score(y, log_odds), confusion_matrix(y, log_odds > 0)))
    return results


def same_work(cohort: Cohort) -> list[object]:
    """ABLe's part that the lean script also does, from cases that have been read and checked already."""
    [fold] = draw_folds(cohort.table, cohort)
    held = CrossValidation(cohort, cohort.definition.parameters).run(fold, without_rules=True)
    models = [*held.scores.values(), *held.without]
    return [(area(Ranking(cohort.y, one)), np.bincount(2 * cohort.y + held.acts_on(one))) for one in models]


def sparse_logistic_cv(cohort: Cohort, fold: np.ndarray) -> float:
    """The fastest way that we found: sparse, with rare levels pooled as ABLe pools them. Returns the AUC."""
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", max_categories=51),
        sparse_threshold=1,
    )
    model = make_pipeline(encoder, LogisticRegressionCV(scoring="neg_log_loss"))
    X = cohort.table[list(cohort.variables)]
    with warnings.catch_warnings(action="ignore"):
        margins = cross_val_predict(model, X, cohort.y, cv=PredefinedSplit(fold), method="decision_function")
    return roc_auc_score(cohort.y, margins)


def readmission(path: Path) -> Iterator[Row]:
    study = tomllib.loads(path.read_text())
    cells = read_table(path.parent / study["data"]["cases"]).cells
    cohort = prepare(cells, PredictionDefinition.parse(study))
    fold = evaluate(cells, study).scores["fold"].to_numpy()
    _, one_fold = with_seconds(partial(logistic_cv, cohort, fold != 1, fold == 1))
    peer_auc, sparse_seconds = with_seconds(partial(sparse_logistic_cv, cohort, fold))
    for learner, ratio in (("additive", 30), ("logistic", 30), ("svm", 10)):
        with_learner = study | {"parameters": study["parameters"] | {"learner": learner}}
        evaluation, seconds = with_seconds(partial(evaluate, cells, with_learner))
        yield Row(
            f"`learners.evaluate`, the readmission table, `{learner}`",
            seconds,
            target=f"{ratio}× the peer",
            peer="`LogisticRegressionCV`",
            peer_seconds=10 * one_fold,
            note=f"AUC {evaluation.result.main.auc:.3f}. The sparse peer takes {sparse_seconds:.1f} s, "
            f"{sparse_seconds / seconds:.1f} times as long, for {peer_auc:.3f}",
        )


def measure() -> Iterator[Row]:
    yield from readmission(STUDIES / "readmission.toml")
    for cases, runs in ((1_000, 5), (100_000, 2)):
        simulated = Simulated(cases, numbers=5, categories=20, missing=0)
        table = simulated.table()
        peer_seconds = best_of(partial(lean_bayes, simulated, table), runs)
        for method in ("reweight", "threshold"):
            study = simulated.study(learner="naive_bayes", cost_method=method)
            cohort = partial(prepare, table, PredictionDefinition.parse(study))
            of_same_work = min(with_seconds(partial(same_work, cohort()))[1] for _ in range(runs))
            yield Row(
                f"`learners.evaluate`, `naive_bayes` with `{method}`, {cases:,} cases",
                best_of(partial(evaluate, table, study), runs),
                target="10× the peer",
                peer="a lean script",
                peer_seconds=peer_seconds,
                note=f"{peer_seconds / of_same_work:.0f}× in the work that the script also does",
            )
    for name, target in (("mammography", "2 s"), ("heart", ""), ("readmission", "10 s")):
        command = [sys.executable, "manage.py", "evaluate", STUDIES / f"{name}.toml", "--no-learning-curve"]
        seconds = best_of(partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True), runs=2)
        yield Row(f"`able evaluate {name}.toml`, from a cold start", seconds, target=target)
