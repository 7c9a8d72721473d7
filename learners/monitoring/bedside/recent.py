"""What a bed shows beside its recommendations: recent trends, and effects that went against the rules."""

from collections import defaultdict
from collections.abc import Mapping
from math import ceil

import numpy as np
import pandas as pd

from kb.conditions.matching import fold
from kb.effects import Reasoner
from kb.effects.program import EFFECT, program
from kb.levels import Abstraction, abstract, observed
from kb.levels.abstraction import vital_rows
from kb.records import Records, interventions
from kb.records.model import moment
from learners.definition.monitoring import WAYS
from learners.metrics.estimates import Report
from learners.monitoring.learning.policy import Policy

TREND_MINUTES = 360
RECENT_MINUTES = 240  # shorter than a trend, since judging an effect takes the level before it
_STEP = 5  # minutes to a point of a trend
_SHORTEST_SILENCE = 5  # minutes
_OWN_SILENCE = 3  # times as long as the whole feed may be silent


def minutes_read(policy: Policy) -> int:
    """How far back a bed's recommendations and trends go."""
    return max(policy.minutes_needed, TREND_MINUTES)


def recent(
    policy: Policy, records: Records, moments: Mapping[int, int], expected: Mapping[int, list[Report]]
) -> dict[int, Report]:
    """For each stay: `vitals`, `contradictions`, `running` drugs, and how long its advice may stand.

    That is until the whole feed `lapses`, or a required vital sign is past its minute in `good_until`.
    It also gives the `expected` effects of the stay's recent interventions. Passing them back, for as long as
    its medication and findings stay the same, saves most of the work.
    """
    abstraction, changes = abstract(records, policy.definition), interventions(records)
    effects = _expected(policy, records, abstraction, changes, moments, expected)
    trends = _trends(abstraction, moments)
    contradictions = _contradictions(policy, abstraction, changes, effects)
    doses, running = records.doses, defaultdict(list)
    for dose in doses[doses["end"] >= doses["stay"].map(moments)].to_dict("records"):
        running[dose["stay"]].append({key: dose[key] for key in ("drug", "rate", "unit")})
    return {
        stay: {
            "vitals": trends[stay],
            "contradictions": contradictions[stay],
            "expected": effects[stay],
            "running": running[stay],
            "lapses": _lapses(policy, trends[stay], minute),
            "good_until": _good_until(policy, trends[stay]),
        }
        for stay, minute in moments.items()
    }


def _lapses(policy: Policy, trends: list[Report], minute: int) -> int:
    """The last minute before the whole feed has missed two of its usual beats."""
    read = [trend for trend in trends if trend["name"] in policy.required] or trends
    oldest = policy.spec.max_age_minutes
    return max((trend["minute"] + min(trend["patience"], oldest) for trend in read), default=minute - 1)


def _good_until(policy: Policy, trends: list[Report]) -> dict[str, int]:
    """A line that falls silent while the monitor goes on must not count for as long as an hourly reading."""
    oldest = policy.spec.max_age_minutes
    return {
        trend["name"]: trend["minute"]
        + (min(_OWN_SILENCE * trend["patience"], oldest) if len(trend["points"]) > 1 else oldest)
        for trend in trends
        if trend["name"] in policy.required
    }


def _trends(abstraction: Abstraction, moments: Mapping[int, int]) -> dict[int, list[Report]]:
    readings, found, changes = abstraction.readings, defaultdict(list), defaultdict(list)
    for change in abstraction.changes.to_dict("records"):
        changes[change.pop("stay"), change.pop("vital")].append(change)
    minute, value, outlier = (readings[name].to_numpy() for name in ("minute", "value", "outlier"))
    when = moment(readings["stay"], minute)
    edges = moment(list(moments), 0)[:, None] + [-(2**31), 2**31]
    for vital, rows in vital_rows(readings).items():
        for stay, (first, stop) in zip(moments, rows.start + np.searchsorted(when[rows], edges), strict=True):
            if first < stop:
                own, since = slice(first, stop), moments[stay] - TREND_MINUTES
                trend = _trend(minute[own], value[own], ~outlier[own] & (minute[own] >= since))
                shown = [change for change in changes[stay, vital] if change["start"] >= since]
                found[stay].append(trend | {"name": vital, "changes": shown})
    return found


def _trend(minute: np.ndarray, value: np.ndarray, drawn: np.ndarray) -> Report:
    gaps = np.sort(np.diff(minute))
    usual_gap = int(gaps[len(gaps) * 9 // 10]) if len(gaps) else 0
    _, step, counts = np.unique(minute[drawn] // _STEP, return_inverse=True, return_counts=True)
    points = np.column_stack([np.bincount(step, column[drawn]) / counts for column in (minute, value)])
    return {
        "minute": int(minute[-1]),
        "value": float(value[-1]),
        "patience": max(_SHORTEST_SILENCE, 2 * usual_gap),
        "points": points.round(2).tolist(),
    }


def _expected(
    policy: Policy,
    records: Records,
    abstraction: Abstraction,
    changes: pd.DataFrame,
    moments: Mapping[int, int],
    known: Mapping[int, list[Report]],
) -> dict[int, list[Report]]:
    knowledge = policy.definition.knowledge
    if "level_change" in program(knowledge).needs([EFFECT]):  # then any new reading may change them
        known = {}
    found = {stay: list(known.get(stay, ())) for stay in moments}
    unknown = changes[~changes["stay"].isin(list(known))]
    if len(unknown):
        spelling = {fold(name): name for name in policy.spec.vitals}
        with Reasoner(knowledge, unknown, records.stays, records, abstraction.changes) as reasoner:
            effects = reasoner.effects().drop_duplicates(["intervention", "vital", "direction"])
        for effect in effects[["stay", "minute", "drug", "vital", "direction", "rule"]].to_dict("records"):
            found[effect.pop("stay")].append(
                effect | {"vital": spelling.get(effect["vital"], effect["vital"])}
            )
    return {
        stay: [effect for effect in own if moments[stay] - effect["minute"] <= RECENT_MINUTES]
        for stay, own in found.items()
    }


def _contradictions(
    policy: Policy, abstraction: Abstraction, changes: pd.DataFrame, expected: Mapping[int, list[Report]]
) -> dict[int, list[Report]]:
    """Each intervention with the effects that went the other way, the latest first."""
    found: dict[int, list[Report]] = defaultdict(list)
    effects = [effect | {"stay": stay} for stay, own in expected.items() for effect in own]
    if not effects or abstraction.changes.empty:
        return found
    asked = pd.DataFrame(effects)
    window = ceil(policy.definition.knowledge.response_minutes or 0) or None
    responses = observed(abstraction, asked["stay"], asked["minute"], asked["vital"], window)
    against = defaultdict(list)
    for effect, seen in zip(effects, responses["observed"], strict=True):
        if seen in WAYS and seen != effect["direction"]:
            against[effect.pop("stay"), effect.pop("minute"), effect.pop("drug")].append(
                effect | {"observed": seen}
            )
    for change in reversed(changes.to_dict("records")):
        if contrary := against.get((change["stay"], change["minute"], change["drug"])):
            found[change["stay"]].append(
                {key: change[key] for key in ("minute", "drug", "change", "unit", "before", "after")}
                | {"effects": contrary}
            )
    return found
