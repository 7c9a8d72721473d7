"""The beds' states at this moment, worded and drawn. Pages and the API both ask here; it decides nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.utils import timezone

from ableapp.bedside import wording
from ableapp.bedside.models import Stay, StayQuerySet, Ward, minute_of
from ableapp.bedside.pictures import Picture
from ableapp.bedside.states import WardStates
from ableapp.bedside.trends import Drawing, DrawnChange
from ableapp.bedside.wording import Clock, Tone, WordedAnswer
from ableapp.monitoring.words import CHANGES
from ableapp.releases.queries import require_in_use
from kb.errors import Refusal
from learners.monitoring.bedside.contradictions import Contradiction, ContraryEffect
from learners.monitoring.bedside.opinions import Infusion
from learners.monitoring.bedside.signs import Sign, Watch
from learners.monitoring.bedside.state import Alarm, BedState

_LATELY = 60  # minutes
_A_DAY = 1440
_TONES: tuple[Tone, ...] = ("conflict", "advice", "keep")


@dataclass(frozen=True)
class ShownSign:
    sign: Sign
    value: str
    age: str
    drawing: Drawing | None
    changes: list[tuple[DrawnChange, str]]  # each with its time
    lately: str  # the direction of a level change in the last hour


@dataclass(frozen=True)
class ShownAlarm:
    alarm: Alarm
    value: str
    age: str
    sentence: str


class ShownEffect(ContraryEffect):
    label: str


class ShownContradiction(Contradiction):
    effects: tuple[ShownEffect, ...]
    time: str
    what: str


def shown_alarms(state: BedState) -> list[ShownAlarm]:
    return [ShownAlarm(one, wording.value(one), wording.age(one), wording.alarm(one)) for one in state.alarms]


@dataclass(frozen=True)
class ShownBed:
    watch: Watch
    stay: Stay
    picture: Picture
    state: BedState

    @cached_property
    def drugs(self) -> list[WordedAnswer]:
        return [wording.worded(answer) for answer in self.state.drugs]

    @property
    def listed(self) -> list[tuple[int, WordedAnswer]]:
        """The drugs that run or have an answer, each with its place."""
        drugs = enumerate(self.drugs)
        return [(place, drug) for place, drug in drugs if drug.tone != "none" or drug.answer.before != 0]

    @property
    def changes(self) -> int:
        """How many are advised."""
        return sum(drug.answer.is_advice for drug in self.drugs)

    @property
    def unwatched(self) -> list[str]:
        return [self.watch.label(name).lower() for name in self.state.unwatched]

    @property
    def idle_minutes(self) -> int:
        """Since the drawings' right edge, which the trends show as a blank."""
        opinion = self.picture.opinion
        if opinion is None or self.stay.discharged is not None:
            return 0
        return max(self.stay.now - opinion.minute, 0)

    @property
    def tone(self) -> Tone:
        tones = {drug.tone for drug in self.drugs}
        return next((tone for tone in _TONES if tone in tones), "none")

    @property
    def alarms(self) -> list[ShownAlarm]:
        return shown_alarms(self.state)

    @property
    def warning(self) -> str:
        return wording.warning(self.state.alarms)

    @property
    def time(self) -> str:
        """Of the newest reading."""
        minutes = [sign.minute for sign in self.state.signs]
        return Clock(self.stay, self.stay.origin).time(max(minutes)) if minutes else ""

    @cached_property
    def signs(self) -> list[ShownSign]:
        drawings = {drawing.name: drawing for drawing in self.picture.drawings}
        return [self._shown_sign(sign, drawings.get(sign.name)) for sign in self.state.signs]

    def _shown_sign(self, sign: Sign, drawing: Drawing | None) -> ShownSign:
        clock = Clock(self.stay, self.picture.origin)
        changes = drawing.changes if drawing else ()
        lately = [change.direction for change in changes if self.stay.now - change.end <= _LATELY]
        timed = [(change, clock.time(change.end)) for change in changes]
        return ShownSign(sign, wording.value(sign), wording.age(sign), drawing, timed, "".join(lately[-1:]))

    @cached_property
    def contradictions(self) -> list[ShownContradiction]:
        return [self._shown_contradiction(one) for one in self.picture.contradictions]

    def _shown_contradiction(self, found: Contradiction) -> ShownContradiction:
        effects = [ShownEffect(**dict(one), label=self.watch.label(one.vital)) for one in found.effects]
        time = Clock(self.stay, self.picture.origin).time(found.minute)
        what = f"{found.drug.capitalize()} {CHANGES[found.change]}"
        return ShownContradiction.model_validate(
            {**dict(found), "effects": effects, "time": time, "what": what}
        )

    @property
    def running(self) -> tuple[Infusion, ...]:
        return self.picture.opinion.running if self.picture.opinion else ()

    @property
    def also_running(self) -> list[str]:
        """What the model does not advise on. A misspelt name among them may be one of its drugs."""
        advised = self.watch.policy.definition.task.drugs
        return [infusion.drug for infusion in self.running if infusion.drug not in advised]


@dataclass(frozen=True)
class Board:
    stopped: str  # why the whole ward has no recommendations
    approved: bool
    beds: list[ShownBed]
    unplaced: list[ShownBed]  # stays that send readings, though they are not admitted

    @property
    def tiles(self) -> list[ShownBed]:
        return self.beds + self.unplaced

    @property
    def in_danger(self) -> list[ShownBed]:
        return [bed for bed in self.tiles if bed.state.danger]


def board_of(ward: Ward, stays: Iterable[Stay]) -> Board:
    """Of exactly these stays. A release that has no model yet knows no vital signs, and shows none."""
    stopped = ""
    try:
        require_in_use(ward.release)
    except Refusal as refusal:
        stopped = refusal.problems[0].message
    if not ward.release.file:
        return Board(stopped, False, [], [])
    states = WardStates(ward, stopped)
    beds = []
    for stay in sorted(stays, key=_bed_order):
        picture = Picture.model_validate(stay.picture)
        beds.append(ShownBed(states.watch, stay, picture, states.of(stay, picture)))
    return Board(stopped, states.is_approved, beds, [])


def board(ward: Ward, stays: StayQuerySet) -> Board:
    """Those of the stays that belong on the ward's board."""
    whole = board_of(ward, stays.present_or_heard_since(minute_of(timezone.now()) - _A_DAY))
    beds = []
    unplaced = []
    for bed in whole.beds:
        if bed.stay.admitted is not None and bed.stay.discharged is None:
            beds.append(bed)
        elif not all(sign.is_silent for sign in bed.state.signs):
            unplaced.append(bed)
    return Board(whole.stopped, whole.approved, beds, unplaced)


def _bed_order(stay: Stay) -> tuple[str, bool, int]:
    """Bed 2 before bed 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), stay.bed), stay.is_displaced, stay.pk
