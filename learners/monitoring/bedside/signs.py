"""Danger: where each vital sign stands. It is read from the last values alone, and no model has a say."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import Field

from kb.frozen import Frozen, Result
from kb.records.settings import VitalSettings
from kb.records.vocabulary import VITALS, complete_vitals
from learners.definition.monitoring import Target
from learners.monitoring.learning.policy import Policy

Side = Literal["", "low", "high"]
_SHORTEST_SILENCE = 5  # minutes
_MISSED_BEATS = 2
# Beyond these a patient may be dying, which is no time for titration. No physician has approved them.
_SURVIVABLE = {
    "map": Target(low=30, high=160),
    "sap": Target(low=50, high=260),
    "hr": Target(low=30, high=180),
}


class Sampling(Frozen):
    """How many minutes a ward says that its readings lie apart."""

    interval: int = Field(default=1, ge=1, le=1440)
    by_sign: dict[str, int] = {}  # for those that are read more or less often


class LastValue(NamedTuple):
    """The last that one source said of a vital sign, plausible or not."""

    vital: str
    minute: int
    value: float
    rank: int = 0  # of the source; 0 is preferred


class Sign(Result):
    """One vital sign of one bed, at one moment."""

    name: str
    label: str
    unit: str
    value: float
    minute: int
    age: int  # minutes
    is_silent: bool
    low: float | None
    high: float | None
    outside: Side  # of its target or, if it has none, of the survivable range
    is_extreme: bool

    def is_worsened_by(self, direction: str) -> bool:
        return (self.outside, direction) in (("low", "down"), ("high", "up"))


def side_of(value: float, target: Target) -> Side:
    if target.low is not None and value < target.low:
        return "low"
    if target.high is not None and value > target.high:
        return "high"
    return ""


@dataclass(frozen=True)
class Watch:
    """What holds for every bed of a ward."""

    policy: Policy
    sampling: Sampling

    @cached_property
    def vitals(self) -> dict[str, VitalSettings]:
        return complete_vitals(self.policy.definition.vitals)

    def patience(self, vital: str) -> int:
        """The minutes after its last reading for which a vital sign is not yet silent."""
        oldest = self.policy.spec.max_age_minutes
        # A measurement that no monitor is known to make, such as lactate, does not follow the ward's beat.
        usual = self.sampling.interval if vital in VITALS else oldest
        interval = self.sampling.by_sign.get(vital, usual)
        return min(max(_SHORTEST_SILENCE, _MISSED_BEATS * interval), oldest)

    def extreme_side(self, vital: str, value: float) -> Side:
        settings = self.vitals.get(vital, VitalSettings())
        limits = []
        if settings.plausible:
            limits.append(Target(low=settings.plausible[0], high=settings.plausible[1]))
        if vital in _SURVIVABLE and settings.unit == VITALS[vital].unit:
            limits.append(_SURVIVABLE[vital])
        return max((side_of(value, limit) for limit in limits), default="")

    def label(self, name: str) -> str:
        variable = self.policy.spec.dictionary.get(name)
        return (variable and variable.label) or name


def read_signs(
    watch: Watch, last_values: Iterable[LastValue], targets: Mapping[str, Target], now: int
) -> tuple[Sign, ...]:
    """Each vital sign by its latest value. Of two sources in one minute, the more alarming counts."""
    policy = watch.policy
    followers = {relation.follower for relation in policy.definition.knowledge.relations}
    names = [*targets, *watch.vitals, *(name for name in policy.names if name in policy.spec.vitals)]
    candidates: dict[str, list[Sign]] = {name: [] for name in names}
    for last in sorted(last_values, key=lambda last: (last.rank, last.value)):
        if last.vital in candidates:
            candidates[last.vital].append(_sign(watch, last, targets.get(last.vital, Target()), now))
    signs = [max(own, key=_recency_and_alarm) for own in candidates.values() if own]
    return tuple(sorted(signs, key=lambda sign: (sign.name not in targets, sign.name in followers)))


def _recency_and_alarm(sign: Sign) -> tuple[int, bool, bool]:
    return sign.minute, sign.is_extreme, bool(sign.outside)


def _sign(watch: Watch, last: LastValue, target: Target, now: int) -> Sign:
    age = max(now - last.minute, 0)
    extreme = watch.extreme_side(last.vital, last.value)
    # A catheter's last word is often 0. Only a sign with a target alarms until it has recovered.
    if target == Target() and age > watch.policy.spec.max_age_minutes:
        extreme = ""
    variable = watch.policy.spec.dictionary.get(last.vital)
    return Sign(
        name=last.vital,
        label=watch.label(last.vital),
        unit=variable.unit if variable else "",
        value=last.value,
        minute=last.minute,
        age=age,
        is_silent=age > watch.patience(last.vital),
        low=target.low,
        high=target.high,
        outside=extreme or side_of(last.value, target),
        is_extreme=bool(extreme),
    )
