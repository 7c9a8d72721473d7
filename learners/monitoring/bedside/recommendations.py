"""Justified recommendations for many beds at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kb.conditions.matching import fold
from kb.effects import Reasoner
from kb.errors import Refusal, nearest
from kb.records import Records
from learners.definition.monitoring import WAYS, Target
from learners.definition.parts import parse_part
from learners.metrics.estimates import Report, number
from learners.monitoring.bedside.decisions import CAUSES, decide, overdosed, sudden
from learners.monitoring.bedside.reasons import described, leading_way, plain, reasons
from learners.monitoring.bedside.safety import BedTargets, against_targets, as_interventions, obstacles
from learners.monitoring.learning.policy import Policy, Proposal
from learners.monitoring.state.values import is_running, is_unread, state_at

CHECK_WORDS = {
    "": "Checked: no expected effect pushes a vital sign further outside its target.",
    "conflict": "Conflict: it is expected to push {} further outside the target.",
    "no_effect": "Not checked: the knowledge base derives no effect of this change.",
    "no_target": "Not checked: no vital sign that it affects has a target.",
    "no_reading": "Not checked: a vital sign that it affects has no recent reading.",
    "unread": "Not checked: the pressure has not been read since the dose was last changed.",
    "unknown_dose": "Not checked: the dose cannot be converted, so it cannot be held against the maximum.",
    "unknown_drug": "Not checked: an infusion runs that the study does not know, and it may be this drug.",
    "not_approved": "Not checked: nobody has approved the knowledge base.",
}


def recommend(
    policy: Policy,
    records: Records,
    moments: Mapping[int, int],
    targets: Mapping[int, Mapping[str, Any]] | None = None,
    *,
    proofs: bool = False,
    approved: bool | None = None,
) -> list[Report]:
    """Plain data for each bed, from what was known before its minute; see docs/methods/monitoring.md.

    `moments` gives each stay's minute, and `targets` a stay's own ranges, laid over the study's.
    `approved` overrides what the policy's knowledge base says of itself.
    """
    beds = pd.DataFrame({"stay": list(moments), "minute": list(moments.values())}, dtype=np.int64)
    if not beds["stay"].isin(records.stays.index).all():
        raise Refusal("A bed's stay is not in the records.", "Admit the patient first.", where="moments")
    own_targets = bed_targets(policy, targets or {})
    names = [*policy.names, *(vital for own in own_targets.values() for vital in own)]
    state = state_at(records, policy.spec, beds["stay"], beds["minute"], names)
    entries, parts = {}, []
    for drug in policy.definition.task.drugs:
        proposal = policy.propose(drug, state)
        answers = decide(policy, drug, state, proposal)
        entries[drug] = _entries(policy, drug, state, answers, _reasons(policy, drug, state, proposal))
        moves = beds.assign(sign=answers["sign"].to_numpy(), after=answers["after"].to_numpy())
        unread = pd.Series(is_unread(state, drug), name="unread")
        parts.append(as_interventions(moves, state, drug, policy.spec).join(unread))
    advised = pd.concat(parts).reset_index(names="bed")
    if len(advised):
        is_approved = bool(policy.definition.knowledge.approved_by) if approved is None else approved
        checks = _checks(policy, records, state, advised, own_targets, proofs, is_approved)
        for drug, bed, found in zip(advised["drug"], advised["bed"], checks, strict=True):
            entries[drug][bed] |= found
    doubts = {"sudden": sudden(policy, state), "overdosed": overdosed(policy, state)}
    return [
        _bed(policy, values)
        | {key: marks.columns[marks.to_numpy(bool)[at]].tolist() for key, marks in doubts.items()}
        | {"stay": stay, "minute": minute, "drugs": [own[at] for own in entries.values()]}
        for at, ((stay, minute), values) in enumerate(
            zip(beds.values.tolist(), state.to_dict("records"), strict=True)
        )
    ]


def prove(policy: Policy, records: Records, bed: Report, drug: str) -> list[Report]:
    """The effects of one drug in an earlier answer of `recommend`, now with their proofs.

    `records` need hold only the stay and its medication, as they were known then.
    """
    [entry] = (entry for entry in bed["drugs"] if entry["drug"] == drug)
    if not entry["effects"]:
        return []
    state = pd.DataFrame([{name: bed["state"][name] for name in (drug, f"{drug}_running")}], dtype=float)
    move = {"stay": bed["stay"], "minute": bed["minute"], "sign": -1 if entry["answer"] == "down" else 1}
    moves = pd.DataFrame([move]).assign(after=np.array([entry["after"]], float))
    advised = as_interventions(moves, state, drug, policy.spec)
    with Reasoner(policy.definition.knowledge, advised, records.stays, records) as reasoner:
        asked = move | {"drug": drug}
        return [
            effect | {"proof": reasoner.proof(asked | effect | {"vital": fold(effect["vital"])}).to_data()}
            for effect in entry["effects"]
        ]


def bed_targets(policy: Policy, targets: Mapping[int, Mapping[str, Any]]) -> BedTargets:
    found: dict[int, dict[str, Target]] = {stay: {} for stay in targets}
    for stay, own in targets.items():
        for vital, given in own.items():
            where = f"targets.{vital}"
            if vital not in policy.spec.vitals:
                raise Refusal(
                    f'There is no vital sign called "{vital}".',
                    nearest(vital, policy.spec.vitals),
                    where=where,
                )
            found[stay][vital] = parse_part(Target, given, where)
            Refusal.raise_if_any(found[stay][vital].problems(where))
    return found


def _bed(policy: Policy, values: Mapping[Any, Any]) -> Report:
    state = {name: plain(value) for name, value in values.items()}
    absent = [name for name in policy.definition.task.variables if state[name] is None]
    return {
        "state": state,
        "stale": [name for name in policy.required if state[name] is None],
        "missing": [name for name in absent if name not in policy.required],
    }


def _entries(
    policy: Policy, drug: str, state: pd.DataFrame, answers: pd.DataFrame, whys: list[list[Report]]
) -> list[Report]:
    rows = zip(answers["answer"], answers["cause"], state[drug], answers["after"], strict=True)
    return [
        {
            "drug": drug,
            "answer": answer,
            "cause": cause,
            "words": CAUSES[cause][1],
            "before": number(before),
            "after": None if answer == "none" else number(round(after, 10)),
            "unit": policy.spec.dictionary[drug].unit,
            "check": None,
            "check_words": "",
            "is_advice": False,
            "reasons": [] if answer == "none" else why,
            "effects": [],
        }
        for (answer, cause, before, after), why in zip(rows, whys, strict=True)
    ]


def _reasons(policy: Policy, drug: str, state: pd.DataFrame, proposal: Proposal | None) -> list[list[Report]]:
    found: list[list[Report]] = [[] for _ in range(len(state))]
    if proposal:
        leading = leading_way(proposal.sign, proposal.up, proposal.down, is_running(state, drug))
        for way in WAYS:
            if len(rows := np.flatnonzero(leading == way)) and (model := policy.model(drug, way)):
                for row, why in zip(rows, reasons(model, state.iloc[rows], way, f"not {way}"), strict=True):
                    found[row] = why
    return found


def _checks(
    policy: Policy,
    records: Records,
    state: pd.DataFrame,
    advised: pd.DataFrame,
    targets: BedTargets,
    proofs: bool,
    approved: bool,
) -> list[Report]:
    """Each recommendation is reasoned about alone: a physician may follow one and not another."""
    definition, cases = policy.definition, advised.assign(case=advised.index)
    with Reasoner(definition.knowledge, cases, records.stays, records) as reasoner:
        effects = reasoner.effects()
        their_state = state.iloc[advised["bed"].to_numpy()[effects["intervention"].to_numpy(int)]]
        judged = against_targets(effects, their_state, definition.all_targets, targets, policy.spec)
        listed = described(judged, policy.spec, reasoner if proofs else None)
    strange = records.doses[~records.doses["drug"].isin(policy.spec.drugs)]
    running = advised[["stay", "minute"]].merge(strange).query("start < minute <= end")
    advised = advised.assign(
        unknown_drug=advised["stay"].isin(running["stay"]) & (advised["change"] == "start")
    )
    found = []
    for at, check, obstacle in obstacles(advised, judged, approved).itertuples():
        own = [listed[row] for row in np.flatnonzero(judged["intervention"] == at)]
        pushed = " and ".join(dict.fromkeys(effect["label"].lower() for effect in own if effect["conflict"]))
        words = CHECK_WORDS[obstacle].format(pushed)
        found.append({"check": check, "check_words": words, "is_advice": check != "conflict", "effects": own})
    return found
