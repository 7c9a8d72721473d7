"""All that is known of a bed, apart from the time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kb.errors import Problem, Refusal, nearest
from kb.frozen import Result
from learners.definition.monitoring import Target
from learners.definition.schema import parse_part
from learners.monitoring.bedside.opinions import Opinion
from learners.monitoring.bedside.signs import LastValue
from learners.monitoring.learning.policy import Policy
from learners.monitoring.study.targets import implausible_targets

Presence = Literal["present", "unadmitted", "displaced", "discharged", "replayed"]
GivenTargets = Mapping[str, Mapping[str, float | None]]  # such as {"map": {"low": 70}}


class Slips(Result):
    """Entries that cannot be right, or whose meaning is open."""

    findings: dict[str, float] = {}  # such as a weight of 800
    amounts: tuple[str, ...] = ()  # drugs whose last rate came in a unit with no time in it
    inherited: tuple[str, ...] = ()  # drugs last charted as running before a second admission


@dataclass(frozen=True)
class Bed:
    last_values: Sequence[LastValue]
    opinion: Opinion | None  # None until the entries have been worked through
    targets: Mapping[str, Target] = field(default_factory=dict)  # its own, laid over the study's
    is_approved: bool = False  # the knowledge base
    presence: Presence = "present"
    slips: Slips = field(default_factory=Slips)
    is_overdue: bool = False  # entries have waited too long for a new opinion
    unreadable: str = ""  # why its entries gave no opinion
    stopped: str = ""  # why the whole ward has no recommendations


def read_targets(policy: Policy, given: GivenTargets) -> dict[str, Target]:
    """A bed's own targets. An end that no reading could reach is a slip of the pen, and is refused."""
    targets = {}
    problems: list[Problem] = []
    for vital, ends in given.items():
        where = f"targets.{vital}"
        if vital not in policy.spec.vitals:
            fix = nearest(vital, policy.spec.vitals)
            raise Refusal(f'There is no vital sign called "{vital}".', fix, where=where)
        targets[vital] = parse_part(Target, ends, where)
        problems += targets[vital].problems(where)
    Refusal.raise_if_any([*problems, *implausible_targets(targets, policy.definition.vitals)])
    return targets
