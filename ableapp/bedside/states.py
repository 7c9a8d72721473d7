"""From a stay's row to its state. Whatever is shown, served or kept of a bed comes through here."""

from datetime import timedelta
from functools import cache

from django.utils import timezone

from ableapp.bedside.models import Stay, Ward
from ableapp.bedside.pictures import Picture
from ableapp.bedside.queries import is_approved, policy_of
from kb.records import in_study_unit, vital_of
from learners.definition.monitoring import Target
from learners.monitoring.bedside.beds import Bed, Presence
from learners.monitoring.bedside.signs import LastValue, Sampling, Watch
from learners.monitoring.bedside.state import BedState, bed_state

OVERDUE = timedelta(seconds=5)


class WardStates:
    """For one request. The ward's release must have its model."""

    def __init__(self, ward: Ward, stopped: str = "") -> None:
        policy = policy_of(ward)
        self.watch = Watch(policy, Sampling(interval=ward.interval, by_sign=ward.sign_intervals))
        self.is_approved = not stopped and is_approved(ward, policy)
        self.stopped = stopped
        self._settings = policy.feed_settings
        self._vital_of = cache(lambda name: vital_of(name, self._settings))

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
            vital, rank = self._vital_of(name)
            converted = in_study_unit(name, value, self._settings)
            found.append(LastValue(vital, minute - stay.origin, converted, rank))
        return found


def own_targets(stay: Stay) -> dict[str, Target]:
    return {name: Target(**ends) for name, ends in stay.targets.items()}


def _presence(stay: Stay) -> Presence:
    if stay.discharged is not None:
        return "discharged" if stay.played is None else "replayed"
    if stay.admitted is None:
        return "unadmitted"
    return "displaced" if stay.is_displaced else "present"
