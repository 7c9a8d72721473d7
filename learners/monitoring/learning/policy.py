"""What was learned from the training stays, and how it answers for a patient's state."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from kb.errors import Refusal
from kb.records import RecordSettings
from kb.records.vocabulary import complete_vitals
from learners.definition import to_mapping
from learners.definition.monitoring import WAYS, Dosing, MonitoringDefinition
from learners.monitoring.learning.examples import state_names
from learners.monitoring.learning.training import Models, model_name
from learners.monitoring.state.values import is_running, is_unread, minutes_needed
from learners.monitoring.state.variables import JUMP, StateSpec
from learners.training.model import Model

FORMAT = 1
_ROUNDING = 1e-9
_SUDDEN = 2  # times the smallest relevant change
_ADULT = 18  # years
_SETTLING = 3  # minutes after a change of dose in which no reading shows it yet
_OVERDOSE = 2  # times the maximum
_ONSET = 10  # minutes in which a change of dose takes effect
_A_YEAR = 525_600  # minutes

# Why a drug gets its answer, with the answer that goes with it. The first that applies counts.
CAUSES = {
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
ANSWERS = pd.CategoricalDtype(["up", "keep", "down", "start", "none"])


class Proposal(NamedTuple):
    """The paper's answer for each state."""

    sign: np.ndarray  # 1 up, 0 keep, -1 down
    up: np.ndarray  # each model's score
    down: np.ndarray
    both: np.ndarray


def propose(up: Model, down: Model, state: pd.DataFrame, drug: str) -> Proposal:
    """When both models fire, the answer is keep. A drug that is off cannot go down."""
    up_score, down_score = up.score(state), down.score(state)
    rises, falls = up.acts(up_score), down.acts(down_score) & is_running(state, drug)
    return Proposal(np.subtract(rises, falls, dtype=np.int8), up_score, down_score, rises & falls)


def find_model(models: Models, drug: str, question: str, arm: str) -> Model | None:
    """For a drug without advice, data and rules are the data alone."""
    arms = (arm, "data") if arm == "data_rules" else (arm,)
    return next(filter(None, (models.get(model_name(drug, question, one)) for one in arms)), None)


@dataclass(frozen=True)
class Policy:
    definition: MonitoringDefinition
    spec: StateSpec
    arm: str
    models: Models
    dosing: dict[str, Dosing]  # the study's own, completed from the training stays
    required: tuple[str, ...]  # the vital signs without which it makes no recommendation
    youngest: float  # the lowest age in the training stays; 0 if none is known

    @cached_property
    def names(self) -> list[str]:
        """The variables of the state that it reads."""
        return state_names(self.spec, self.definition)

    @property
    def minutes_needed(self) -> int:
        """Readings older than this, and doses that ended before, play no part."""
        return minutes_needed(self.spec, self.names)

    @property
    def feed_settings(self) -> RecordSettings:
        """How to load a live feed: in the plain layout, with each rate standing until the next one.

        A vital sign is known by its own name as well as by the study's sources for it.
        """
        vitals = {
            name: own.model_copy(update={"sources": (name, *own.sources)} if own.sources else {})
            for name, own in self.definition.vitals.items()
        }
        return RecordSettings(vitals=vitals, drugs=self.definition.drugs, hold_minutes=_A_YEAR)

    @property
    def holds_cases(self) -> bool:
        return any(model.holds_cases for model in self.models.values())

    def model(self, drug: str, question: str, arm: str | None = None) -> Model | None:
        return find_model(self.models, drug, question, arm or self.arm)

    def propose(self, drug: str, state: pd.DataFrame, arm: str | None = None) -> Proposal | None:
        up, down = (self.model(drug, way, arm) for way in WAYS)
        return propose(up, down, state, drug) if up and down else None

    def is_fresh(self, state: pd.DataFrame) -> np.ndarray:
        return state[list(self.required)].notna().to_numpy().all(axis=1)

    def sudden(self, state: pd.DataFrame) -> pd.DataFrame:
        """A column per vital sign that it reads: whether its last reading has still to be confirmed."""
        return (state[list(self._jump_limits)].abs() > list(self._jump_limits.values())).rename(
            columns=lambda name: name.removesuffix(JUMP)
        )

    @cached_property
    def _jump_limits(self) -> dict[str, float]:
        return {
            name + JUMP: _SUDDEN * vital.min_change
            for name, vital in complete_vitals(self.definition.vitals).items()
            if vital.min_change and name + JUMP in self.names
        }

    def overdosed(self, state: pd.DataFrame) -> pd.DataFrame:
        """A column per drug: whether its rate is far beyond those learned from, as with a wrong unit."""
        most = {drug: _OVERDOSE * (dosing.maximum or np.inf) for drug, dosing in self.dosing.items()}
        return state[list(most)] > list(most.values())

    def awaits_effect(self, drug: str, state: pd.DataFrame) -> np.ndarray:
        since = state[f"{drug}_minutes_since_change"].to_numpy()
        return (since <= _SETTLING) | ((since <= _ONSET) & is_unread(state, drug))

    def at_maximum(self, drug: str, state: pd.DataFrame) -> np.ndarray:
        return state[drug].to_numpy() >= (self.dosing[drug].maximum or np.inf) * (1 - _ROUNDING)

    def dose_after(self, drug: str, state: pd.DataFrame, sign: np.ndarray) -> np.ndarray:
        """The dose that a move stands for; missing where the running rate is in another unit."""
        dosing, before = self.dosing[drug], state[drug].to_numpy()
        step = dosing.step or np.nan
        after = np.where(before == 0, (dosing.start or step) * (sign > 0), before + sign * step)
        highest = np.where(self.at_maximum(drug, state), np.inf, dosing.maximum or np.inf)
        return np.where(sign == 0, before, np.where(after < _ROUNDING, 0, np.minimum(after, highest)))

    def decide(self, drug: str, state: pd.DataFrame, proposal: Proposal | None) -> pd.DataFrame:
        """The bedside's `answer` for each state, with its `cause`, its `sign` and the dose `after` it."""
        nowhere = np.zeros(len(state), bool)
        sign, timely = proposal.sign if proposal else nowhere.astype(np.int8), nowhere.copy()
        for way, to in WAYS.items():
            if (gate := self.model(drug, f"time_{way}")) and (sign == to).any():
                timely |= (sign == to) & gate.acts(gate.score(state))
        applies = {
            "not_learned": nowhere | (proposal is None),
            "stale": ~self.is_fresh(state),
            "child": state["age"].to_numpy() < min(self.youngest, _ADULT),
            "sudden": self.sudden(state).to_numpy(bool).any(axis=1),
            "overdose": self.overdosed(state).to_numpy(bool).any(axis=1),
            "both": proposal.both if proposal else nowhere,
            "neither": sign == 0,
            "at_maximum": (sign > 0) & self.at_maximum(drug, state),
            "not_now": ~timely,
            "awaited": self.awaits_effect(drug, state),
            "no_dose": ~is_running(state, drug) & np.isnan(self.dose_after(drug, state, sign)),
            "start": ~is_running(state, drug),
            "up": sign > 0,
            "down": sign < 0,
        }
        cause = np.argmax([applies[name] for name in CAUSES], axis=0)
        answer = np.array([answer for answer, _ in CAUSES.values()])[cause]
        sign = np.where(np.isin(answer, ["keep", "none"]), 0, sign).astype(np.int8)
        columns = {
            "answer": pd.Categorical(answer, dtype=ANSWERS),
            "cause": pd.Categorical.from_codes(cause, pd.Index(list(CAUSES))),
            "sign": sign,
            "after": self.dose_after(drug, state, sign),
        }
        return pd.DataFrame(columns, state.index)

    def to_data(self) -> dict[str, Any]:
        # The knowledge and the targets are spelt out, so that later defaults cannot change a frozen policy.
        whole = self.definition.model_copy(update={"targets": self.definition.all_targets})
        spelt = whole.model_dump(mode="json", include={"knowledge", "targets", "task"}, exclude_none=True)
        return {
            "format": FORMAT,
            "kind": "monitoring",
            "definition": to_mapping(self.definition) | spelt,
            "state": self.spec.model_dump(mode="json", exclude_defaults=True),
            "arm": self.arm,
            "models": {name: model.to_data() for name, model in self.models.items()},
            "dosing": {drug: dosing.model_dump() for drug, dosing in self.dosing.items()},
            "required": list(self.required),
            "youngest": self.youngest,
        }

    @classmethod
    def from_data(cls, data: Any) -> Self:
        if not isinstance(data, dict) or (data.get("format"), data.get("kind")) != (FORMAT, "monitoring"):
            raise Refusal("This is not a policy that this version of ABLe can read.", "Export it again.")
        try:
            return cls(
                MonitoringDefinition.parse(data["definition"]),
                StateSpec(**data["state"]),
                data["arm"],
                {name: Model.from_data(model) for name, model in data["models"].items()},
                {drug: Dosing(**dosing) for drug, dosing in data["dosing"].items()},
                tuple(data["required"]),
                data["youngest"],
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise Refusal("This policy is incomplete or damaged.", "Export it again.") from None
