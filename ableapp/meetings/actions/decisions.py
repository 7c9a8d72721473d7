from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.meetings import agenda
from ableapp.meetings.actions.meetings import begin
from ableapp.meetings.decisions import SUBJECTS, standings, still_open
from ableapp.meetings.models import Action, Decision, Meeting
from ableapp.studies.models import Subject
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal


@transaction.atomic
def decide(*, meeting: Meeting, action: str, key: str, text: str, present: list[str], by: User) -> Decision:
    """Record a decision about the rule, case or iteration with this key. A form sent twice records one."""
    begin(meeting, by)
    study = meeting.study
    subject = SUBJECTS[Action(action)]
    if not present:
        raise Refusal("A decision is recorded with who took it.", "Write their names.", where="present")
    basis = agenda.current_iteration(study)
    rule = agenda.rule_of(study, key, basis) if subject == Subject.RULE else None
    if subject == Subject.RULE and not rule:
        raise Refusal("This rule has been removed, so there is nothing to decide about it.", where="action")
    meeting.present = list(dict.fromkeys(meeting.present + present))
    meeting.save(update_fields=["present"])
    about = agenda.name_of(study, subject, key, basis)
    decision, _ = meeting.decisions.update_or_create(
        action=action,
        subject=subject,
        key=key,
        text=text,
        after=study.iterations.count(),
        closed_at=None,
        defaults={
            "study": study,
            "about": about,
            "present": present,
            "basis": basis,
            "rule": rule.model_dump(mode="json", exclude_unset=True) if rule else {},
            "author": by,
        },
    )
    audit.record("recorded a decision", by=by, study=study, target=f"{action} {subject} {key}")
    return decision


@transaction.atomic
def close_decision(*, decision: Decision, reason: str, by: User) -> None:
    """For one that no iteration will carry out, such as a check that found the data right."""
    begin_change(by, Can.EDIT, decision.study)
    if not reason.strip():
        raise Refusal("Say why this decision is closed.", where="reason")
    if not still_open(standings(decision.study, pk=decision.pk)):
        raise Refusal("This decision is no longer open.")
    decision.reason = reason
    decision.close(by)
    audit.record("closed a decision", by=by, study=decision.study, target=f"decision {decision.pk}")
