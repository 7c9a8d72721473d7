"""A bed's state with the findings that it rested on, and the same for many recorded stays at once."""

from collections.abc import Mapping
from typing import Self

from pydantic import JsonValue

from kb.errors import Refusal
from kb.records import Records
from learners.monitoring.bedside.beds import Bed, GivenTargets, read_targets
from learners.monitoring.bedside.effects import prove
from learners.monitoring.bedside.opinions import Moments, Opinion, form_opinions, last_values
from learners.monitoring.bedside.reasons import Cell
from learners.monitoring.bedside.signs import Sampling, Watch
from learners.monitoring.bedside.state import BedState, bed_state
from learners.monitoring.learning.policy import Policy


class JustifiedState(BedState):
    stay: int
    minute: int
    state: dict[str, Cell]
    read_at: dict[str, int]
    stale: tuple[str, ...]
    missing: tuple[str, ...]
    sudden: tuple[str, ...]
    overdosed: tuple[str, ...]

    @classmethod
    def of(cls, shown: BedState, opinion: Opinion, stay: int) -> Self:
        grounds = {name: value for name, value in opinion if name in cls.model_fields}
        return cls(**dict(shown), **grounds, stay=stay)


def recommend(
    policy: Policy,
    records: Records,
    moments: Moments,
    targets: Mapping[int, GivenTargets] | None = None,
    *,
    proofs: bool = False,
    approved: bool | None = None,
) -> list[dict[str, JsonValue]]:
    """Plain data for each bed, from what was known before its minute; see docs/methods/monitoring.md.

    `moments` gives each stay's minute, and `targets` a stay's own ranges, laid over the study's.
    `approved` overrides what the policy's knowledge base says of itself. Records state no sampling
    interval, so a reading counts for the task's `max_age_minutes`.
    """
    if not set(moments) <= set(records.stays.index):
        raise Refusal("A bed's stay is not in the records.", "Admit the patient first.", where="moments")
    own_targets = {stay: read_targets(policy, given) for stay, given in (targets or {}).items()}
    is_approved = bool(policy.definition.knowledge.approved_by) if approved is None else approved
    watch = Watch(policy, Sampling(by_sign=dict.fromkeys(policy.spec.vitals, policy.spec.max_age_minutes)))
    plausible = last_values(records.vitals, moments)
    implausible = last_values(records.implausible, moments)
    found = []
    for stay, opinion in form_opinions(watch, records, moments).items():
        bed = Bed(plausible[stay] + implausible[stay], opinion, own_targets.get(stay, {}), is_approved)
        justified = JustifiedState.of(bed_state(watch, bed, opinion.minute), opinion, stay)
        found.append((_with_proofs(policy, records, justified) if proofs else justified).to_data())
    return found


def _with_proofs(policy: Policy, records: Records, bed: JustifiedState) -> JustifiedState:
    drugs = []
    for answer in bed.drugs:
        supposed = answer.supposed(bed.stay, bed.minute)
        effects = prove(policy.definition.knowledge, records, supposed, answer.effects)
        drugs.append(answer.model_copy(update={"effects": effects}))
    return bed.model_copy(update={"drugs": tuple(drugs)})
