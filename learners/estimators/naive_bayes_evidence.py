"""What one variable adds to Naive Bayes's log-odds. A missing value, or an unknown level, adds nothing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from learners.estimators.columns import as_levels, as_numbers

LEAST_LIKELIHOOD = 1e-75


@dataclass(frozen=True)
class ByLevel:
    levels: np.ndarray
    log_ratio: np.ndarray

    def of(self, column: pd.Series) -> np.ndarray:
        codes, levels = as_levels(column)
        known = dict(zip(self.levels, self.log_ratio, strict=True))
        return np.array([*(known.get(level, 0.0) for level in levels), 0.0])[codes]


@dataclass(frozen=True)
class ByRange:
    cuts: np.ndarray  # a value equal to a cut falls below it
    log_ratio: np.ndarray

    def of(self, column: pd.Series) -> np.ndarray:
        values = as_numbers(column)
        return np.where(np.isfinite(values), self.log_ratio[np.searchsorted(self.cuts, values)], 0)


@dataclass(frozen=True)
class ByCurve:
    """Weka's normal curves, for non-events and for events, over values rounded to multiples of `step`."""

    step: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    def of(self, column: pd.Series) -> np.ndarray:
        rounded = np.rint(as_numbers(column) / self.step) * self.step
        return curve_evidence(rounded, float(self.step), self.mean[:, None], self.deviation[:, None])


Evidence = ByLevel | ByRange | ByCurve
_FORMS = {"levels": ByLevel, "cuts": ByRange, "step": ByCurve}


def curve_evidence(
    rounded: np.ndarray, step: float | np.ndarray, mean: np.ndarray, deviation: np.ndarray
) -> np.ndarray:
    """`mean` and `deviation` have the two classes on their first axis."""
    offset = rounded - mean
    # A plain difference loses the far upper tail. Weka's does too, and its scores are the reference.
    mass = ndtr((offset + step / 2) / deviation) - ndtr((offset - step / 2) / deviation)
    mass = np.maximum(mass, LEAST_LIKELIHOOD)
    return np.where(np.isfinite(rounded), np.log(mass[1] / mass[0]), 0)


def parameters_of(evidence: Evidence) -> int:
    """Two normal curves make a parabola of log-odds. Ranges or levels that were pooled count as one."""
    if isinstance(evidence, ByCurve):
        return 2
    return max(len(set(evidence.log_ratio.tolist())) - 1, 0)


def evidence_to_data(evidence: Evidence) -> dict[str, Any]:
    return {name: values.tolist() for name, values in vars(evidence).items()}


def evidence_from_data(data: dict[str, Any]) -> Evidence:
    form = next(form for key, form in _FORMS.items() if key in data)
    return form(
        **{key: np.array(values, object if key == "levels" else float) for key, values in data.items()}
    )
