"""What physicians do at a bed: set its targets, and say whether they agree."""

from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside import wording
from ableapp.bedside.inference import infer
from ableapp.bedside.models import Mark, Recommendation, Stay
from ableapp.bedside.pictures import Basis
from ableapp.bedside.queries import policy_in_use
from ableapp.studies.actions.comments import add_comment, settle_comment
from ableapp.studies.models import Comment, Subject
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal, nearest
from kb.records.model import moment
from learners.monitoring.bedside.beds import GivenTargets, read_targets


def set_targets(*, stay: Stay, targets: GivenTargets, by: User) -> None:
    """Replace this bed's own ranges, and check its recommendations against them at once."""
    ward = stay.ward
    with transaction.atomic():
        begin_change(by, Can.EDIT, ward.study)
        checked = read_targets(policy_in_use(ward), targets)
        stay.refresh_from_db(fields=["revision", "inferred", "waiting_since"])
        stay.targets = {vital: dict(target) for vital, target in checked.items()}
        stay.changed()
        stay.save(update_fields=["targets", "revision", "waiting_since"])
        target = f"ward {ward.number}, stay {stay.pk}"
        audit.record("set a bed's targets", by=by, study=ward.study, target=target)
    infer(ward)


@transaction.atomic
def mark_recommendation(
    *, recommendation: Recommendation, drug: str, agrees: bool, reason: str, by: User
) -> Mark:
    """It replaces this physician's earlier mark. A disagreement also opens a comment for the next meeting."""
    ward = recommendation.stay.ward
    begin_change(by, Can.EDIT, ward.study)
    basis = Basis.of_kept(recommendation)
    answer = basis.answer_for(drug)
    reason = reason.strip()
    if answer is None:
        drugs = [one.drug for one in basis.drugs]
        raise Refusal(f'It says nothing of "{drug}".', nearest(drug, drugs), where="drug")
    if not (agrees or reason):
        raise Refusal("The reason is blank.", "Tell the next meeting why you disagree.", where="reason")
    if earlier := recommendation.marks.filter(drug=drug, author=by).first():
        if (earlier.agrees, earlier.reason) == (agrees, reason):
            return earlier
        if earlier.comment:
            settle_comment(comment=earlier.comment, by=by)
        earlier.delete()
    sentence = wording.worded(answer).sentence
    comment = None
    if not agrees:
        text = (
            f"Disagrees with “{sentence}” at the bedside ({ward.name}, recommendation {recommendation.pk}): "
        )
        comment = _comment(recommendation.stay, basis.minute, text + reason, by)
    audit.record(
        "marked a recommendation", by=by, study=ward.study, target=f"recommendation {recommendation.pk}"
    )
    return recommendation.marks.create(
        ward=ward, drug=drug, sentence=sentence, agrees=agrees, reason=reason, comment=comment, author=by
    )


def _comment(stay: Stay, minute: int, text: str, by: User) -> Comment:
    """On the recorded case where there is one, so that sealing hides it, and otherwise on the iteration."""
    study = stay.ward.study
    if stay.key is None:
        number = str(stay.ward.release.iteration.number)
        return add_comment(study=study, subject=Subject.ITERATION, key=number, text=text, by=by)
    return add_comment(study=study, subject=Subject.CASE, key=str(moment(stay.key, minute)), text=text, by=by)
