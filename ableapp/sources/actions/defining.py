"""What an administrator does: defining a source, granting it to studies, and trying it."""

from collections.abc import Collection
from functools import partial

from django.db import transaction

from ableapp.access import audit
from ableapp.access.actions import require_admin
from ableapp.access.models import User
from ableapp.jobs import queue, running
from ableapp.jobs.locking import lock
from ableapp.sources import vault
from ableapp.sources.actions.fetching import stop
from ableapp.sources.models import Grant, Source
from ableapp.sources.pulling import pull
from ableapp.sources.readers.errand import Haul
from ableapp.sources.readers.settings import Settings
from ableapp.studies.models import Study
from kb import limits
from kb.errors import Refusal

USUAL_MINUTES = 10
MOST_MINUTES = 180
_NAMES_LISTED = 40


@transaction.atomic
def save_source(
    *,
    name: str,
    settings: Settings,
    studies: Collection[Study],
    by: User,
    secret: str = "",
    minutes: int = USUAL_MINUTES,
    source: Source | None = None,
    seen: str | None = None,
) -> Source:
    """Add a source, or change `source`. Without a `secret` it keeps its own, if its address stays.

    `seen` is the fingerprint of the source as `by` saw it, so that an old page undoes no withdrawal.
    """
    require_admin(by)
    settings.check()
    if source:
        lock(source)
        if seen not in (None, source.fingerprint):
            raise Refusal(
                "This source has been changed since you opened it.",
                "Open it anew in another tab, and edit it there.",
            )
    if Source.objects.filter(name__iexact=name).exclude(pk=source.pk if source else 0).exists():
        raise Refusal("Another source has this name.", "Choose a different one.", where="name")
    if not secret:
        _check_without_secret(source, settings)
    event = "changed a source" if source else "added a source"
    source = source or Source(author=by)
    source.name = name
    source.settings = settings
    source.minutes = minutes
    _forget_trial(source)
    if secret:
        transaction.on_commit(partial(vault.forget, source.secret_name))
        source.secret_name = vault.put(secret)
    source.save()
    audit.record(event, by=by, target=source)
    if secret:
        audit.record(f"set a source's {source.secret_noun}", by=by, target=source)
    _grant(source, studies, by)
    return source


def _check_without_secret(source: Source | None, settings: Settings) -> None:
    """Or whoever may edit the address could have the secret sent to a server of their own."""
    if source and source.secret_name:
        if (source.settings.kind, source.settings.address) != (settings.kind, settings.address):
            what = f"The {source.secret_noun} is only sent to the address for which it was given."
            raise Refusal(what, "Enter it again.", where="secret")
    elif settings.kind == "redcap":
        raise Refusal("Enter the project's API token.", where="secret")


def _grant(source: Source, studies: Collection[Study], by: User) -> None:
    for grant in source.grants.exclude(study__in=studies).order_by("study"):
        _withdraw(grant, by)
    for study in studies:
        _, is_new = source.grants.get_or_create(study=study)
        if is_new:
            audit.record("granted a source", by=by, study=study, target=source)


def _withdraw(grant: Grant, by: User) -> None:
    """What the study has kept stays. What is under way, or waits, goes."""
    lock(grant.study)
    for fetch in grant.fetches.listed():
        stop(fetch)
    audit.record("withdrew a source", by=by, study=grant.study, target=grant.source)
    grant.delete()


@transaction.atomic
def delete_source(*, source: Source, by: User) -> None:
    require_admin(by)
    lock(source)
    _grant(source, [], by)
    _forget_trial(source)
    audit.record("deleted a source", by=by, target=source)
    transaction.on_commit(partial(vault.forget, source.secret_name))
    source.delete()


@transaction.atomic
def try_source(*, source: Source, by: User) -> None:
    """Fetch everything and keep nothing. The administrator learns the columns and counts, and no cell."""
    require_admin(by)
    lock(source)
    _forget_trial(source)
    source.trial = queue.enqueue("source trial", by=by)
    source.save(update_fields=["trial", "found"])
    audit.record("tried a source", by=by, target=source)


def _forget_trial(source: Source) -> None:
    if source.trial:
        source.trial.delete()
    source.trial = None
    source.found = []


@running.handler("source trial")
def _try(attempt: running.Attempt) -> None:
    tried = Source.objects.filter(trial_id=attempt.job_id)
    if (source := tried.first()) is None:
        raise running.Withdrawn
    with pull(source, limits.READINGS, attempt.progress) as haul, attempt.finishing(source):
        tried.update(found=_in_words(haul))


def _in_words(haul: Haul) -> list[str]:
    found = [
        f"{one.rows:,} rows, with {len(one.columns):,} columns: {_some(one.columns)}." for one in haul.tables
    ]
    if haul.left_out:
        found.append(f"Left out, since REDCap flags them as identifiers: {_some(haul.left_out)}.")
    if haul.missing_codes:
        found.append(f"Read as missing: {_some(haul.missing_codes)}.")
    return found


def _some(names: tuple[str, ...]) -> str:
    return ", ".join(names[:_NAMES_LISTED]) + (" and more" if len(names) > _NAMES_LISTED else "")
