"""A kept recommendation in words. Nothing that was posted since plays a part."""

from dataclasses import dataclass
from functools import cached_property

from ableapp.bedside import wording
from ableapp.bedside.board import ShownAlarm, shown_alarms
from ableapp.bedside.charted import Charted, as_records
from ableapp.bedside.models import Recommendation
from ableapp.bedside.pictures import FORMAT, Basis
from ableapp.bedside.queries import policy_of
from ableapp.bedside.wording import Clock, WordedAnswer
from learners.monitoring.bedside.checks import Answer
from learners.monitoring.bedside.effects import CheckedEffect, prove
from learners.monitoring.bedside.reasons import Cell
from learners.monitoring.state.variables import JUMP

_BOOKKEEPING = ("_running", "_age", JUMP)


@dataclass(frozen=True)
class ShownFinding:
    label: str
    value: Cell
    unit: str
    read: str  # the time, of a vital sign


@dataclass(frozen=True)
class Told:
    kept: Recommendation

    @cached_property
    def basis(self) -> Basis:
        return Basis.of_kept(self.kept)

    @property
    def is_what_was_shown(self) -> bool:
        """Format 1 kept the model's answer, also where the board withheld it."""
        return self.basis.format >= FORMAT

    @property
    def time(self) -> str:
        """Of the newest entry that it knew."""
        return self._clock.time(self.basis.minute - 1)

    @property
    def _clock(self) -> Clock:
        return Clock(self.kept.stay, self.kept.origin)

    @cached_property
    def drugs(self) -> list[WordedAnswer]:
        return [wording.worded(answer) for answer in self.basis.drugs]

    @property
    def alarms(self) -> list[ShownAlarm]:
        return shown_alarms(self.basis)

    @property
    def notable(self) -> list[tuple[int, WordedAnswer]]:
        """The changes and conflicts, each with its place among the drugs."""
        return [(place, drug) for place, drug in enumerate(self.drugs) if drug.tone in ("advice", "conflict")]

    @property
    def says_keep(self) -> bool:
        return any(drug.tone == "keep" for drug in self.drugs)

    def findings(self) -> list[ShownFinding]:
        spec = policy_of(self.kept.stay.ward).spec
        columns = spec.vital_columns | spec.drug_columns
        read_at = self.basis.read_at
        return [
            ShownFinding(
                label=spec.dictionary[name].label or name,
                value=float(f"{value:.4g}") if isinstance(value, float) else value,
                unit=spec.dictionary[name].unit,
                read=self._clock.time(read_at[name]) if name in read_at else "",
            )
            for name, value in self.basis.state.items()
            if name not in spec.computed and (name not in columns or columns[name].ending not in _BOOKKEEPING)
        ]

    def proved_effects(self, answer: Answer) -> tuple[CheckedEffect, ...]:
        policy = policy_of(self.kept.stay.ward)
        basis = self.basis
        records = as_records(policy, {basis.stay: Charted(basis)})
        supposed = answer.supposed(basis.stay, basis.minute)
        return prove(policy.definition.knowledge, records, supposed, answer.effects)
