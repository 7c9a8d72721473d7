"""Replaying recorded stays. An open board winds the clock, so a replay takes no worker."""

import math
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside.actions.feed import new_ward, store_batch
from ableapp.bedside.entries import read_batch
from ableapp.bedside.inference import infer
from ableapp.bedside.models import Stay, Ward, minute_of
from ableapp.bedside.queries import policy_in_use
from ableapp.bedside.recorded import Recording
from ableapp.monitoring.records import reading, records_of
from ableapp.releases.actions.releases import release_iteration
from ableapp.releases.models import Release
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.models import Study, new_key
from ableapp.studies.pages import latest_iteration
from ableapp.studies.permissions import Can, begin_change, require
from kb.errors import Refusal
from learners.monitoring.bedside.recent import minutes_read
from learners.monitoring.learning.policy import Policy

SPEEDS = {
    0: "Paused",
    1: "Real time",
    10: "10 minutes a minute",
    60: "A minute a second",
    300: "5 minutes a second",
    900: "15 minutes a second",
}
MOST_BEDS, USUAL_BEDS = 32, 8
_ADMITTED = datetime(2000, 1, 1, tzinfo=UTC)  # of every replay: pages show only the time since
_LONGEST_TICK = 3  # seconds; after a longer silence nobody was watching


def _recording(cases: Cases, key: int) -> Recording:
    return cases.remember(
        "recording",
        [reading(cases.mapping), key],
        lambda: Recording.of(records_of(cases), key),
        2 * MOST_BEDS,
    )


def _check_speed(speed: int) -> None:
    if speed not in SPEEDS:
        raise Refusal(
            f"There is no speed {speed}.", f"Choose from {', '.join(map(str, SPEEDS))}.", where="speed"
        )


def start_replay(
    *, release: Release, stays: Collection[int], by: User, speed: int = 60, hour: int = 0
) -> Ward:
    """Put these stays, or else the first few, on the release's replay board in place of any others."""
    study = release.study
    require(by, Can.EDIT, study)
    _check_speed(speed)
    cases = open_cases(study, by=by, why="replay")
    known = records_of(cases).stays.index
    keys = list(dict.fromkeys(stays)) or known[:USUAL_BEDS].tolist()
    if len(keys) > MOST_BEDS:
        raise Refusal(f"A replay holds at most {MOST_BEDS} stays.", "Choose fewer.", where="stays")
    for key in keys:
        if key not in known:
            raise Refusal(
                f"There is no stay {key} to replay.", "The Records page lists the stays.", where="stays"
            )
    lengths = {key: _recording(cases, key).length for key in keys}
    with transaction.atomic():
        begin_change(by, Can.EDIT, study)
        if Release.objects.filter(pk=release.pk).exclude(withdrawn_at=None).exists():
            raise Refusal(f"{release} has been withdrawn.", "Choose another.", where="release")
        ward = release.wards.filter(is_replay=True).first() or new_ward(release, "Replay", by, is_replay=True)
        for stay in ward.stays.present().defer("picture"):
            ward.stays.filter(pk=stay.pk).update(discharged=stay.origin + stay.now)
        Stay.objects.bulk_create(
            Stay(
                ward=ward,
                hospital_id=new_key(),
                key=key,
                bed=str(key),
                admitted=minute_of(_ADMITTED),
                played=60 * hour if 60 * hour < length else 0,
            )
            for key, length in lengths.items()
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
    if not (ward.release.is_in_use and (stays := list(playing))):
        return
    policy, cases = policy_in_use(ward), open_cases(ward.study, by=by, why="replay")
    known, now = records_of(cases).stays.index, timezone.now()
    minutes = min((now - ward.ticked_at).total_seconds(), _LONGEST_TICK) * ward.speed / 60
    sections = defaultdict(list)
    for stay in stays:
        key = stay.key or 0
        recording = _recording(cases, key) if key in known else None  # it may have been sealed since
        for section, entry in _wind(stay, recording, max(minutes, 0), policy):
            sections[section].append(entry)
    batch = read_batch(sections)
    with transaction.atomic():
        begin_change(by, Can.EDIT, ward.study)
        if not Ward.objects.filter(pk=ward.pk, ticked_at=ward.ticked_at).update(ticked_at=now):
            return  # another board has wound the clock
        ward.ticked_at = now
        Stay.objects.bulk_update(stays, ["played"])
        store_batch(ward=ward, batch=batch, by=by)
    infer(ward)


def _wind(stay: Stay, recording: Recording | None, minutes: float, policy: Policy) -> list[tuple[str, dict]]:
    """Move the stay's clock on, and return the entries that it passes."""
    entries: list[tuple[str, dict]] = []
    named, first = {"stay": stay.hospital_id}, float(stay.now)
    if recording:
        if not stay.revision:
            entries.append(("admissions", named | {"time": _ADMITTED, "bed": stay.bed} | recording.findings))
            first = -math.inf
        stay.played = min((stay.played or 0) + minutes, recording.length)
        reach = minutes_read(policy)
        entries += recording.entries(
            stay.hospital_id, _ADMITTED, first, stay.now, policy.feed_settings, reach
        )
    if not recording or first >= recording.length:
        entries.append(("discharges", named | {"time": _ADMITTED + timedelta(minutes=stay.now)}))
    return entries
