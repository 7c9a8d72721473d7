"""Reading wards. `open_stays` is the one door to their patients."""

from django.shortcuts import get_object_or_404

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside.charted import Charted, as_records
from ableapp.bedside.models import Recommendation, Stay, StayQuerySet, Ward
from ableapp.monitoring import words
from ableapp.monitoring.approval import digest
from ableapp.releases.queries import frozen_model, model_of
from ableapp.studies import permissions, sealing
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Study
from learners.monitoring.bedside.recommendations import prove
from learners.monitoring.learning.policy import Policy


def ward_numbered(study: Study, number: int) -> Ward:
    return get_object_or_404(study.wards.select_related("release__study"), number=number)


def policy_of(ward: Ward) -> Policy:
    """Also of a withdrawn release, so that what it once recommended can be read."""
    return frozen_model(ward.release)


def policy_in_use(ward: Ward) -> Policy:
    return model_of(ward.release)


def is_approved(ward: Ward, policy: Policy) -> bool:
    """Whether a member's approval of exactly the released knowledge base stands now."""
    return ward.study.approvals.filter(digest=digest(policy.definition.knowledge)).exists()


def open_stays(ward: Ward, *, by: User) -> StayQuerySet:
    """The admitted stays, without any that is a sealed case of the study."""
    permissions.require(by, permissions.Can.VIEW, ward.study)
    audit.record_view("viewed cases", by=by, study=ward.study, target=f"ward {ward.number}")
    stays = ward.stays.filter(admitted__isnull=False)
    if seals := sealing.files(ward.study):
        keys = list(stays.exclude(key=None).values_list("key", flat=True).distinct())
        return stays.exclude(key__in=sealing.keys(seals).intersection(keys).tolist())
    return stays


def open_stay(ward: Ward, pk: int, *, by: User) -> Stay:
    return get_object_or_404(open_stays(ward, by=by), pk=pk)


def open_recommendation(ward: Ward, pk: int, *, by: User) -> Recommendation:
    kept = Recommendation.objects.filter(stay__in=open_stays(ward, by=by)).select_related("stay")
    found = get_object_or_404(kept, pk=pk)
    found.stay.ward = ward
    return found


def proved_effects(recommendation: Recommendation, drug: str) -> list[Mapping]:
    """Derived from what was kept with it, whatever has been posted since."""
    policy, basis = policy_of(recommendation.stay.ward), recommendation.basis
    then = Charted(basis["findings"], basis["doses"], basis["boluses"])
    labels = words.vital_labels(policy.definition)
    return [
        effect | {"proof": words.proof_in_words(effect["proof"], labels)}
        for effect in prove(policy, as_records(policy, {basis["stay"]: then}), basis, drug)
    ]
