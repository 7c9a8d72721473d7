"""The additive model beside InterpretML's boosting machine, cross-validated on whole real tables."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.metrics import brier_score_loss, roc_auc_score

from benchmarks.advice import STUDIES, Study, load
from benchmarks.harness import Row, with_processor_seconds
from learners import evaluate
from learners.cohort import Cohort


def boosting_machine(cohort: Cohort, fold: np.ndarray) -> np.ndarray:
    X = cohort.table[list(cohort.variables)]
    risk = np.empty(len(cohort))
    for label in np.unique(fold):
        held = fold == label
        with warnings.catch_warnings(action="ignore"):
            model = ExplainableBoostingClassifier(n_jobs=1).fit(X[~held], cohort.y[~held])
        risk[held] = model.predict_proba(X[held])[:, 1]
    return risk


def whole_tables(studies: list[Study]) -> Row:
    seconds = peer_seconds = 0.0
    ours, peers, slopes = [], [], []
    for study in studies:
        mapping = study.mapping | {"parameters": study.mapping["parameters"] | {"folds": 5}}
        evaluation = evaluate(study.cells, mapping)
        _, taken = with_processor_seconds(partial(evaluate, study.cells, mapping))
        seconds += taken
        peer_risk, taken = with_processor_seconds(
            partial(boosting_machine, study.cohort, evaluation.scores["fold"].to_numpy())
        )
        peer_seconds += taken
        for figures, risk in ((ours, evaluation.scores["data_rules"]), (peers, peer_risk)):
            figures.append((roc_auc_score(study.cohort.y, risk), brier_score_loss(study.cohort.y, risk)))
        slopes.append(evaluation.summary["arms"]["data_rules"]["calibration"]["slope"]["value"])
    (auc, brier), (peer_auc, peer_brier) = np.mean(ours, axis=0), np.mean(peers, axis=0)
    return Row(
        f"`learners.evaluate` on all {len(studies)} whole tables, five folds",
        seconds,
        target="better AUC and Brier score, 50× faster, slopes 0.85 to 1.15",
        peer="InterpretML's boosting machine",
        peer_seconds=peer_seconds,
        note=f"mean AUC {auc:.3f} against {peer_auc:.3f}; Brier score {brier:.4f} against {peer_brier:.4f}; "
        f"calibration slopes {min(slopes):.2f} to {max(slopes):.2f}",
    )


def measure() -> Iterator[Row]:
    yield whole_tables([load(path) for path in sorted(STUDIES.glob("*.toml"))])
