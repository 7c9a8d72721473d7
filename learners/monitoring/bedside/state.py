"""The one function that decides what a bed shows: danger first, trust in the data second, the model last."""

from typing import Literal

from kb.frozen import Result
from learners.definition.monitoring import Target
from learners.monitoring.bedside.beds import Bed
from learners.monitoring.bedside.checks import Answer, Checker, withheld, worsening
from learners.monitoring.bedside.opinions import Infusion
from learners.monitoring.bedside.signs import Sign, Watch, read_signs
from learners.monitoring.bedside.trust import Hindrance, hindrances

Danger = Literal["", "off_target", "extreme"]


class Alarm(Sign):
    """A vital sign that is off target or extreme. Only a newer value, or another target, ends it."""

    worsened_by: tuple[str, ...]  # the running drugs that are expected to push it further


class BedState(Result):
    alarms: tuple[Alarm, ...]  # the extreme ones first
    signs: tuple[Sign, ...]
    unwatched: tuple[str, ...]  # the signs that have a target and no recent value
    hindrances: tuple[Hindrance, ...]  # with any of these, no drug has a recommendation
    drugs: tuple[Answer, ...]
    targets: dict[str, Target]

    @property
    def danger(self) -> Danger:
        if any(alarm.is_extreme for alarm in self.alarms):
            return "extreme"
        return "off_target" if self.alarms else ""

    @property
    def withheld(self) -> str:
        """The gravest reason for which there is no recommendation; empty when there is one."""
        return self.hindrances[0].words if self.hindrances else ""


def bed_state(watch: Watch, bed: Bed, now: int) -> BedState:
    """What may be shown of the bed at the minute `now`. It reads nothing else, and changes nothing."""
    targets = watch.policy.definition.all_targets | dict(bed.targets)
    running = bed.opinion.running if bed.opinion else ()
    suggestions = bed.opinion.suggestions if bed.opinion else ()

    signs = read_signs(watch, bed.last_values, targets, now)
    alarms = [_alarm(sign, running) for sign in signs if sign.outside]
    heard = {sign.name for sign in signs if not sign.is_silent}
    unwatched = [name for name, target in targets.items() if target != Target() and name not in heard]

    found = hindrances(watch, bed, signs, now)

    if found:
        answers = [withheld(suggestion, found[0].cause, found[0].words) for suggestion in suggestions]
    else:
        checker = Checker(
            watch.policy, {sign.name: sign for sign in signs}, targets, running, bed.is_approved
        )
        answers = [checker.answer(suggestion) for suggestion in suggestions]

    return BedState(
        alarms=tuple(sorted(alarms, key=lambda alarm: not alarm.is_extreme)),
        signs=signs,
        unwatched=tuple(unwatched),
        hindrances=found,
        drugs=tuple(answers),
        targets={name: Target(low=target.low, high=target.high) for name, target in targets.items()},
    )


def _alarm(sign: Sign, running: tuple[Infusion, ...]) -> Alarm:
    return Alarm(**dict(sign), worsened_by=worsening(sign, running))
