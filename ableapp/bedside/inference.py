"""One inference for all beds that have news. It runs in the request, never in the queue with training."""

import logging
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ableapp.bedside.charted import Charted, as_records, charted
from ableapp.bedside.models import Recommendation, Stay, Ward
from ableapp.bedside.queries import is_approved, policy_in_use
from ableapp.bedside.trends import drawn
from ableapp.releases.models import Release
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Study
from kb.errors import Refusal
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import Target
from learners.monitoring.bedside.recent import minutes_read, recent
from learners.monitoring.bedside.recommendations import recommend
from learners.monitoring.learning.policy import Policy

log = logging.getLogger(__name__)
OVERDUE = timedelta(seconds=5)
_ON_THE_BOARD = ("drug", "answer", "cause", "check", "before", "after", "unit")
Result = tuple[Stay, Mapping, Mapping | None]  # with its picture and its recommendation's basis


def infer(ward: Ward) -> int:
    """Bring every bed up to date, also one that an earlier post left behind. Returns how many there were."""
    policy = policy_in_use(ward)
    stays = list(ward.stays.waiting())
    if stays:
        _save(ward, list(_each_if_need_be(policy, stays, is_approved(ward, policy))))
    return len(stays)


def heal() -> None:
    """Finish what a server that died between storing and inferring left undone."""
    overdue = Stay.objects.waiting().filter(waiting_since__lt=timezone.now() - OVERDUE)
    wards = Ward.objects.filter(pk__in=overdue.values("ward"), release__in=Release.objects.in_use())
    for ward in wards.select_related("study", "release"):
        infer(ward)


def _each_if_need_be(policy: Policy, stays: list[Stay], approved: bool) -> Iterator[Result]:
    """One bed's unusable data must not silence the ward."""
    try:
        yield from _results(policy, stays, approved)
    except Refusal as refusal:
        if len(stays) == 1:
            log.warning("Stay %s at the bedside could not be read.", stays[0].pk)
            yield stays[0], {"problem": refusal.problems[0].what}, None
            return
        for stay in stays:
            yield from _each_if_need_be(policy, [stay], approved)


def _results(policy: Policy, stays: list[Stay], approved: bool) -> list[Result]:
    moments = {stay.pk: (stay.latest or stay.origin) - stay.origin + 1 for stay in stays}
    reach = minutes_read(policy)
    known = {stay.pk: charted(stay, moments[stay.pk] - reach, moments[stay.pk]) for stay in stays}
    records = as_records(policy, known)
    beds = recommend(policy, records, moments, {stay.pk: stay.targets for stay in stays}, approved=approved)
    expected = {
        stay.pk: stay.picture["expected"]
        for stay in stays
        if _treated_alike(stay.picture, known[stay.pk], moments[stay.pk] - reach)
    }
    lately, vitals = recent(policy, records, moments, expected), complete_vitals(policy.definition.vitals)
    results: list[Result] = []
    for stay, bed in zip(stays, beds, strict=True):
        targets = policy.definition.all_targets | {name: Target(**own) for name, own in stay.targets.items()}
        own, trends = known[stay.pk], lately[stay.pk]["vitals"]
        treatment = {"findings": own.findings, "doses": own.doses, "boluses": own.boluses}
        picture = (
            lately[stay.pk]
            | treatment
            | {key: bed[key] for key in ("minute", "stale", "sudden", "overdosed")}
        )
        picture["drugs"] = [{key: entry[key] for key in _ON_THE_BOARD} for entry in bed["drugs"]]
        picture["vitals"] = [
            drawn(
                trend, targets.get(name, Target()), bed["minute"], getattr(vitals.get(name), "min_change", 0)
            )
            for trend in trends
            if (name := trend["name"]) in targets or name in vitals or name in policy.names
        ]
        basis = (
            bed
            | treatment
            | {
                "targets": {name: dict(target) for name, target in targets.items()},
                "read_at": {trend["name"]: trend["minute"] for trend in trends},
            }
        )
        results.append((stay, picture, basis))
    return results


def _treated_alike(before: Mapping, now: Charted, first: int) -> bool:
    """Whether nothing has happened to the findings and the medication, except that old entries fell away."""
    given = now.doses + now.boluses
    earlier = before.get("doses", []) + before.get("boluses", [])
    still = [entry for entry in earlier if entry[0] >= first or entry in given]
    return before.get("findings") == now.findings and still == given


def _answers(picture: Mapping) -> list[tuple[str, str]]:
    return [(entry["answer"], entry["check"]) for entry in picture.get("drugs", ())]


@transaction.atomic
def _save(ward: Ward, results: list[Result]) -> None:
    Study.objects.select_for_update(no_key=True).only("pk").get(pk=ward.study_id)
    seen = dict(ward.stays.filter(pk__in=[stay.pk for stay, _, _ in results]).values_list("pk", "inferred"))
    for stay, picture, basis in results:
        if seen[stay.pk] >= stay.revision:  # the inference of a later post came first
            continue
        if basis:
            is_news = _answers(picture) != _answers(stay.picture)
            kept = stay.recommendations.create(is_news=is_news, packed=Recommendation.pack(basis))
            picture["recommendation"] = kept.pk
        Stay.objects.filter(pk=stay.pk).update(
            inferred=stay.revision, picture=picture, waiting_since=timezone.now()
        )
