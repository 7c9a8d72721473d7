"""All that is known of a bed, apart from the time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kb.errors import Problem, Refusal, nearest
from kb.frozen import Result
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import Target
from learners.definition.schema import parse_part
from learners.monitoring.bedside.opinions import Opinion
from learners.monitoring.bedside.signs import LastValue, side_of
from learners.monitoring.learning.policy import Policy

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
    vitals = complete_vitals(policy.definition.vitals)
    targets = {}
    problems: list[Problem] = []
    for vital, ends in given.items():
        where = f"targets.{vital}"
        if vital not in policy.spec.vitals:
            fix = nearest(vital, policy.spec.vitals)
            raise Refusal(f'There is no vital sign called "{vital}".', fix, where=where)
        targets[vital] = parse_part(Target, ends, where)
        problems += targets[vital].problems(where)
        if vital in vitals and (plausible := vitals[vital].plausible):
            problems += _beyond(targets[vital], Target(low=plausible[0], high=plausible[1]), vital)
    Refusal.raise_if_any(problems)
    return targets


def _beyond(target: Target, plausible: Target, vital: str) -> list[Problem]:
    fix = f"Give a value from {plausible.low:g} to {plausible.high:g}, or leave that end blank."
    return [
        Problem(f"{end:g} is not a plausible target for {vital}.", fix, f"targets.{vital}")
        for end in (target.low, target.high)
        if end is not None and side_of(end, plausible)
    ]
