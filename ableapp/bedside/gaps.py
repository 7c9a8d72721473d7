"""What the physician who approves a knowledge base must know that it leaves unsaid."""

from dataclasses import dataclass

from ableapp.monitoring.doors import DOORS
from ableapp.studies.models import Study
from kb.effects.coverage import gaps
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import Target


@dataclass(frozen=True)
class ShownGap:
    drug: str
    vital: str
    label: str
    doses: str


def gaps_of(study: Study) -> list[ShownGap]:
    """For the draft's drugs, and each vital sign that has a target."""
    draft = DOORS.draft(study)
    aimed_at = [name for name, target in draft.all_targets.items() if target != Target()]
    labels = {name: vital.label for name, vital in complete_vitals(draft.vitals).items()}
    return [
        ShownGap(gap.drug, gap.vital, labels.get(gap.vital) or gap.vital, gap.doses)
        for gap in gaps(draft.knowledge, draft.task.drugs, aimed_at)
    ]
