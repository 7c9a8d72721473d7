"""The record of a meeting, as plain data that later changes to the study do not touch."""

from types import SimpleNamespace
from typing import Any

from django.db.models import Q

from ableapp.meetings import agenda, decisions, parts
from ableapp.meetings.models import Item, Meeting, Topic
from ableapp.studies import history
from ableapp.studies.kinds import Mapping

FORMAT = 1
LISTS = ("items", "decisions", "earlier")


def comparisons(meeting: Meeting) -> dict[int, Mapping]:
    """The changes and flags of each comparison, by item. This reads cases, so it precedes the transaction."""
    found = {}
    for item in meeting.items.filter(topic=Topic.COMPARISON).select_related("before", "iteration"):
        before, after = item.before, item.iteration
        if before and after.headline:
            found[item.pk] = {
                "changes": [
                    one.to_data() for one in history.changes_in_words(before, after.written, after.data)
                ],
                "flags": history.lost_misses(before, after),
            }
    return found


def _item(item: Item, compared: Mapping) -> Mapping:
    entry: Mapping = {name: getattr(item, name) for name in ("subject", "key", "title", "why", "shown")}
    if item.topic in (Topic.ITERATION, Topic.COMPARISON):
        iteration = item.iteration
        entry["sentence"] = iteration.headline.sentence if iteration.headline else "The run did not finish."
        entry["changes"] = compared.get("changes", [one.to_data() for one in iteration.changes])
    return entry


def _decision(standing: decisions.Standing) -> Mapping:
    decision = standing.decision
    entry = {name: getattr(decision, name) for name in ("subject", "key", "text", "present", "reason")}
    return entry | {"title": str(decision), "meeting": decision.meeting.number, "state": standing.words}


def _flags(meeting: Meeting, compared: dict[int, Mapping]) -> list[str]:
    """Of every iteration since the last meeting opened too, so that editing the agenda hides nothing."""
    study = meeting.study
    finished = study.iterations.finished()
    if previous := meeting.previous():
        finished = finished.filter(
            Q(job__ended_at__gt=previous.created_at)
            | Q(pk__in=meeting.items.values("iteration"))
            | Q(pk=agenda.standing(study).pk)
        )
    flags = [flag.words for one in finished.listed() if one.headline for flag in one.headline.flags]
    return list(dict.fromkeys(flags + [flag for one in compared.values() for flag in one["flags"]]))


def write(meeting: Meeting, compared: dict[int, Mapping]) -> Mapping:
    study, latest = meeting.study, agenda.standing(meeting.study)
    own, earlier = decisions.of_meeting(study, meeting.number)
    return {
        "format": FORMAT,
        "study": study.name,
        "present": meeting.present,
        "iteration": latest.number,
        "headline": latest.headline.to_data() if latest.headline else None,
        "flags": _flags(meeting, compared),
        "items": [_item(item, compared.get(item.pk, {})) for item in agenda.items(meeting)],
        "decisions": list(map(_decision, own)),
        "earlier": list(map(_decision, earlier)),
    }


def read(meeting: Meeting) -> Mapping:
    """The minutes, less what they say about cases that have been sealed since."""
    kept: dict[str, list[Any]] = {
        name: parts.unsealed(meeting.study, [SimpleNamespace(**entry) for entry in meeting.minutes[name]])
        for name in LISTS
    }
    withheld = any(len(kept[name]) < len(meeting.minutes[name]) for name in LISTS)
    return meeting.minutes | {"agenda": kept.pop("items"), "withheld": withheld} | kept
