"""Where each decision stands. It is carried out by what an iteration really changed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from ableapp.meetings import parts
from ableapp.meetings.models import Action, Decision
from ableapp.studies import tables
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.layout import layout_named
from ableapp.studies.models import Iteration, Study, Subject
from kb.conditions import Condition
from kb.errors import Refusal
from learners.definition import parse_draft

SUBJECTS = {
    Action.KEEP: Subject.RULE,
    Action.REWORD: Subject.RULE,
    Action.DROP: Subject.RULE,
    Action.CHECK: Subject.CASE,
    Action.COSTS: Subject.ITERATION,
    Action.ACCEPT: Subject.ITERATION,
}
NEED_NO_CHANGE = (Action.KEEP, Action.ACCEPT)
REMARKS = ("name", "why", "author", "enabled", "suggested")  # the keys of a rule that are not its wording


@dataclass
class Standing:
    decision: Decision
    carried_out_by: int | None = None  # an iteration's number

    @property
    def is_open(self) -> bool:
        return not (self.carried_out_by or self.decision.closed_at or self.decision.action in NEED_NO_CHANGE)

    @property
    def words(self) -> str:
        if self.carried_out_by:
            return f"Carried out by iteration {self.carried_out_by}"
        if self.decision.closed_at:
            return f"Closed by {self.decision.closed_by}"
        return "Open" if self.is_open else "Needs no change"


def _wording(rule: Mapping) -> Mapping:
    wording = {key: entry for key, entry in rule.items() if key not in REMARKS}
    try:
        return wording | {"when": str(Condition.parse(rule.get("when", "")))}  # spacing is no rewording
    except Refusal:
        return wording


@lru_cache(maxsize=1024)
def _case_changed(kind_name: str, case: int, mapping: str, was: str, now: str) -> bool:
    """The arguments are JSON, to be cached: versions never change, and only this yes or no leaves here."""
    layout, keys = layout_named(kind_name), pd.Index([case])
    old, new = (
        layout.only(tables.load(json.loads(one)), parse_draft(json.loads(mapping)), keys)
        for one in (was, now)
    )
    for name in old.keys() & new.keys():
        shared = old[name].columns.intersection(new[name].columns)
        if old[name][shared].to_numpy().tolist() != new[name][shared].to_numpy().tolist():
            return True
    return False


def _carries_out(study: Study, iteration: Iteration, decision: Decision) -> bool:
    kind, basis = kind_of(study), decision.basis
    if decision.action == Action.COSTS:  # a batch only tries costs out, and leaves the draft's as they were
        return not iteration.batch_id and kind.slides.costs_differ(iteration.written, basis.written)
    if decision.action == Action.CHECK:
        return iteration.data_id != basis.data_id and _case_changed(
            study.kind_name,
            kind.links.case_of(int(decision.key)),
            *map(json.dumps, (basis.mapping, basis.data.tables, iteration.data.tables)),
        )
    rule = iteration.rules.get(decision.key)
    if rule is None or not rule.enabled:
        return decision.action == Action.DROP
    if decision.action != Action.REWORD:
        return False
    return _wording(rule.model_dump()) != _wording(type(rule).model_validate(decision.rule).model_dump())


def standings(study: Study, **only: object) -> list[Standing]:
    """The study's decisions, oldest first."""
    decisions = study.decisions.filter(**only).select_related("meeting", "closed_by", "basis__data")
    large = ("meeting__minutes", "basis__summary", "basis__completed", "basis__items")
    found = [Standing(one) for one in parts.unsealed(study, decisions.defer(*large))]
    waiting = still_open(found)
    if not waiting:
        return found
    later = study.iterations.finished().filter(number__gt=min(one.decision.after for one in waiting))
    for iteration in later.select_related("data").defer("summary", "completed", "headline").iterator(50):
        for one in waiting:
            if iteration.number > one.decision.after and _carries_out(study, iteration, one.decision):
                one.carried_out_by = iteration.number
        if not (waiting := still_open(waiting)):
            break
    return found


def still_open(found: Iterable[Standing]) -> list[Standing]:
    return [one for one in found if one.is_open]


def of_meeting(study: Study, number: int) -> tuple[list[Standing], list[Standing]]:
    """A meeting's decisions, and the earlier ones that are still open."""
    found = standings(study, meeting__number__lte=number)
    own = [one for one in found if one.decision.meeting.number == number]
    return own, still_open(one for one in found if one.decision.meeting.number < number)
