"""The slow half of a bed's state: what the model and the knowledge base make of its entries.

An opinion knows neither the clock nor the targets, so it can be stored until the next entry. It is never
shown: `state.bed_state` decides what becomes of it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kb.conditions import sources
from kb.frozen import Result
from kb.records import Records
from kb.records.rates import IMPLAUSIBLE
from learners.monitoring.bedside import decisions
from learners.monitoring.bedside.decisions import Move
from learners.monitoring.bedside.effects import Effect, Supposition, expect
from learners.monitoring.bedside.reasons import Cell, Reason, leading_question, plain, reasons
from learners.monitoring.bedside.signs import LastValue, Watch
from learners.monitoring.learning.policy import INTERVENTIONS, Policy, Proposal
from learners.monitoring.state.values import is_running, is_unread, state_at

Moments = Mapping[int, int]  # for each stay, the first minute that is not yet known
_CONFIRMING = 3  # minutes after an implausible reading: as after a jump, the third sound one counts


class Suggestion(Result):
    """The model's answer for one drug."""

    drug: str
    answer: Move
    cause: str  # a key of decisions.CAUSES
    before: float | None
    after: float | None
    unit: str
    is_unread: bool  # the pressure has not been read since the dose was last changed
    reasons: tuple[Reason, ...]
    effects: tuple[Effect, ...] = ()


class Infusion(Result):
    drug: str
    rate: float
    unit: str
    is_comparable: bool
    is_implausible: bool
    effects: tuple[Effect, ...] = ()  # of its running on


class PastBolus(Result):
    drug: str
    minute: int


class Opinion(Result):
    minute: int
    state: dict[str, Cell]
    read_at: dict[str, int]  # the vital signs on which it rests, with the minute of each one's reading
    stale: tuple[str, ...]  # required variables without a value
    missing: tuple[str, ...]  # the task's other variables without one
    sudden: tuple[str, ...]
    overdosed: tuple[str, ...]
    is_child: bool
    suggestions: tuple[Suggestion, ...]
    running: tuple[Infusion, ...]
    last_bolus: PastBolus | None


def last_values(readings: pd.DataFrame, moments: Moments) -> dict[int, list[LastValue]]:
    """Of `Records.vitals` or `Records.implausible`, each stay's last before its moment."""
    known = readings[readings["minute"] < readings["stay"].map(moments)]
    last = known.drop_duplicates(["stay", "vital"], keep="last")
    found = defaultdict(list)
    for stay, vital, minute, value in last[["stay", "vital", "minute", "value"]].to_numpy(object).tolist():
        found[stay].append(LastValue(vital, minute, value))
    return found


def form_opinions(watch: Watch, records: Records, moments: Moments) -> dict[int, Opinion]:
    """For many beds at once. The model takes a vital sign that has fallen silent for missing."""
    policy = watch.policy
    heard, audible = _without_silent_signs(watch, records, moments)
    state = state_at(audible, policy.spec, list(moments), list(moments.values()), policy.names)
    by_drug = [_suggestions(policy, drug, state) for drug in policy.definition.task.drugs]
    sudden = _marked(decisions.sudden(policy, state))
    overdosed = _marked(decisions.overdosed(policy, state))
    is_child = decisions.is_child(policy, state).tolist()
    strays = last_values(records.implausible, moments)
    running = _running(records, moments)
    boluses = _last_boluses(records, moments)
    columns = policy.spec.vital_columns
    read = {
        columns[name].subject for name in sources(policy.names, policy.spec.dictionary) if name in columns
    }
    opinions = {}
    for row, (stay, cells) in enumerate(zip(moments, state.to_dict("records"), strict=True)):
        values = {str(name): plain(cell) for name, cell in cells.items()}
        absent = [name for name in policy.definition.task.findings if values[name] is None]
        just_now = [last.vital for last in strays[stay] if moments[stay] - last.minute <= _CONFIRMING]
        unconfirmed = [vital for vital in just_now if vital in read]
        opinions[stay] = Opinion(
            minute=moments[stay],
            state=values,
            read_at={last.vital: last.minute for last in heard[stay] if last.vital in read},
            stale=tuple(name for name in policy.required if values[name] is None),
            missing=tuple(name for name in absent if name not in policy.required),
            sudden=tuple(dict.fromkeys([*sudden[row], *unconfirmed])),
            overdosed=overdosed[row],
            is_child=is_child[row],
            suggestions=tuple(own[row] for own in by_drug),
            running=tuple(running[stay]),
            last_bolus=boluses.get(stay),
        )
    return _with_effects(policy, records, opinions)


def _without_silent_signs(
    watch: Watch, records: Records, moments: Moments
) -> tuple[dict[int, list[LastValue]], Records]:
    """The last values that are recent, and the records of only those vital signs."""
    vitals = records.vitals
    heard = defaultdict(list)
    silent = defaultdict(list)
    for stay, own in last_values(vitals, moments).items():
        for last in own:
            if moments[stay] - 1 - last.minute <= watch.patience(last.vital):
                heard[stay].append(last)
            else:
                silent[last.vital].append(stay)
    dropped = np.zeros(len(vitals), bool)
    for vital, stays in silent.items():
        dropped |= ((vitals["vital"] == vital) & vitals["stay"].isin(stays)).to_numpy()
    return heard, replace(records, vitals=vitals[~dropped])


def _marked(marks: pd.DataFrame) -> list[tuple[str, ...]]:
    """For each row, the columns that are true."""
    names = marks.columns.to_numpy()
    return [tuple(names[row]) for row in marks.to_numpy(bool)]


def _rate(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 10)


def _suggestions(policy: Policy, drug: str, state: pd.DataFrame) -> list[Suggestion]:
    proposal = policy.propose(drug, state)
    decided = decisions.decide(policy, drug, state, proposal)
    columns = (decided["answer"], decided["cause"], state[drug], decided["after"])
    rows = zip(*columns, is_unread(state, drug), _reasons(policy, drug, state, proposal), strict=True)
    return [
        Suggestion(
            drug=drug,
            answer=answer,
            cause=cause,
            before=_rate(before),
            after=None if answer == "none" else _rate(after),
            unit=policy.spec.dictionary[drug].unit,
            is_unread=bool(unread),
            reasons=() if answer == "none" else tuple(why),
        )
        for answer, cause, before, after, unread, why in rows
    ]


def _reasons(policy: Policy, drug: str, state: pd.DataFrame, proposal: Proposal | None) -> list[list[Reason]]:
    found: list[list[Reason]] = [[] for _ in range(len(state))]
    if proposal is None:
        return found
    leading = leading_question(proposal.sign, proposal.up, proposal.down, is_running(state, drug))
    for question, way in INTERVENTIONS.items():
        rows = np.flatnonzero(leading == question)
        model = policy.model(drug, question)
        if model and len(rows):
            given = reasons(model, state.iloc[rows], policy.spec, way, f"not {way}")
            for row, why in zip(rows, given, strict=True):
                found[row] = why
    return found


def _running(records: Records, moments: Moments) -> dict[int, list[Infusion]]:
    doses = records.doses
    now = doses["stay"].map(moments)
    rows = doses.loc[(doses["start"] < now) & (now <= doses["end"])]
    found = defaultdict(list)
    for stay, drug, rate, unit, comparable in rows[["stay", "drug", "rate", "unit", "comparable"]].to_numpy():
        infusion = Infusion(
            drug=drug,
            rate=rate,
            unit=unit.removesuffix(IMPLAUSIBLE),
            is_comparable=comparable,
            is_implausible=unit.endswith(IMPLAUSIBLE),
        )
        found[stay].append(infusion)
    return found


def _last_boluses(records: Records, moments: Moments) -> dict[int, PastBolus]:
    boluses = records.boluses
    given = boluses[(boluses["minute"] < boluses["stay"].map(moments)) & (boluses["amount"] > 0)]
    rows = given.sort_values("minute", kind="stable")[["stay", "drug", "minute"]].to_numpy()
    return {stay: PastBolus(drug=drug, minute=minute) for stay, drug, minute in rows}


def _with_effects(policy: Policy, records: Records, opinions: dict[int, Opinion]) -> dict[int, Opinion]:
    """One inference serves every suggested change and every running drug of all the beds."""
    supposed = []
    for stay, opinion in opinions.items():
        for one in opinion.suggestions:
            if one.answer not in ("keep", "none"):
                change = (one.drug, one.answer, one.before, one.after, one.unit)
                supposed.append(Supposition(stay, opinion.minute, *change))
        for infusion in opinion.running:
            rate = infusion.rate if infusion.is_comparable else None
            supposed.append(
                Supposition(stay, opinion.minute, infusion.drug, "keep", rate, rate, infusion.unit)
            )
    expected = expect(policy.definition.knowledge, policy.spec, records, supposed)
    effects = {(one.stay, one.drug, one.move): own for one, own in zip(supposed, expected, strict=True)}
    completed = {}
    for stay, opinion in opinions.items():
        suggestions = tuple(
            one.model_copy(update={"effects": effects.get((stay, one.drug, one.answer), ())})
            for one in opinion.suggestions
        )
        running = tuple(
            one.model_copy(update={"effects": effects[stay, one.drug, "keep"]}) for one in opinion.running
        )
        completed[stay] = opinion.model_copy(update={"suggestions": suggestions, "running": running})
    return completed
