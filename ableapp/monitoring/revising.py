"""An exception or a premise, tried on the study's records before it is saved."""

from collections.abc import Collection
from dataclasses import dataclass

from ableapp.monitoring import records, words
from ableapp.monitoring.records import MonitoringCases
from kb.effects.model import Knowledge
from kb.effects.reasoner import Reasoner
from kb.effects.revision import How, revise
from kb.effects.revisions import Reach, reach
from kb.effects.slips import slips
from kb.errors import Refusal


@dataclass(frozen=True)
class Trial:
    knowledge: Knowledge  # with the revision
    said: str
    reach: Reach


def tried(cases: MonitoringCases, condition: str, rules: Collection[str], how: How) -> Trial:
    """Refuses a condition that names what the records do not have, or that never holds."""
    before = cases.draft.knowledge
    revised = revise(before, condition, rules=rules, how=how)
    loaded = records.records_of(cases)
    added = revised.rules[-1]
    Refusal.raise_if_any(slips(Knowledge(products=(), effects=(), rules=(added,)), loaded))
    reasoner = Reasoner(revised, records.interventions_of(cases), loaded.stays, loaded)
    said = words.spelt_out(added.description, words.vital_labels(cases.draft))
    return Trial(revised, said, reach(added, reasoner))
