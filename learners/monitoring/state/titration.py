"""The titration state: what a nurse weighs when adjusting an infusion, in a form that suits a linear model.

Each drug is titrated to one vital sign. The sign's distance from its aim counts for less as the reading ages,
and differently once the dose has been changed in answer to it. The drug's last change fades likewise.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from kb.frozen import Frozen
from learners.definition.monitoring import TITRATION_VITALS, Target

FADING_MINUTES = 30


class WorkingRange(Frozen):
    """A vital sign beyond `low` or `high` says no more about a dose than one that stands there."""

    low: float
    aim: float
    high: float

    def held(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, self.low, self.high)

    def gap(self, values: np.ndarray) -> np.ndarray:
        return self.held(values) - self.aim


# These shape the models' inputs and are no targets. Only the two arterial ranges have been measured.
_USUAL_RANGES: dict[str, tuple[float, float, float]] = {
    "map": (50, 72, 100),
    "sap": (70, 115, 160),
    "dap": (35, 55, 85),
    "hr": (50, 90, 140),
    "cvp": (2, 10, 20),
    "mpap": (10, 25, 45),
    "spap": (15, 35, 70),
    "dpap": (5, 15, 35),
}


def working_range(vital: str, target: Target) -> WorkingRange | None:
    """A study's own vital sign aims at the middle of its target, and has no range without one."""
    if vital in _USUAL_RANGES:
        low, aim, high = _USUAL_RANGES[vital]
        return WorkingRange(low=low, aim=aim, high=high)
    if target.low is None or target.high is None:
        return None
    aim = (target.low + target.high) / 2
    width = target.high - target.low
    return WorkingRange(low=aim - width, aim=aim, high=aim + width)


@dataclass(frozen=True)
class Feature:
    """A variable that is computed from measured ones."""

    name: str
    detail: str  # what its label adds to that of the first variable that it reads
    reads: tuple[str, ...]
    compute: Callable[..., np.ndarray]  # from the values of `reads`


def features_of(drug: str, sign: str, ranges: Mapping[str, WorkingRange]) -> Iterator[Feature | str]:
    """The titration state of a drug with this sign. A text names a variable that is taken as measured."""
    for vital in dict.fromkeys([sign, *TITRATION_VITALS]):
        yield vital if vital == "hr" else _held(vital, ranges[vital])
    gap = ranges[sign].gap
    age = f"{sign}_age"
    last_change = f"{drug}_last_change"
    since = f"{drug}_minutes_since_change"
    yield Feature(
        f"{sign}_fresh_gap",
        detail=f"less {ranges[sign].aim:g}, fading as the reading ages",
        reads=(sign, age),
        compute=lambda value, age: gap(value) * _faded(age),
    )
    yield Feature(
        f"{drug}_answered_gap",
        detail=f"less {ranges[sign].aim:g}, if {drug} was changed after the reading",
        reads=(sign, age, since),
        compute=lambda value, age, since: gap(value) * (since < age),
    )
    yield last_change
    yield Feature(
        f"{drug}_fresh_change",
        detail="fading with time",
        reads=(last_change, since),
        compute=lambda way, since: way * _faded(since),
    )
    yield Feature(f"{drug}_log_minutes", "as a logarithm", (since,), np.log1p)
    yield Feature(f"{drug}_log_dose", "as a logarithm", (drug,), _log_dose)


def _held(vital: str, limits: WorkingRange) -> Feature:
    detail = f"held within {limits.low:g} to {limits.high:g}"
    return Feature(f"{vital}_held", detail, (vital,), limits.held)


def _faded(minutes: np.ndarray) -> np.ndarray:
    return np.exp(-minutes / FADING_MINUTES)


def _log_dose(dose: np.ndarray) -> np.ndarray:
    """Missing while the drug is off."""
    return np.log(np.where(dose > 0, dose, np.nan))
