"""A variable of the state and its value, as a physician reads them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Protocol

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary
from kb.records.vocabulary import drug_label
from learners.monitoring.state.variables import DRUG_COLUMNS, GENERAL, Wording


class StateVariables(Protocol):
    """A policy's `StateSpec`, or what a summary says of the state."""

    @property
    def dictionary(self) -> Dictionary: ...

    @property
    def computed_from(self) -> Mapping[str, tuple[str, ...]]:
        """For each computed variable of the titration state, the measured ones that it reads."""


def pulls_by_finding(pulls: pd.DataFrame, variables: StateVariables) -> pd.DataFrame:
    """A computed variable's pull joins that of the first one it reads: the dose, and not its logarithm."""
    findings = {name: reads[0] for name, reads in variables.computed_from.items()}
    summed: dict[str, np.ndarray] = {}
    for name in pulls:
        finding = findings.get(str(name), str(name))
        summed[finding] = summed.get(finding, 0) + pulls[name].to_numpy()
    return pd.DataFrame(summed, pulls.index)


def plain_label(name: str, dictionary: Dictionary) -> str:
    """Its label, without the key to any codes."""
    wording = _wording(name, dictionary)
    return wording.label if wording else dictionary[name].label or name


def meaning(name: str, value: float | str | None, dictionary: Dictionary) -> str | None:
    """What a value stands for, such as "yes" or "360 min or more". None where it speaks for itself."""
    wording = _wording(name, dictionary)
    if wording is None or not isinstance(value, float):
        return None
    return f"{value:g} {wording.unit} or more" if value == wording.ceiling else wording.codes.get(value)


def _wording(name: str, dictionary: Dictionary) -> Wording | None:
    """A study's own variable may have a like name, so the whole entry must be the state's."""
    return next((one for one in _wordings_of(name) if one.variable == dictionary[name]), None)


@lru_cache(maxsize=1024)
def _wordings_of(name: str) -> tuple[Wording, ...]:
    candidates = [GENERAL[name]] if name in GENERAL else []
    for ending, wording in DRUG_COLUMNS.items():
        if name.endswith(ending):
            candidates.append(wording.of(drug_label(name.removesuffix(ending))))
    return tuple(candidates)
