"""Recommendations, alarms and times in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.utils import timezone

from ableapp.bedside.models import Stay, time_of
from learners.monitoring.bedside.checks import Answer
from learners.monitoring.bedside.reasons import Reason
from learners.monitoring.bedside.signs import Sign
from learners.monitoring.bedside.state import Alarm
from learners.monitoring.bedside.trust import span

NOTICE = "For research only. ABLe is not a medical device: do not base a patient's treatment on it."
Tone = Literal["conflict", "advice", "keep", "none"]
_VERBS = {"up": "Raise", "down": "Lower", "start": "Start"}
_ARROWS = {"up": "▲", "down": "▼", "start": "▲"}
_TOWARDS = {
    "up": "for a higher dose",
    "down": "for a lower dose",
    "not up": "against a higher dose",
    "not down": "against a lower dose",
}
_JUST_NOW = 1  # minutes


@dataclass(frozen=True)
class Clock:
    """Tells the minutes of a stay as times of day or, in a replay, as times since admission."""

    stay: Stay
    origin: int

    def time(self, minute: int) -> str:
        if self.stay.played is not None:
            return f"−{span(minute)}" if minute < 0 else span(minute)
        local = timezone.localtime(time_of(self.origin + minute))
        return f"{local:%H:%M}" if local.date() == timezone.localdate() else f"{local.day} {local:%b, %H:%M}"


@dataclass(frozen=True)
class WordedAnswer:
    answer: Answer
    tone: Tone
    short: str  # for the board, which leaves out a drug that is off and has no answer
    sentence: str
    arrow: str = ""


def value(sign: Sign) -> str:
    """Rounded, unless that would put it back inside its target."""
    rounded = round(sign.value, 0 if abs(sign.value) >= 20 else 1)
    return f"{sign.value if sign.outside and rounded in (sign.low, sign.high) else rounded:.5g}"


def age(sign: Sign) -> str:
    return f"{span(sign.age)} ago" if sign.age > _JUST_NOW else ""


def alarm(found: Alarm) -> str:
    if found.is_extreme:
        where = f"extremely {found.outside}"
    else:
        where = "below its target" if found.outside == "low" else "above its target"
    measured = ", ".join(filter(None, [f"{value(found)} {found.unit}".strip(), age(found)]))
    sentence = f"{found.label} is {where}: {measured}."
    if found.worsened_by:
        sentence += f" Running, and expected to push it further: {', '.join(found.worsened_by)}."
    return sentence


def warning(alarms: Sequence[Alarm]) -> str:
    return " ".join(map(alarm, alarms))


def _dose(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):g}" if rate else "off"


def worded(answer: Answer) -> WordedAnswer:
    if answer.answer == "none":
        return _no_answer(answer)
    if answer.answer == "keep":
        return _keep(answer)
    verb = "Stop" if answer.after == 0 else _VERBS[answer.answer]
    if answer.check == "conflict":
        sentence = f"Conflict: to {verb.lower()} {answer.drug}, as the model would, goes against a target"
        return WordedAnswer(answer, "conflict", "Conflict", sentence)
    if not answer.after:
        return WordedAnswer(answer, "advice", verb, f"{verb} {answer.drug}", _ARROWS[answer.answer])
    goal = f"{'at' if verb == 'Start' else 'to'} {_dose(answer.after)}"
    origin = f" from {_dose(answer.before)}" if answer.before else ""
    sentence = f"{verb} {answer.drug}{origin} {goal} {answer.unit}".strip()
    return WordedAnswer(answer, "advice", f"{verb} {goal}", sentence, _ARROWS[answer.answer])


def _no_answer(answer: Answer) -> WordedAnswer:
    if answer.check == "conflict":
        pushed = " and ".join(dict.fromkeys(one.label.lower() for one in answer.effects if one.conflict))
        sentence = f"Conflict: {answer.drug} is running, and pushes {pushed} further off target"
        short = f"Conflict at {_dose(answer.before)}" if answer.before else "Conflict"
        return WordedAnswer(answer, "conflict", short, sentence)
    short = f"at {_dose(answer.before)}" if answer.before else "running"
    return WordedAnswer(answer, "none", short, f"No recommendation for {answer.drug}")


def _keep(answer: Answer) -> WordedAnswer:
    if answer.before is None:
        return WordedAnswer(answer, "keep", "Keep", f"Keep {answer.drug} as it is")
    dose = f"at {_dose(answer.before)} {answer.unit}".strip() if answer.before else "off"
    return WordedAnswer(answer, "keep", f"Keep {_dose(answer.before)}", f"Keep {answer.drug} {dose}")


def reason(found: Reason) -> str:
    return f"{found.statement}, which speaks {_TOWARDS[found.towards]}." if found.statement else found.words
