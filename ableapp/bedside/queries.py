"""Reading wards. `open_stays` is the one door to their patients, and `open_marks` to their marks."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside.models import Mark, Recommendation, Stay, StayQuerySet, Ward
from ableapp.monitoring.approval import digest
from ableapp.releases.queries import frozen_model, model_of
from ableapp.studies import permissions, sealing
from ableapp.studies.models import Study
from learners.monitoring.learning.policy import Policy


def ward_numbered(study: Study, number: int) -> Ward:
    return get_object_or_404(study.wards.select_related("release__study"), number=number)


def policy_of(ward: Ward) -> Policy:
    """Also of a withdrawn release, so that what it once recommended can be read."""
    return frozen_model(ward.release, Policy)


def policy_in_use(ward: Ward) -> Policy:
    return model_of(ward.release, Policy)


def is_approved(ward: Ward, policy: Policy) -> bool:
    """Whether a member's approval of exactly the released knowledge base stands now."""
    return ward.study.approvals.filter(digest=digest(policy.definition.knowledge)).exists()


def _sealed_among(study: Study, *keys: QuerySet[Stay, int | None] | QuerySet[Mark, int | None]) -> list[int]:
    seals = sealing.files(study)
    if not seals:
        return []
    candidates = {key for listed in keys for key in listed.order_by().distinct() if key is not None}
    return sealing.keys(seals).intersection(list(candidates)).tolist()


def open_stays(ward: Ward, *, by: User) -> StayQuerySet:
    """Its stays, without any that is a sealed case of the study."""
    permissions.require(by, permissions.Can.VIEW, ward.study)
    audit.record_view("viewed cases", by=by, study=ward.study, target=f"ward {ward.number}")
    return ward.stays.exclude(key__in=_sealed_among(ward.study, ward.stays.values_list("key", flat=True)))


def open_stay(ward: Ward, pk: int, *, by: User) -> Stay:
    return get_object_or_404(open_stays(ward, by=by).exclude(admitted=None), pk=pk)


def open_recommendation(ward: Ward, pk: int, *, by: User) -> Recommendation:
    kept = Recommendation.objects.filter(stay__in=open_stays(ward, by=by)).select_related("stay")
    found = get_object_or_404(kept, pk=pk)
    found.stay.ward = ward
    return found


def unsealed_marks(study: Study) -> QuerySet[Mark]:
    """For counting. Whoever shows them asks `open_marks`."""
    marks = Mark.objects.filter(ward__study=study)
    keys = (marks.values_list(field, flat=True) for field in ("case", "recommendation__stay__key"))
    sealed = _sealed_among(study, *keys)
    return marks.exclude(case__in=sealed).exclude(recommendation__stay__key__in=sealed)


def open_marks(study: Study, *, by: User) -> QuerySet[Mark]:
    permissions.require(by, permissions.Can.VIEW, study)
    audit.record_view("viewed cases", by=by, study=study, target="marks")
    marks = unsealed_marks(study).select_related("author", "ward__release", "recommendation__stay__ward")
    return marks.defer("recommendation__stay__picture")
