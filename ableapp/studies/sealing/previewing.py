"""What a rule would seal, worked out before it does."""

from dataclasses import dataclass

from ableapp.studies.layout import layout_of
from ableapp.studies.models import Seal, Study
from ableapp.studies.sealing.reach import reached
from ableapp.studies.sealing.seen import count_seen, require_enough_to_hide
from ableapp.studies.tables import Tables
from kb.errors import Refusal
from learners.definition import Draft, SealRule


@dataclass(frozen=True)
class Preview:
    cases: int  # with their patients' other cases
    left: int
    seen: int  # of the `cases`, how many have already been used


def preview(study: Study, unsealed: Tables, draft: Draft, rule: SealRule) -> Preview:
    """Only the `unsealed` cases are counted, so that trying out conditions tells nothing of the others."""
    with_rule = draft.model_copy(update={"task": draft.task.model_copy(update=dict(rule))})
    patients = reached(Seal.by_rule_of(study, with_rule), unsealed, with_rule, None)
    taken = len(patients)
    left = len(layout_of(study).cells(unsealed, draft)) - taken
    if not taken:
        raise Refusal("This seals no case.", "Check the condition or the share.", where="task.sealed")
    if not left:
        raise Refusal("This would seal every case.", "Leave some to learn from.", where="task.sealed")
    require_enough_to_hide(study, patients.index, draft)
    return Preview(taken, left, count_seen(study, patients, draft))
