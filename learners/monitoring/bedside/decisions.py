"""What a policy would do in each state, before any check against the knowledge base."""

from typing import Literal

import numpy as np
import pandas as pd

from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import WAYS
from learners.monitoring.learning.policy import Policy, Proposal
from learners.monitoring.state.values import is_running
from learners.monitoring.state.variables import JUMP

Move = Literal["up", "keep", "down", "start", "none"]
_SUDDEN = 2  # times the smallest relevant change
_ADULT = 18  # years
_OVERDOSE = 2  # times the maximum

# Why a drug gets its answer, with the answer that goes with it. The first that applies counts.
CAUSES: dict[str, tuple[Move, str]] = {
    "not_learned": ("none", "Too few changes of this drug were recorded to learn from."),
    "stale": ("none", "A reading that the model needs is missing or too old."),
    "child": ("none", "The patient is younger than any whom the model learned from."),
    "sudden": ("none", "A reading is implausible or has only just jumped, so it may be an artefact."),
    "overdose": (
        "none",
        "A dose is over twice its maximum. Check the pump, and the unit that was charted.",
    ),
    "both": ("keep", "The findings point both ways."),
    "neither": ("keep", "The model sees no reason for a change."),
    "at_maximum": ("keep", "The findings point up, but the dose has reached its maximum."),
    "not_now": ("keep", "The findings lean towards a change, but it is not a likely time for one."),
    "awaited": (
        "keep",
        "The dose has just been changed, and no pressure reading shows its effect yet.",
    ),
    "no_dose": ("none", "The findings point to starting this drug, but no starting dose is known to check."),
    "start": (
        "start",
        "The findings point to starting this drug, and it is a likely time for a change.",
    ),
    "up": ("up", "The findings point up, and it is a likely time for a change."),
    "down": ("down", "The findings point down, and it is a likely time for a change."),
}
_MOVES = pd.CategoricalDtype(["up", "keep", "down", "start", "none"])


def sudden(policy: Policy, state: pd.DataFrame) -> pd.DataFrame:
    """A column per vital sign that the policy reads: whether its last reading has still to be confirmed."""
    jumped = {
        name: state[name + JUMP].abs() > _SUDDEN * vital.min_change
        for name, vital in complete_vitals(policy.definition.vitals).items()
        if vital.min_change and name + JUMP in policy.names
    }
    return pd.DataFrame(jumped, index=state.index)


def overdosed(policy: Policy, state: pd.DataFrame) -> pd.DataFrame:
    """A column per drug: whether its rate is far beyond those learned from, as with a wrong unit."""
    limits = {drug: _OVERDOSE * (dosing.maximum or np.inf) for drug, dosing in policy.dosing.items()}
    return state[list(limits)] > list(limits.values())


def is_child(policy: Policy, state: pd.DataFrame) -> np.ndarray:
    """Whether the patient is a child, and younger than any whom the policy learned from."""
    return state["age"].to_numpy() < min(policy.youngest, _ADULT)


def decide(policy: Policy, drug: str, state: pd.DataFrame, proposal: Proposal | None) -> pd.DataFrame:
    """The `answer` for each state, with its `cause`, its `sign` and the dose `after` it."""
    nowhere = np.zeros(len(state), bool)
    sign = proposal.sign if proposal else nowhere.astype(np.int8)
    is_off = ~is_running(state, drug)
    applies = {
        "not_learned": nowhere | (proposal is None),
        "stale": ~policy.is_fresh(state),
        "child": is_child(policy, state),
        "sudden": sudden(policy, state).to_numpy(bool).any(axis=1),
        "overdose": overdosed(policy, state).to_numpy(bool).any(axis=1),
        "both": proposal.both if proposal else nowhere,
        "neither": sign == 0,
        "at_maximum": (sign > 0) & policy.at_maximum(drug, state),
        "not_now": ~_is_timely(policy, drug, state, sign),
        "awaited": policy.awaits_effect(drug, state),
        "no_dose": is_off & np.isnan(policy.dose_after(drug, state, sign)),
        "start": is_off,
        "up": sign > 0,
        "down": sign < 0,
    }
    cause = np.argmax([applies[name] for name in CAUSES], axis=0)
    answer = np.array([move for move, _ in CAUSES.values()])[cause]
    sign = np.where(np.isin(answer, ["keep", "none"]), 0, sign).astype(np.int8)
    columns = {
        "answer": pd.Categorical(answer, dtype=_MOVES),
        "cause": pd.Categorical.from_codes(cause, pd.Index(list(CAUSES))),
        "sign": sign,
        "after": policy.dose_after(drug, state, sign),
    }
    return pd.DataFrame(columns, state.index)


def _is_timely(policy: Policy, drug: str, state: pd.DataFrame, sign: np.ndarray) -> np.ndarray:
    """Whether the gate of the proposed way lets the proposal through."""
    timely = np.zeros(len(state), bool)
    for way, towards in WAYS.items():
        gate = policy.model(drug, f"time_{way}")
        if gate and (sign == towards).any():
            timely |= (sign == towards) & gate.acts(gate.score(state))
    return timely
