"""Replaying recorded stays. An open board winds the clock, so a replay takes no worker."""

import math
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

import pandas as pd
from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside.actions.feed import store_batch
from ableapp.bedside.actions.wards import LONGEST_INTERVAL, new_ward
from ableapp.bedside.entries import Entry, FeedBatch
from ableapp.bedside.inference import infer
from ableapp.bedside.models import Stay, Ward, minute_of
from ableapp.bedside.queries import policy_in_use
from ableapp.bedside.recorded import Recording
from ableapp.monitoring.doors import DOORS
from ableapp.monitoring.records import MonitoringCases, records_of, settings_of
from ableapp.releases.actions.releases import release_iteration
from ableapp.releases.models import Release
from ableapp.studies.models import Study, new_key
from ableapp.studies.pages import latest_iteration
from ableapp.studies.permissions import Can, begin_change, require
from kb.errors import Refusal
from learners.monitoring.bedside.trends import minutes_read
from learners.monitoring.learning.policy import Policy

SPEEDS = {
    0: "Paused",
    1: "Real time",
    10: "10 minutes a minute",
    60: "A minute a second",
    300: "5 minutes a second",
    900: "15 minutes a second",
}
MOST_BEDS = 32
USUAL_BEDS = 8
_ADMITTED = datetime(2000, 1, 1, tzinfo=UTC)  # of every replay: pages show only the time since
_LONGEST_TICK = 3  # seconds; after a longer silence nobody was watching


def _recording(cases: MonitoringCases, key: int) -> Recording:
    return cases.remember(
        "recording",
        [settings_of(cases.draft), key],
        lambda: Recording.of(records_of(cases), key),
        2 * MOST_BEDS,
    )


def _check_speed(speed: int) -> None:
    if speed not in SPEEDS:
        raise Refusal(
            f"There is no speed {speed}.", f"Choose from {', '.join(map(str, SPEEDS))}.", where="speed"
        )


def _intervals(recordings: Iterable[Recording]) -> dict[str, int]:
    """Each vital sign's usual gap, in the stay that has the longest. The stays are over, so all is known."""
    usual = pd.concat([recording.gaps.groupby("vital")["gap"].median() for recording in recordings])
    longest = usual.groupby(level=0).max()
    return {str(vital): min(math.ceil(gap), LONGEST_INTERVAL) for vital, gap in longest.items()}


def start_replay(
    *, release: Release, stays: Collection[int], by: User, speed: int = 60, hour: int = 0
) -> Ward:
    """Put these stays, or else the first few, on the release's replay board in place of any others."""
    study = release.study
    require(by, Can.EDIT, study)
    _check_speed(speed)
    cases = DOORS.cases(study, by=by, why="replay")
    known = records_of(cases).stays.index
    keys = list(dict.fromkeys(stays)) or known[:USUAL_BEDS].tolist()
    if len(keys) > MOST_BEDS:
        raise Refusal(f"A replay holds at most {MOST_BEDS} stays.", "Choose fewer.", where="stays")
    for key in keys:
        if key not in known:
            raise Refusal(
                f"There is no stay {key} to replay.", "The Records page lists the stays.", where="stays"
            )
    recordings = {key: _recording(cases, key) for key in keys}
    with transaction.atomic():
        begin_change(by, Can.EDIT, study)
        if Release.objects.filter(pk=release.pk).exclude(withdrawn_at=None).exists():
            raise Refusal(f"{release} has been withdrawn.", "Choose another.", where="release")
        ward = release.wards.filter(is_replay=True).first() or new_ward(release, "Replay", by, is_replay=True)
        ward.sign_intervals = _intervals(recordings.values())
        ward.interval = min(ward.sign_intervals.values(), default=1)
        ward.save(update_fields=["interval", "sign_intervals"])
        for stay in ward.stays.present().defer("picture"):
            ward.stays.filter(pk=stay.pk).update(discharged=stay.origin + stay.now)
        Stay.objects.bulk_create(
            Stay(
                ward=ward,
                hospital_id=new_key(),
                key=key,
                bed=str(key),
                admitted=minute_of(_ADMITTED),
                played=60 * hour if 60 * hour < recording.length else 0,
            )
            for key, recording in recordings.items()
        )
        set_speed(ward=ward, speed=speed, by=by)
        audit.record("started a replay", by=by, study=study, target=f"stays {', '.join(map(str, keys))}")
    return ward


def replay_example(*, study: Study, by: User) -> Ward:
    """An example study is released for the purpose, if it has no release yet."""
    require(by, Can.EDIT, study)
    iteration = latest_iteration(study)
    if not study.example or iteration is None:
        raise Refusal("There is no example to replay yet.", "Wait until its first iteration has finished.")
    use = "To demonstrate the ward board on simulated stays. Not for any patient."
    release = study.releases.in_use().last() or release_iteration(
        iteration=iteration, intended_use=use, by=by
    )
    return start_replay(release=release, stays=(), hour=6, by=by)


@transaction.atomic
def set_speed(*, ward: Ward, speed: int, by: User) -> None:
    begin_change(by, Can.EDIT, ward.study)
    _check_speed(speed)
    ward.speed, ward.ticked_at = speed, timezone.now()
    ward.save(update_fields=["speed", "ticked_at"])
    audit.record("set a replay's speed", by=by, study=ward.study, target=f"ward {ward.number}")


def advance(*, ward: Ward, by: User) -> None:
    """Post what was recorded in the time since the last call. Several boards may call at once."""
    require(by, Can.EDIT, ward.study)
    playing = ward.stays.present().exclude(played=None).defer("picture")
    stays = list(playing)
    if not (ward.release.is_in_use and stays):
        return
    policy = policy_in_use(ward)
    cases = DOORS.cases(ward.study, by=by, why="replay")
    known = records_of(cases).stays.index
    now = timezone.now()
    minutes = min((now - ward.ticked_at).total_seconds(), _LONGEST_TICK) * ward.speed / 60
    parts = []
    for stay in stays:
        key = stay.key or 0
        recording = _recording(cases, key) if key in known else None  # it may have been sealed since
        parts += _wind(stay, recording, max(minutes, 0), policy)
    batch = FeedBatch.joined(parts)
    with transaction.atomic():
        begin_change(by, Can.EDIT, ward.study)
        if not Ward.objects.filter(pk=ward.pk, ticked_at=ward.ticked_at).update(ticked_at=now):
            return  # another board has wound the clock
        ward.ticked_at = now
        Stay.objects.bulk_update(stays, ["played"])
        store_batch(ward=ward, batch=batch, by=by)
    infer(ward)


def _wind(stay: Stay, recording: Recording | None, minutes: float, policy: Policy) -> list[FeedBatch]:
    """Move the stay's clock on, and return the entries that it passes."""
    parts = []
    first = float(stay.now)
    if recording:
        if not stay.revision:
            parts.append(FeedBatch(admissions=(recording.admission(stay.hospital_id, _ADMITTED, stay.bed),)))
            first = -math.inf
        stay.played = min((stay.played or 0) + minutes, recording.length)
        reach = minutes_read(policy)
        parts.append(
            recording.batch(stay.hospital_id, _ADMITTED, first, stay.now, policy.feed_settings, reach)
        )
    if not recording or first >= recording.length:
        end = Entry(stay=stay.hospital_id, time=_ADMITTED + timedelta(minutes=stay.now))
        parts.append(FeedBatch(discharges=(end,)))
    return parts
