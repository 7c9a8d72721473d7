"""What advice is worth on real tables: the additive model beside scikit-learn's logistic regression."""

import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import Row, with_seconds
from learners.catalogue.additive.judging import AdviceJudge
from learners.cohort import Cohort, prepare
from learners.definition.prediction import PredictionDefinition
from learners.prediction import learning_curve
from learners.training import registry
from learners.training.cases import Cases

STUDIES = Path(__file__).resolve().parents[2] / "shared" / "studies" / "advice"
DRAWS = 20
LARGE = 500  # cases, so that 240 of them leave as many to test on
FEWEST_OF_A_CLASS = 5  # the peer's five inner folds need them

Scoring = Callable[[Cohort, np.ndarray, np.ndarray], np.ndarray]  # from training rows and test rows


@dataclass(frozen=True)
class Study:
    name: str
    cells: pd.DataFrame
    mapping: dict[str, Any]
    cohort: Cohort


def load(path: Path) -> Study:
    mapping = tomllib.loads(path.read_text())
    mapping["parameters"]["learner"] = "additive"
    cells = pd.read_csv(path.parent / mapping["data"]["cases"], dtype=str, keep_default_na=False)
    return Study(path.stem, cells, mapping, prepare(cells, PredictionDefinition.parse(mapping)))


def draws(cohort: Cohort, size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training rows drawn at random, and all the others."""
    rng = np.random.default_rng(size)
    for _ in range(DRAWS):
        rows = rng.permutation(len(cohort))
        while np.bincount(cohort.y[rows[:size]], minlength=2).min() < FEWEST_OF_A_CLASS:
            rows = rng.permutation(len(cohort))
        yield rows[:size], rows[size:]


def reversing(cases: Cases, share: float, seed: int) -> Cases:
    count = round(share * len(cases.advice))
    chosen = np.random.default_rng(seed).permutation(len(cases.advice))[:count]
    advice = [
        replace(piece, direction=-piece.direction) if place in chosen else piece
        for place, piece in enumerate(cases.advice)
    ]
    return replace(cases, advice=tuple(advice))


def additive(
    cohort: Cohort, train: np.ndarray, test: np.ndarray, *, advised: bool = True, reversed_share: float = 0
) -> np.ndarray:
    cases = reversing(cohort, reversed_share, seed=train[0]).keeping(variables=True, advice=advised)
    scorer = registry.named("additive").fit(cases.at(train), cohort.definition.parameters)
    return scorer.margin(cases.findings.at(test))


def logistic_cv(cohort: Cohort, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    model = make_pipeline(encoder, LogisticRegressionCV(scoring="neg_log_loss", solver="newton-cholesky"))
    X = cohort.table[list(cohort.variables)]
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X.iloc[train], cohort.y[train]).decision_function(X.iloc[test])


def mean_auc(studies: list[Study], size: int, scoring: Scoring) -> float:
    areas = [
        roc_auc_score(study.cohort.y[test], scoring(study.cohort, train, test))
        for study in studies
        for train, test in draws(study.cohort, size)
    ]
    return float(np.mean(areas))


def few_cases(studies: list[Study]) -> Iterator[Row]:
    large = [study for study in studies if len(study.cohort) >= LARGE]
    ours, seconds = with_seconds(partial(mean_auc, studies, 60, additive))
    peer, peer_seconds = with_seconds(partial(mean_auc, studies, 60, logistic_cv))
    fits = DRAWS * len(studies)
    yield Row(
        f"Train on 60 cases with the advice, {len(studies)} tables",
        seconds / fits,
        target="AUC 0.035 above the peer's",
        peer="`LogisticRegressionCV`",
        peer_seconds=peer_seconds / fits,
        note=f"mean AUC {ours:.3f} against {peer:.3f}",
    )
    on_large, seconds = with_seconds(partial(mean_auc, large, 60, additive))
    with_more = [f"{mean_auc(large, size, logistic_cv):.3f} with {size}" for size in (60, 120, 240)]
    yield Row(
        f"The same on the {len(large)} large tables",
        seconds / (DRAWS * len(large)),
        target="the peer's AUC with 120 cases; aim for 240",
        note=f"mean AUC {on_large:.3f}; the peer has {', '.join(with_more)}",
    )
    unadvised, seconds = with_seconds(partial(mean_auc, studies, 60, partial(additive, advised=False)))
    third, whole = (mean_auc(studies, 60, partial(additive, reversed_share=share)) for share in (1 / 3, 1))
    yield Row(
        "Train on 60 cases without advice, or with wrong advice",
        seconds / fits,
        target="wrong advice costs at most 0.01",
        note=f"mean AUC {unadvised:.3f} without, {third:.3f} with a third reversed, {whole:.3f} with all",
    )


def share_borne_out(studies: list[Study], *, shuffled: bool) -> float:
    rng = np.random.default_rng(0)
    found = []
    for study in studies:
        for train, _ in draws(study.cohort, 60):
            cases = study.cohort.at(train)
            if shuffled:
                cases = replace(cases, y=rng.permutation(cases.y))
            found.append(AdviceJudge(cases).log_bayes_factor() > np.log(5))
    return float(np.mean(found))


def borne_out(studies: list[Study]) -> Row:
    share, seconds = with_seconds(partial(share_borne_out, studies, shuffled=False))
    return Row(
        "Judge whether 60 cases bear the advice out",
        seconds / (DRAWS * len(studies)),
        target="at least 70% of draws; at most 5% if shuffled",
        note=f"{share:.0%} of draws; {share_borne_out(studies, shuffled=True):.1%} with the outcome shuffled",
    )


def learning_curves(studies: list[Study]) -> Row:
    timed = [with_seconds(partial(learning_curve, study.cells, study.mapping)) for study in studies]
    answers = Counter(curve.answer for curve, _ in timed)
    return Row(
        f"`learning_curve`, the slowest of {len(studies)} tables",
        max(seconds for _, seconds in timed),
        note=", ".join(f"{answer}: {count}" for answer, count in answers.most_common()),
    )


def measure() -> Iterator[Row]:
    studies = [load(path) for path in sorted(STUDIES.glob("*.toml"))]
    yield from few_cases(studies)
    yield borne_out(studies)
    yield learning_curves(studies)
