"""Each drug's figures, from its held-out rows. A baseline stands beside every one."""

import numpy as np
import pandas as pd

from learners.definition.monitoring import WAYS
from learners.metrics.multiclass import MatrixReport, matrix_report
from learners.metrics.patients import Patients
from learners.metrics.ranking import Area, Ranking, area, auc_difference, auc_interval
from learners.metrics.rates import rate, rate_difference
from learners.monitoring.evaluation.protocol import PROTOCOL
from learners.monitoring.learning.training import BASELINE
from learners.monitoring.summary.drugs import (
    MOVES,
    DirectionFigures,
    DirectionRival,
    Equivalence,
    InterventionFigures,
    Rival,
)


def direction_figures(rows: pd.DataFrame) -> DirectionFigures:
    patients = _patients(rows)
    interval = auc_interval(_area(rows, "score"), _went_up(rows), patients)
    return DirectionFigures(
        **dict(_matrix(rows, "recommended", tuple(WAYS))),
        data=_direction_rival(rows, "data") if _answers_all(rows, "data") else None,
        pressure=_direction_rival(rows, BASELINE),
        protocol=_direction_rival(rows, PROTOCOL) if _answers_all(rows, PROTOCOL) else None,
        patients=patients.count,
        too_few=None,
        auc=interval.value,
        auc_interval=interval,
    )


def intervention_figures(rows: pd.DataFrame) -> InterventionFigures:
    equivalence = _equivalence(rows)
    return InterventionFigures(
        **dict(_matrix(rows, "recommended", MOVES)),
        data=_rival(rows, "data", MOVES) if _answers_all(rows, "data") else None,
        pressure=_rival(rows, BASELINE, MOVES),
        protocol=_rival(rows, PROTOCOL, MOVES) if _answers_all(rows, PROTOCOL) else None,
        patients=_patients(rows).count,
        too_few=None,
        same_effects=equivalence.same_effects.count if equivalence.assessable else None,
        equivalence=equivalence,
    )


def _equivalence(rows: pd.DataFrame) -> Equivalence:
    patients = _patients(rows)
    assessable = (rows["same_effects"] >= 0).to_numpy()
    return Equivalence(
        same_pressure=rate((rows["same_pressure"] == 1).to_numpy(), assessable, patients),
        same_heart_rate=rate((rows["same_heart_rate"] == 1).to_numpy(), assessable, patients),
        same_effects=rate((rows["same_effects"] == 1).to_numpy(), assessable, patients),
        same_behaviour=rate(_agrees(rows, "recommended"), assessable, patients),
        assessable=int(assessable.sum()),
        not_assessable=int((~assessable).sum()),
        doctor_kept=rate((rows["actual"] == "keep").to_numpy(), assessable, patients),
    )


def _rival(rows: pd.DataFrame, arm: str, labels: tuple[str, ...]) -> Rival:
    column = f"recommended_{arm}"
    found = _matrix(rows, column, labels)
    everyone = np.ones(len(rows), bool)
    return Rival(
        accuracy=found.interval.count / found.n,
        interval=found.interval,
        matrix=found.matrix,
        opposite=found.opposite,
        kappa=found.kappa,
        gain=rate_difference(_agrees(rows, column), _agrees(rows, "recommended"), everyone, _patients(rows)),
    )


def _direction_rival(rows: pd.DataFrame, arm: str) -> DirectionRival:
    patients = _patients(rows)
    went_up = _went_up(rows)
    own = _area(rows, f"score_{arm}")
    interval = auc_interval(own, went_up, patients)
    return DirectionRival(
        **dict(_rival(rows, arm, tuple(WAYS))),
        auc=interval.value,
        auc_interval=interval,
        auc_gain=auc_difference(own, _area(rows, "score"), went_up, patients),
    )


def _answers_all(rows: pd.DataFrame, arm: str) -> bool:
    column = f"recommended_{arm}"
    return column in rows and bool(rows[column].notna().all())


def _matrix(rows: pd.DataFrame, column: str, labels: tuple[str, ...]) -> MatrixReport:
    return matrix_report(
        rows[column], rows["actual"], labels, rows["patient"].to_numpy(), opposites=tuple(WAYS)
    )


def _area(rows: pd.DataFrame, column: str) -> Area | None:
    return area(Ranking(_went_up(rows), rows[column].to_numpy()))


def _agrees(rows: pd.DataFrame, column: str) -> np.ndarray:
    return (rows[column] == rows["actual"]).to_numpy()


def _went_up(rows: pd.DataFrame) -> np.ndarray:
    return (rows["actual"] == "up").to_numpy()


def _patients(rows: pd.DataFrame) -> Patients:
    return Patients(rows["patient"], len(rows))
