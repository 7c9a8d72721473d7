"""Recommendations and times in words."""

from collections.abc import Iterable

from django.utils import timezone

from ableapp.bedside.models import Stay, time_of
from ableapp.monitoring.words import CHANGES
from ableapp.studies.kinds import Mapping
from learners.monitoring.learning.policy import Policy

NOTICE = "For research only. ABLe is not a medical device: do not base a patient's treatment on it."
_VERBS = {"up": "Raise", "down": "Lower", "start": "Start"}
_SIGNS = {"up": "▲", "down": "▼", "start": "▲"}
_TOWARDS = {
    "up": "for a higher dose",
    "down": "for a lower dose",
    "not up": "against a higher dose",
    "not down": "against a lower dose",
}


def span(minutes: int) -> str:
    hours, rest = divmod(abs(minutes), 60)
    return f"{hours} h {rest:02} min" if hours else f"{rest} min"


def time(stay: Stay, minute: int) -> str:
    """The time of day or, in a replay, the time since admission."""
    if stay.played is not None:
        return f"{'−' * (minute < 0)}{span(minute)}"
    local = timezone.localtime(time_of(stay.origin + minute))
    return f"{local:%H:%M}" if local.date() == timezone.localdate() else f"{local.day} {local:%b, %H:%M}"


def label(name: str, policy: Policy) -> str:
    variable = policy.spec.dictionary.get(name)
    return (variable and variable.label) or name


def lacking(names: Iterable[str], policy: Policy) -> str:
    return f"Missing or too old: {', '.join(label(name, policy).lower() for name in names)}."


def sudden(names: Iterable[str], policy: Policy) -> str:
    jumped = ", ".join(label(name, policy).lower() for name in names)
    return f"Implausible, or has just jumped: {jumped}. Look at the patient and the line."


def overdosed(drugs: Iterable[str], policy: Policy) -> str:
    listed = ", ".join(f"{drug} ({policy.dosing[drug].maximum:g})" for drug in drugs)
    return f"Over twice its maximum: {listed}. Check the pump, and the unit that was charted."


def unanswered(vitals: Iterable[Mapping]) -> str:
    sides = {"low": "below", "high": "above"}
    found = ", ".join(f"{vital['label'].lower()} is {sides[vital['outside']]} its target" for vital in vitals)
    return f"{found.capitalize()}, and the model has no advice."


def _dose(rate: float | None) -> str:
    return "in another unit" if rate is None else f"{float(f'{rate:.3g}'):g}" if rate else "off"


def answer(entry: Mapping) -> Mapping:
    """One drug's answer: its `tone`, a `short` form for the board, and a whole `sentence`."""
    drug, before, after = entry["drug"], entry["before"], entry["after"]
    unit = entry["unit"] if before else ""
    now = {"now": f"{_dose(before)} {unit}".strip()}
    if entry["answer"] == "none":
        return now | {
            "tone": "none",
            "short": "No recommendation",
            "sentence": f"No recommendation for {drug}",
        }
    if entry["answer"] == "keep":
        sentence = (
            f"Keep {drug} at {now['now']}"
            if before
            else f"Keep {drug} {'off' if before == 0 else 'as it is'}"
        )
        return now | {
            "tone": "keep",
            "short": "Keep" if before is None else f"Keep {_dose(before)}",
            "sentence": sentence,
        }
    verb = "Stop" if after == 0 else _VERBS[entry["answer"]]
    if entry["check"] == "conflict":
        sentence = f"Conflict: to {verb.lower()} {drug}, as the model would, goes against a target"
        return now | {"tone": "conflict", "short": "Conflict", "sentence": sentence}
    goal = f" {'at' if verb == 'Start' else 'to'} {_dose(after)}" if after else ""
    origin = f" from {_dose(before)}" if before and after else ""
    return now | {
        "tone": "advice",
        "sign": _SIGNS[entry["answer"]],
        "short": verb + goal,
        "sentence": f"{verb} {drug}{origin}{goal} {entry['unit'] if after else ''}".strip(),
    }


def reason(found: Mapping) -> str:
    return f"{found['words'].rpartition(':')[0]}, which speaks {_TOWARDS[found['towards']]}."


def contradiction(stay: Stay, change: Mapping, policy: Policy) -> Mapping:
    return change | {
        "time": time(stay, change["minute"]),
        "what": f"{change['drug'].capitalize()} {CHANGES[change['change']]}",
        "effects": [effect | {"label": label(effect["vital"], policy)} for effect in change["effects"]],
    }
