"""Everything that would stop a run, found without training anything."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from kb import effects
from kb.conditions import Calculation, Condition, formula_problems
from kb.errors import Problem, Refusal, nearest, placed
from kb.records import Records, interventions, load_records
from learners.definition.monitoring import TITRATION, MonitoringDefinition, MonitoringDraft
from learners.monitoring.state.values import state_at
from learners.monitoring.state.variables import StateSpec
from learners.monitoring.study.sealing import only, sealed_stays
from learners.monitoring.study.targets import implausible_targets
from learners.training.advice import incredible_trend

Tables = Mapping[str, pd.DataFrame] | Records
StudyFile = MonitoringDefinition | Mapping[str, Any]


@dataclass(frozen=True)
class Checked:
    definition: MonitoringDefinition
    records: Records  # the development stays
    sealed: Records
    spec: StateSpec


def check(tables: Tables, definition: StudyFile) -> list[Problem]:
    """The problems that a run would be refused for; none when it can go ahead."""
    try:
        checked(tables, definition)
    except Refusal as refusal:
        return list(refusal.problems)
    return []


def parsed(study: StudyFile) -> MonitoringDefinition:
    return MonitoringDefinition.parse(study)


def checked(tables: Tables, study: StudyFile) -> Checked:
    definition = parsed(study)
    records = as_records(tables, definition)
    sealed = sealed_stays(records.stays, definition)
    if sealed.all():
        where = "task.sealed" if definition.task.sealed else "task.sealed_share"
        raise Refusal("Every stay is sealed, so none is left to learn from.", "Seal fewer.", where=where)
    development = only(records, ~sealed)
    spec = StateSpec.of(definition, development)
    Refusal.raise_if_any(
        [
            *setting_problems(definition, spec),
            *_advice_problems(definition, spec),
            *effects.check(definition.knowledge, spec.vitals),
        ]
    )
    Refusal.raise_if_any(_incredible_trends(definition, development, spec))
    return Checked(definition, development, only(records, sealed), spec)


def as_records(tables: Tables, definition: MonitoringDefinition) -> Records:
    """Records that are loaded already pass through."""
    if not isinstance(tables, Mapping | Records):
        raise Refusal(
            "A monitoring study needs several tables: stays, vital signs and doses.",
            "Pass them in a dictionary, by name.",
            where="data",
        )
    records = tables if isinstance(tables, Records) else load_records(tables, definition)
    for name, words in (("vitals", "reading of a vital sign"), ("doses", "dose of an infusion")):
        if getattr(records, name).empty:
            lost = "; ".join(f"{row.reason}: {row[3]:,}" for row in records.dropped.head(5).itertuples())
            fix = "Add that table, or check its columns." + (f" Rows were dropped ({lost})." if lost else "")
            raise Refusal(f"The records hold no {words}.", fix, where=f"data.{name}")
    return records


def setting_problems(draft: MonitoringDraft, spec: StateSpec) -> Iterator[Problem]:
    """Names that the records do not have, faulty formulas and protocols, and impossible targets and doses."""
    yield from _name_problems(draft, spec)
    yield from _formula_problems(draft, spec)
    yield from _protocol_problems(draft, spec)
    yield from implausible_targets(draft.targets, draft.vitals)
    for drug, dosing in draft.dosing.items():
        for key, dose, words in (("start", dosing.start, "starting dose"), ("step", dosing.step, "step")):
            if dose and dosing.maximum and dose > dosing.maximum:
                what = f"The {words} of {drug} is above its maximum."
                yield Problem(what, "Check both, and their unit.", f"dosing.{drug}.{key}")


def _unknown(names: Iterable[str], known: Collection[str], what: str, where: str) -> Iterator[Problem]:
    for name in names:
        if name not in known:
            yield Problem(f'There is no {what} called "{name}".', nearest(name, known), where.format(name))


def _name_problems(definition: MonitoringDraft, spec: StateSpec) -> Iterator[Problem]:
    task = definition.task
    yield from _unknown(task.drugs, spec.drugs, "drug", "task.drugs")
    yield from _unknown(definition.dosing, spec.drugs, "drug", "dosing.{}")
    yield from _unknown(definition.parameters.costs, spec.drugs, "drug", "parameters.costs.{}")
    yield from _unknown(definition.targets, spec.vitals, "vital sign", "targets.{}")
    if "los_min" in task.variables:
        yield Problem("The length of a stay is known only once it is over.", "Remove it.", "task.variables")
    yield from _unknown(
        set(task.variables) - {"los_min", TITRATION}, spec.dictionary, "variable", "task.variables"
    )
    yield from _unknown(task.titrated_to, spec.drugs, "drug", "task.titrated_to.{}")
    for drug, vital in task.titrated_to.items():
        where = f"task.titrated_to.{drug}"
        if vital not in spec.vitals:
            yield Problem(f'There is no vital sign called "{vital}".', nearest(vital, spec.vitals), where)
        elif TITRATION in task.variables and vital not in spec.working_ranges:
            yield Problem(f'"{vital}" has no target to titrate to.', "Give it one with both ends.", where)


def _formula_problems(definition: MonitoringDraft, spec: StateSpec) -> Iterator[Problem]:
    for name in definition.derived:
        if name in spec.vital_columns or name in spec.drug_columns or name in spec.computed:
            yield Problem(f'The state already has a variable "{name}".', "Rename it.", f"derived.{name}")
    for problem in formula_problems(spec.dictionary):
        yield replace(problem, where=problem.where.replace("variables", "derived", 1))


def _advice_problems(definition: MonitoringDefinition, spec: StateSpec) -> Iterator[Problem]:
    for position, rule in enumerate(definition.advice):
        if rule.enabled:
            found = _text_problems(Calculation if rule.trend else Condition, rule.text, spec)
            yield from placed(found, f"advice.{position}.{rule.text_key}")


def _incredible_trends(
    definition: MonitoringDefinition, records: Records, spec: StateSpec
) -> Iterator[Problem]:
    """Judged at the changes of each trend's drug."""
    for position, rule in enumerate(definition.advice):
        if rule.enabled and rule.trend and rule.odds_ratio:
            piece = rule.piece(rule.direction)
            changes = interventions(records)
            changes = changes[changes["drug"] == rule.drug]
            state = state_at(
                records, spec, changes["stay"], changes["minute"], piece.columns(spec.dictionary)
            )
            yield from incredible_trend(piece, piece.values(state, spec.dictionary), f"advice.{position}.per")


def _protocol_problems(draft: MonitoringDraft, spec: StateSpec) -> Iterator[Problem]:
    yield from _unknown(draft.protocol, spec.drugs, "drug", "protocol.{}")
    for drug, protocol in draft.protocol.items():
        for way, condition in protocol:
            if condition:
                yield from placed(_text_problems(Condition, condition, spec), f"protocol.{drug}.{way}")


def _text_problems(form: type[Condition | Calculation], text: str, spec: StateSpec) -> list[Problem]:
    try:
        return list(form.parse(text).check(spec.dictionary))
    except Refusal as refusal:
        return list(refusal.problems)
