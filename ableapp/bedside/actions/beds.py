"""What physicians do at a bed: set its targets, and say whether they agree."""

from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside import wording
from ableapp.bedside.inference import infer
from ableapp.bedside.models import Mark, Recommendation, Stay
from ableapp.bedside.queries import policy_in_use
from ableapp.studies.actions.comments import add_comment, settle_comment
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Comment, Subject
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal, nearest
from kb.records.model import moment
from learners.monitoring.bedside.recommendations import bed_targets


def set_targets(*, stay: Stay, targets: Mapping, by: User) -> None:
    """Replace this bed's own ranges, and check its recommendations against them at once."""
    ward = stay.ward
    with transaction.atomic():
        begin_change(by, Can.EDIT, ward.study)
        checked = bed_targets(policy_in_use(ward), {stay.pk: targets})[stay.pk]
        stay.refresh_from_db(fields=["revision", "inferred", "waiting_since"])
        stay.targets = {vital: dict(target) for vital, target in checked.items()}
        stay.changed()
        stay.save(update_fields=["targets", "revision", "waiting_since"])
        audit.record(
            "set a bed's targets", by=by, study=ward.study, target=f"ward {ward.number}, stay {stay.pk}"
        )
    infer(ward)


@transaction.atomic
def mark_recommendation(
    *, recommendation: Recommendation, drug: str, agrees: bool, reason: str, by: User
) -> Mark:
    """It replaces this physician's earlier mark. A disagreement also opens a comment for the next meeting."""
    study = recommendation.stay.ward.study
    begin_change(by, Can.EDIT, study)
    entries = {entry["drug"]: entry for entry in recommendation.basis["drugs"]}
    if drug not in entries:
        raise Refusal(f'It says nothing of "{drug}".', nearest(drug, entries), where="drug")
    if not (reason := reason.strip()) and not agrees:
        raise Refusal("The reason is blank.", "Tell the next meeting why you disagree.", where="reason")
    if earlier := recommendation.marks.filter(drug=drug, author=by).first():
        if (earlier.agrees, earlier.reason) == (agrees, reason):
            return earlier
        if earlier.comment:
            settle_comment(comment=earlier.comment, by=by)
        earlier.delete()
    comment = None if agrees else _comment(recommendation, entries[drug], reason, by)
    audit.record("marked a recommendation", by=by, study=study, target=f"recommendation {recommendation.pk}")
    return recommendation.marks.create(drug=drug, agrees=agrees, reason=reason, comment=comment, author=by)


def _comment(recommendation: Recommendation, entry: Mapping, reason: str, by: User) -> Comment:
    """On the recorded case where there is one, so that sealing hides it, and otherwise on the iteration."""
    stay, ward = recommendation.stay, recommendation.stay.ward
    if stay.key is None:
        subject, key = Subject.ITERATION, ward.release.iteration.number
    else:
        subject, key = Subject.CASE, int(moment(stay.key, recommendation.basis["minute"]))
    said = wording.answer(entry)["sentence"]
    text = (
        f"Disagrees with “{said}” at the bedside ({ward.name}, recommendation {recommendation.pk}): {reason}"
    )
    return add_comment(study=ward.study, subject=subject, key=str(key), text=text, by=by)
