"""The stays that one hospital id stands for, from its admissions, moves and discharges alone.

Their order of arrival counts only among corrections of one and the same event.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ableapp.bedside.models import FOR_EVER, Transfer

CORRECTION_MINUTES = 60  # admissions no further apart than this are one, corrected
_ON_THE_WAY = 60  # minutes before a readmission from which entries are the new stay's


def _as_sent(transfers: Iterable[Transfer]) -> list[Transfer]:
    """The one that counts comes last."""
    return sorted(transfers, key=lambda transfer: (transfer.revision, transfer.pk))


@dataclass
class Course:
    """One stay: admissions with no discharge between them, and what followed."""

    admissions: list[Transfer] = field(default_factory=list)  # in order of time
    moves: list[Transfer] = field(default_factory=list)
    discharges: list[Transfer] = field(default_factory=list)
    since: int = -FOR_EVER
    until: int = FOR_EVER

    @property
    def versions(self) -> list[Transfer]:
        """Of the latest admission."""
        return _as_sent(one for one in self.admissions if one not in self.earlier_admissions)

    @property
    def earlier_admissions(self) -> list[Transfer]:
        return [
            one for one in self.admissions if one.minute < self.admissions[-1].minute - CORRECTION_MINUTES
        ]

    @property
    def admitted(self) -> int | None:
        return self.versions[-1].minute if self.admissions else None

    @property
    def readmitted(self) -> int | None:
        return min(one.minute for one in self.versions) if self.earlier_admissions else None

    @property
    def discharged(self) -> int | None:
        return _as_sent(self.discharges)[-1].minute if self.discharges else None

    @property
    def descriptions(self) -> list[Transfer]:
        """The admissions, such that each one's findings are laid over those before it."""
        return sorted(_as_sent(self.earlier_admissions), key=lambda one: one.time) + self.versions

    @property
    def arrivals(self) -> list[Transfer]:
        """Each coming to a bed that has not been corrected. The last names the present bed."""
        earlier = {one.time: one for one in _as_sent(self.earlier_admissions)}
        moves = {one.time: one for one in _as_sent(self.moves)}
        last = FOR_EVER if self.discharged is None else self.discharged
        moved = [moves[time] for time in sorted(moves) if moves[time].minute <= last]
        before = [move for move in moved if move.minute < (self.readmitted or -FOR_EVER)]
        return [*earlier.values(), *before, *self.versions[-1:], *moved[len(before) :]]


def courses(transfers: Sequence[Transfer]) -> list[Course]:
    """In order of time, and at least one."""
    found = [Course()]
    in_time = sorted(transfers, key=lambda transfer: transfer.minute)
    for _, together in groupby(in_time, key=lambda transfer: transfer.minute):
        _extend(found, list(together))
    for earlier, later in pairwise(found):
        admitted = later.admissions[0].minute
        left = max(discharge.minute for discharge in earlier.discharges)
        later.since = min(admitted, max(left + 1, admitted - _ON_THE_WAY))
        earlier.until = later.since
    for course in found:
        moves = (one for one in transfers if one.kind == Transfer.Kind.MOVE)
        course.moves = [move for move in moves if course.since <= move.minute < course.until]
    return found


def _extend(found: list[Course], of_one_minute: list[Transfer]) -> None:
    admissions = [one for one in of_one_minute if one.kind == Transfer.Kind.ADMISSION]
    discharges = [one for one in of_one_minute if one.kind == Transfer.Kind.DISCHARGE]
    # Within a minute, a discharge ends the stay that is open, and otherwise the one that begins.
    if found[-1].admissions and not found[-1].discharges:
        found[-1].discharges += discharges
        discharges = []
    if admissions and found[-1].discharges:
        found.append(Course())
    found[-1].admissions += admissions
    found[-1].discharges += discharges
