"""Choosing the kernel and C on inner folds of the training cases."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from learners.catalogue.matrix.cases import InnerModels, TrainingMatrix
from learners.estimators.kernel import KERNEL_CASES
from learners.estimators.linear import squared_length
from learners.estimators.weighting import Weighting
from learners.training.calibration import calibrate
from learners.training.scorer import Tuned
from learners.training.settings import Settings

TUNING_CASES = 5_000
TRIAL_CASES = 300  # of each class, at most
LARGE = 10_000  # cases
WIDE = 100  # a case's squared length, to which each variable adds about 1
C_GRID = {"linear": (0.01, 0.1, 1.0, 10.0), "rbf": (0.1, 1.0, 10.0)}
_TRIAL = (Tuned("linear", 0.1), Tuned("rbf", 1.0))
_CLEARLY = 3  # standard errors: a monitoring iteration holds hundreds of such trials


class _Trial(NamedTuple):
    setting: Tuned
    models: InnerModels
    losses: np.ndarray  # of each case, held out


def tune(
    matrix: TrainingMatrix, settings: Settings, sample: np.ndarray, inner: np.ndarray
) -> tuple[Tuned, InnerModels]:
    """The best setting, and its models of the inner cases.

    `sample` gives the inner fold of each of the first cases, which choose; `inner` that of as many or more.
    """
    candidates = _candidates(matrix, settings, sample)
    if len(candidates) == 1:
        return candidates[0], matrix.inner_models(candidates[0], inner)
    choosers = matrix.rows(slice(len(sample)))
    # The sample stands for all the training cases, so that C means the same for both.
    choosers = replace(choosers, weight=choosers.weight * len(matrix) / len(choosers))
    best = min(_trials(choosers, candidates, sample, settings), key=lambda trial: trial.losses.sum())
    if len(choosers) == len(matrix):
        return best.setting, best.models
    return best.setting, matrix.inner_models(best.setting, inner, near=best.models.last)


def _trials(
    matrix: TrainingMatrix, candidates: list[Tuned], parts: np.ndarray, settings: Settings
) -> Iterator[_Trial]:
    """A larger C takes longer, so a kernel's trials end once it has clearly begun to overfit."""
    losses_of = _own_losses if settings.reweights else _calibrated_losses
    for _, of_kernel in groupby(candidates, lambda setting: setting.kernel):
        last = None
        for setting in of_kernel:
            models = matrix.inner_models(setting, parts, near=last.models.last if last else None)
            trial = _Trial(setting, models, losses_of(matrix, models.margins))
            yield trial
            if last and _is_clearly_lower(last.losses, trial.losses):
                break
            last = trial


def _candidates(matrix: TrainingMatrix, settings: Settings, parts: np.ndarray) -> list[Tuned]:
    kernels: list[str] = [settings.kernel]
    if settings.kernel == "tuned":
        may_curve = len(matrix) <= KERNEL_CASES and _curves_promise(matrix, parts)
        kernels = ["linear", "rbf"] if may_curve else ["linear"]
    if settings.C:
        return [Tuned(kernel, settings.C) for kernel in kernels]
    return [Tuned(kernel, C / _scale(matrix, kernel)) for kernel in kernels for C in C_GRID[kernel]]


def _scale(matrix: TrainingMatrix, kernel: str) -> int:
    """The loss weighs more with more cases, and a linear model overfits sooner with more variables."""
    is_large = len(matrix) >= LARGE
    is_wide = kernel == "linear" and squared_length(matrix.X) >= WIDE
    return 10 ** (is_large + is_wide)


def _own_losses(matrix: TrainingMatrix, margins: np.ndarray) -> np.ndarray:
    return matrix.solver.loss(np.where(matrix.y, 1, -1) * margins) * matrix.costs()


def _calibrated_losses(matrix: TrainingMatrix, margins: np.ndarray) -> np.ndarray:
    """Each case's log loss, once the held-out margins are calibrated."""
    log_odds = calibrate(margins[None], matrix.y)[0].log_odds(margins)
    return np.logaddexp(0, -np.where(matrix.y, 1, -1) * log_odds) * matrix.weight


def _curves_promise(matrix: TrainingMatrix, parts: np.ndarray) -> bool:
    """Whether the RBF kernel clearly beats the linear one on a few cases of each class.

    It is far slower, explains its scores only roughly and holds patients' rows, so it must earn its place.
    """
    sides = [np.flatnonzero(matrix.y[: len(parts)] == side) for side in (False, True)]
    rows = np.concatenate([side[:: math.ceil(len(side) / TRIAL_CASES)] for side in sides])
    trial = replace(matrix.rows(rows), weight=np.ones(len(rows)), weighting=Weighting("balanced"))
    linear, curved = (
        _calibrated_losses(trial, trial.inner_models(setting, parts[rows]).margins) for setting in _TRIAL
    )
    return _is_clearly_lower(curved, linear)


def _is_clearly_lower(losses: np.ndarray, others: np.ndarray) -> bool:
    gain = others - losses
    return bool(gain.mean() > _CLEARLY * gain.std() / np.sqrt(len(gain)))
