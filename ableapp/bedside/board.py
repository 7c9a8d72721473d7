"""What may be shown of the stored results at this moment. Pages and the API both ask here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils import timezone

from ableapp.bedside import wording
from ableapp.bedside.inference import OVERDUE
from ableapp.bedside.models import Stay, Ward, time_of
from ableapp.bedside.queries import is_approved, policy_in_use
from ableapp.studies.kinds import Mapping
from kb.errors import Refusal
from learners.monitoring.bedside.decisions import CAUSES
from learners.monitoring.learning.policy import Policy

_LATELY = 60  # minutes


@dataclass(frozen=True)
class Bed:
    stay: Stay
    withheld: str  # why it has no recommendation; empty when it has one
    drugs: list[Mapping]
    vitals: list[Mapping]
    contradictions: list[Mapping]
    other_drugs: list[Mapping]

    @property
    def time(self) -> str:
        """Of the newest entry that has been looked at."""
        return wording.time(self.stay, self.stay.picture["minute"] - 1) if self.vitals else ""

    @property
    def tone(self) -> str:
        tones = {entry["tone"] for entry in self.drugs}
        return next((tone for tone in ("conflict", "advice", "keep") if tone in tones), "none")

    @property
    def off_target(self) -> list[Mapping]:
        return [vital for vital in self.vitals if vital["outside"] and not vital["age"]]

    @property
    def unanswered(self) -> str:
        """A column of "keep" must not pass for reassurance while a vital sign is outside its target."""
        advised = any(entry["tone"] == "advice" for entry in self.drugs)
        return (
            wording.unanswered(self.off_target) if self.off_target and not (advised or self.withheld) else ""
        )


@dataclass(frozen=True)
class Board:
    stopped: str  # why the whole ward has no recommendations
    approved: bool
    beds: list[Bed]


def board(ward: Ward, stays: Iterable[Stay]) -> Board:
    try:
        policy = policy_in_use(ward)
    except Refusal as refusal:
        beds = [Bed(stay, refusal.problems[0].what, [], [], [], []) for stay in _in_order(stays)]
        return Board(refusal.problems[0].message, False, beds)
    approved, occupants = is_approved(ward, policy), _occupants(ward)
    beds = [_bed(stay, policy, _withheld(stay, policy, occupants), approved) for stay in _in_order(stays)]
    return Board("", approved, beds)


def _in_order(stays: Iterable[Stay]) -> list[Stay]:
    """Bed 2 before bed 10."""
    return sorted(stays, key=lambda stay: re.sub(r"\d+", lambda digits: digits[0].zfill(9), stay.bed))


def _occupants(ward: Ward) -> dict[str, int]:
    """The stay that came last to each bed."""
    rows = ward.stays.present().values_list("bed", "pk", "moved_at", "admitted")
    return {bed: pk for bed, pk, *_ in sorted(rows, key=lambda row: (row[2] or time_of(row[3] or 0), row[1]))}


def _withheld(stay: Stay, policy: Policy, occupants: dict[str, int]) -> str:
    picture = stay.picture
    if stay.discharged is not None:
        return "The replay has ended." if stay.played is not None else "The patient has been discharged."
    if occupants.get(stay.bed) != stay.pk:
        return "Another patient has come to this bed since."
    if not picture or (stay.inferred < stay.revision and timezone.now() - stay.waiting_since > OVERDUE):
        return "The latest readings are still being worked through."
    if "problem" in picture:
        return f"This bed's data cannot be read. {picture['problem']}"
    if not picture["vitals"]:
        return "No recent reading has arrived."
    if stay.now > picture["lapses"]:
        last = max(trend["minute"] for trend in picture["vitals"])
        return f"The readings have stopped: the last came {wording.span(stay.now - last)} ago."
    overdue = [name for name, until in picture["good_until"].items() if stay.now > until]
    if stale := picture["stale"] or overdue:
        return wording.lacking(stale, policy)
    if picture["sudden"]:
        return wording.sudden(picture["sudden"], policy)
    if picture["overdosed"]:
        return wording.overdosed(picture["overdosed"], policy)
    return CAUSES["child"][1] if any(entry["cause"] == "child" for entry in picture["drugs"]) else ""


def _bed(stay: Stay, policy: Policy, withheld: str, approved: bool) -> Bed:
    picture, dictionary, now = stay.picture, policy.spec.dictionary, stay.now
    drugs = [
        entry | {"check": "not_checked"} if entry["check"] == "checked" and not approved else entry
        for entry in picture.get("drugs", ())
    ]
    if withheld:
        drugs = [entry | {"answer": "none", "check": None, "after": None} for entry in drugs]
    # The board has room for a few: first those with a target, last those that only follow another.
    followers = {relation.follower for relation in policy.definition.knowledge.relations}
    vitals = [
        trend
        | {
            "label": dictionary[trend["name"]].label,
            "unit": dictionary[trend["name"]].unit,
            "age": wording.span(age) if (age := now - trend["minute"]) > trend["patience"] else "",
            "lately": [change["direction"] for change in trend["changes"] if now - change["end"] <= _LATELY],
            "changes": [change | {"time": wording.time(stay, change["end"])} for change in trend["changes"]],
        }
        for trend in sorted(
            picture.get("vitals", ()), key=lambda one: (not one["band"], one["name"] in followers)
        )
    ]
    return Bed(
        stay,
        withheld,
        [entry | wording.answer(entry) for entry in drugs],
        vitals,
        [wording.contradiction(stay, one, policy) for one in picture.get("contradictions", ())],
        [dose for dose in picture.get("running", ()) if dose["drug"] not in policy.definition.task.drugs],
    )
