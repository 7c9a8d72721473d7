"""The watch on each release: when it looks again, and what people can do about it."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets.actions import purging
from ableapp.jobs import chores, queue
from ableapp.jobs.locking import lock
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, handler
from ableapp.releases import watched_cases
from ableapp.releases.models import Release, ReleaseWatch
from ableapp.releases.queries import require_in_use
from ableapp.releases.watches import watch_of
from ableapp.studies import sealing, tables
from ableapp.studies.actions import versions
from ableapp.studies.actions.validations import validate_on
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Validation
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal, nearest

LONGEST_WAIT = 3660  # days


def _with_later_data(study: Study) -> list[Release]:
    if not kind_of(study).release.scores_patients:
        return []
    return list(study.releases.in_use().exclude(iteration__data=study.data_id))


def queue_looks(study: Study) -> None:
    """Call it with the study locked, in the transaction that makes a data version or saves a release."""
    for release in _with_later_data(study):
        _queue_look(release)


def _queue_look(release: Release) -> None:
    """A look that is under way is dropped, since it has read what no longer stands."""
    data = release.study.data
    assert data
    job = queue.enqueue("watch", by=data.author, short=tables.are_small(data.tables))
    earlier = Job.objects.filter(watch__release=release).first()
    if earlier:
        queue.cancel(earlier)
    basis = watched_cases.basis(release.study)
    ReleaseWatch.objects.update_or_create(release=release, defaults={"job": job, "basis": basis})
    if earlier:
        earlier.delete()


def _forget(purge: purging.Purge) -> None:
    """A purged column may have given the months."""
    watches = ReleaseWatch.objects.filter(release__study=purge.study)
    Job.objects.filter(watch__in=watches).update(error="", state=Job.State.CANCELLED)
    watches.filter(date_column=purge.column).update(date_column=None)
    watches.update(result=None, drifted_keys=[])
    queue_looks(purge.study)


def _readings(study: Study) -> list[sealing.Reading]:
    """Whoever has seen a release's results by month could seal just its good months."""
    watches = ReleaseWatch.objects.filter(release__study=study).select_related("data").defer("result")
    return [sealing.Reading(watch.data, tuple(watch.seal_files)) for watch in watches if watch.data]


sealing.READINGS.append(_readings)
versions.AFTERWARDS.append(queue_looks)
purging.AFTERWARDS.append(_forget)


@chores.every(timedelta(seconds=30))
def look_again() -> None:
    """Where a seal or the dictionary has changed since the last look, or there has been none."""
    for study in Study.objects.filter(releases__in=Release.objects.in_use()).distinct():
        for release in _with_later_data(study):
            current = ReleaseWatch.objects.filter(release=release, basis=watched_cases.basis(study))
            under_way = Job.objects.filter(watch__release=release, state__in=Job.ACTIVE)
            if not (current.exists() or under_way.exists()):
                with transaction.atomic():
                    lock(study)
                    _queue_look(release)


@handler("watch")
def look(attempt: Attempt) -> None:
    own = ReleaseWatch.objects.filter(job_id=attempt.job_id)
    watch = own.select_related("release__study", "release__iteration").first()
    if watch is None:  # a later look has taken its place
        return
    study = watch.release.study
    own.update(basis=watched_cases.basis(study))  # the dictionary may have changed since it was queued
    cases = watched_cases.latest(study)
    found = watched_cases.look_at(watch, cases)
    with attempt.finishing(study):
        own.update(
            result=found.result,
            drifted_keys=found.to_recalibrate_on.tolist(),
            data=cases.version,
            seal_files=list(cases.seal_files),
            looked_at=timezone.now(),
            validation=None,
        )


def _begin(release: Release, by: User) -> ReleaseWatch:
    begin_change(by, Can.EDIT, release.study)
    require_in_use(release)
    watch = watch_of(release)
    if watch is None:
        raise Refusal(f"{release} has met no new data yet.", "Upload a later export first.")
    return watch


@transaction.atomic
def adjust_watch(*, release: Release, date_column: str | None, wait_days: int | None, by: User) -> None:
    """`date_column` gives each case's month. None looks for such a column, and "" goes by arrival."""
    watch = _begin(release, by)
    dates = watch.result.dates if watch.result else ()
    if date_column and date_column not in dates:
        problem = f'The data have no column of dates "{date_column}".'
        raise Refusal(problem, nearest(date_column, dates), where="date_column")
    if not 0 <= (wait_days or 0) <= LONGEST_WAIT:
        raise Refusal(f"The wait must lie between 0 and {LONGEST_WAIT:,} days.", where="wait_days")
    ReleaseWatch.objects.filter(pk=watch.pk).update(date_column=date_column, wait_days=wait_days)
    _queue_look(release)
    audit.record("changed a release's watch", by=by, study=release.study, target=release)


@transaction.atomic
def prepare_recalibration(*, release: Release, by: User) -> Validation:
    """Validate its iteration on the cases since the drift. An owner can release a recalibration on those."""
    watch = _begin(release, by)
    if watch.job.is_active or watch.data_id != release.study.data_id:
        raise Refusal("The watch has not yet looked at the latest data.", "Try again when it has.")
    if not (watch.result and watch.data and watch.can_recalibrate):
        raise Refusal(
            f"A recalibration would not mend {release}.",
            "It is for risks that have drifted. The watch's page says what has happened.",
        )
    if watch.validation and not watch.validation.withdrawn_at:
        return watch.validation
    cells = Cases(release.study, watch.data, release.iteration.written).cells
    validation = validate_on(
        iteration=release.iteration,
        new={"cases": cells[cells.index.isin(watch.drifted_keys)]},
        source=f"the cases since {release} drifted",
        by=by,
    )
    ReleaseWatch.objects.filter(pk=watch.pk).update(validation=validation)
    return validation
