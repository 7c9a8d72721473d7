"""What was learned from the training stays, and how it answers for a patient's state."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from kb.conditions import sources
from kb.errors import Refusal
from kb.records import RecordSettings
from kb.records.sign_units import with_units_fixed
from learners.definition import to_mapping
from learners.definition.monitoring import Dosing, MonitoringDefinition
from learners.monitoring.learning.examples import state_names
from learners.monitoring.learning.training import Models, model_name
from learners.monitoring.state.values import is_running, is_unread, minutes_needed
from learners.monitoring.state.variables import StateSpec
from learners.training.model import Model

FORMAT = 1
INTERVENTIONS = {"up": "up", "start": "up", "down": "down"}  # each question, and the way that it asks about
_ROUNDING = 1e-9
_SETTLING = 3  # minutes after a change of dose in which no reading shows it yet
_ONSET = 10  # minutes in which a change of dose takes effect
_A_YEAR = 525_600  # minutes


class Proposal(NamedTuple):
    """The paper's answer for each state."""

    sign: np.ndarray  # 1 up, 0 keep, -1 down
    up: np.ndarray  # each model's score
    down: np.ndarray
    both: np.ndarray


def propose(up: Model, start: Model, down: Model, state: pd.DataFrame, drug: str) -> Proposal:
    """When both models fire, the answer is keep. A drug that is off cannot go down."""
    running = is_running(state, drug)
    up_score = up.score(state)
    if start is not up and not running.all():
        up_score = np.where(running, up_score, start.score(state))
    down_score = down.score(state)
    rises = up.acts(up_score)
    falls = down.acts(down_score) & running
    return Proposal(np.subtract(rises, falls, dtype=np.int8), up_score, down_score, rises & falls)


def find_model(models: Models, drug: str, question: str, arm: str) -> Model | None:
    """For a drug without advice, data and rules are the data alone. "Up" answers for a missing "start"."""
    arms = (arm, "data") if arm == "data_rules" else (arm,)
    questions = (question, "up") if question == "start" else (question,)
    names = (model_name(drug, asked, one) for asked in questions for one in arms)
    return next(filter(None, map(models.get, names)), None)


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
        seen = [name for model in self.models.values() for name in model.variables]
        return state_names(self.spec, self.definition, seen)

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
        units = {name: self.spec.dictionary[name].unit for name in self.spec.vitals}
        return RecordSettings(
            vitals=with_units_fixed(vitals, units),
            drugs=self.definition.drugs,
            measurements=self.definition.measurements,
            products=self.definition.products,
            hold_minutes=_A_YEAR,
        )

    @property
    def holds_cases(self) -> bool:
        return any(model.holds_cases for model in self.models.values())

    def model(self, drug: str, question: str, arm: str | None = None) -> Model | None:
        return find_model(self.models, drug, question, arm or self.arm)

    def propose(self, drug: str, state: pd.DataFrame, arm: str | None = None) -> Proposal | None:
        up, start, down = (self.model(drug, question, arm) for question in INTERVENTIONS)
        return propose(up, start, down, state, drug) if up and start and down else None

    def is_fresh(self, state: pd.DataFrame) -> np.ndarray:
        return state[list(self.required)].notna().to_numpy().all(axis=1)

    def awaits_effect(self, drug: str, state: pd.DataFrame) -> np.ndarray:
        since = state[f"{drug}_minutes_since_change"].to_numpy()
        return (since <= _SETTLING) | ((since <= _ONSET) & is_unread(state, drug))

    def at_maximum(self, drug: str, state: pd.DataFrame) -> np.ndarray:
        return state[drug].to_numpy() >= (self.dosing[drug].maximum or np.inf) * (1 - _ROUNDING)

    def dose_after(self, drug: str, state: pd.DataFrame, sign: np.ndarray) -> np.ndarray:
        """The dose that a move stands for; missing where the running rate is in another unit."""
        dosing = self.dosing[drug]
        before = state[drug].to_numpy()
        step = dosing.step or np.nan
        started = (dosing.start or step) * (sign > 0)
        after = np.where(before == 0, started, before + sign * step)
        highest = np.where(self.at_maximum(drug, state), np.inf, dosing.maximum or np.inf)
        within_limits = np.where(after < _ROUNDING, 0, np.minimum(after, highest))
        return np.where(sign == 0, before, within_limits)

    def _without_unread_levels(self) -> StateSpec:
        """A column of the stays that nothing reads may hold anything, such as the patients' names."""
        named = [*self.names, *self.definition.derived]
        read = {*named, *sources(named, self.spec.dictionary)}
        dictionary = {
            name: variable if name in read else variable.model_copy(update={"levels": None})
            for name, variable in self.spec.dictionary.items()
        }
        return self.spec.model_copy(update={"dictionary": dictionary})

    def to_data(self) -> dict[str, Any]:
        # The knowledge and the targets are spelt out, so that later defaults cannot change a frozen policy.
        whole = self.definition.model_copy(update={"targets": self.definition.all_targets})
        spelt = whole.model_dump(mode="json", include={"knowledge", "targets", "task"}, exclude_none=True)
        return {
            "format": FORMAT,
            "kind": "monitoring",
            "definition": to_mapping(self.definition) | spelt,
            "state": self._without_unread_levels().model_dump(mode="json", exclude_defaults=True),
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
