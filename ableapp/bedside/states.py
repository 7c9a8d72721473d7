"""From a stay's row to its state. Whatever is shown, served or kept of a bed comes through here."""

from datetime import timedelta
from functools import cache, partial
from typing import NamedTuple, Self

from django.utils import timezone

from ableapp.bedside.models import Stay, Ward
from ableapp.bedside.pictures import Picture
from ableapp.bedside.queries import is_approved, policy_of
from kb.records import RecordSettings, in_study_unit, vital_of
from learners.definition.monitoring import Target
from learners.monitoring.bedside.beds import Bed, Presence
from learners.monitoring.bedside.signs import LastValue, Sampling, Watch
from learners.monitoring.bedside.state import BedState, bed_state

OVERDUE = timedelta(seconds=5)


class _Source(NamedTuple):
    """What one of the feed's names measures, and how its values come to the study's unit."""

    vital: str
    rank: int
    zero: float
    factor: float

    @classmethod
    def of(cls, name: str, settings: RecordSettings) -> Self:
        vital, rank = vital_of(name, settings)
        zero = in_study_unit(name, 0, settings)
        return cls(vital, rank, zero, in_study_unit(name, 1, settings) - zero)


class WardStates:
    """For one request. The ward's release must have its model."""

    def __init__(self, ward: Ward, stopped: str = "") -> None:
        policy = policy_of(ward)
        self.watch = Watch(policy, Sampling(interval=ward.interval, by_sign=ward.sign_intervals))
        self.is_approved = not stopped and is_approved(ward, policy)
        self.stopped = stopped
        self._source = cache(partial(_Source.of, settings=policy.feed_settings))

    def of(self, stay: Stay, picture: Picture) -> BedState:
        is_behind = stay.inferred < stay.revision
        bed = Bed(
            last_values=self._last_values(stay),
            opinion=picture.opinion if picture.origin == stay.origin else None,
            targets=own_targets(stay),
            is_approved=self.is_approved and picture.was_approved,
            presence=_presence(stay),
            slips=picture.slips,
            is_overdue=is_behind and timezone.now() - stay.waiting_since > OVERDUE,
            unreadable=picture.unreadable,
            stopped=self.stopped,
        )
        return bed_state(self.watch, bed, stay.now)

    def _last_values(self, stay: Stay) -> list[LastValue]:
        found = []
        for name, (minute, value) in stay.last_values.items():
            source = self._source(name)
            converted = source.zero + source.factor * value
            found.append(LastValue(source.vital, minute - stay.origin, converted, source.rank))
        return found


def own_targets(stay: Stay) -> dict[str, Target]:
    return {name: Target(**ends) for name, ends in stay.targets.items()}


def _presence(stay: Stay) -> Presence:
    if stay.discharged is not None:
        return "discharged" if stay.played is None else "replayed"
    if stay.admitted is None:
        return "unadmitted"
    return "displaced" if stay.is_displaced else "present"
