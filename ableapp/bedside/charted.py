"""From the inbox to the records that the libraries read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow.json
from django.db.models import F, Q, TextField
from django.db.models.functions import Cast

from ableapp.bedside.entries import PERSON
from ableapp.bedside.models import Bolus, Stay
from ableapp.bedside.pictures import Administration, Treatment
from kb.records import Records, drug_of, load_feed
from learners.monitoring.learning.policy import Policy


@dataclass(frozen=True)
class Charted:
    """What is known of one stay, with times in minutes since admission."""

    treatment: Treatment
    readings: Sequence[tuple[int, str]] = ()  # a time, and the values by name as JSON text
    amounts: tuple[str, ...] = ()  # as in Slips
    inherited: tuple[str, ...] = ()


def charted(stay: Stay, policy: Policy, first: int, stop: int) -> Charted:
    """All that bears on the minutes from `first` up to `stop`, at a cost that ignores what came before."""
    since = stay.origin + first
    until = stay.origin + stop
    rates = _rates(stay, since, until)
    earlier = [rate for rate in rates if stay.readmitted and rate[0] < stay.readmitted - stay.origin]
    own = rates[len(earlier) :]
    posted = stay.boluses.filter(Q(minute__gte=since) | Q(came_as_rate=True), minute__lt=until)
    boluses, amounts = _without_corrected_amounts(stay, policy, list(posted))
    recent = (bolus for bolus in boluses if bolus.minute >= since)
    pushed = sorted((one.minute - stay.origin, one.drug, one.amount, one.unit) for one in recent)
    rows = stay.readings.filter(minute__gte=since, minute__lt=until)
    readings = rows.values_list("minute", Cast("measured", TextField()))
    return Charted(
        Treatment(findings=stay.findings, doses=tuple(own), boluses=tuple(pushed)),
        [(minute - stay.origin, values) for minute, values in readings],
        amounts,
        _left_running(policy, earlier, own),
    )


def _rates(stay: Stay, since: int, until: int) -> list[Administration]:
    """An entry that matters only until its own minute repeats the one before it."""
    mattering = stay.doses.filter(matters_until__gte=since, minute__lt=until)
    changes = mattering.exclude(matters_until=F("minute")).order_by("minute", "second", "drug")
    rows = changes.values_list("minute", "drug", "rate", "unit")
    return [(minute - stay.origin, drug, rate, unit) for minute, drug, rate, unit in rows]


def _left_running(
    policy: Policy, earlier: list[Administration], own: list[Administration]
) -> tuple[str, ...]:
    """The study's drugs that ran before a second admission, and have had no entry since."""
    if not earlier:
        return ()
    last_rates = {product: rate for _, product, rate, _ in earlier}
    running = {drug_of(product, policy.definition) for product, rate in last_rates.items() if rate}
    charted_since = {drug_of(product, policy.definition) for _, product, _, _ in own}
    return tuple(sorted(running.intersection(policy.spec.drugs) - charted_since))


def _without_corrected_amounts(
    stay: Stay, policy: Policy, boluses: list[Bolus]
) -> tuple[list[Bolus], tuple[str, ...]]:
    """The boluses that stand, and the study's drugs whose last rate may be an amount.

    A rate for the same time corrects such an amount. A later rate says what runs now, whatever it was.
    """
    doubtful = [bolus for bolus in boluses if bolus.came_as_rate and bolus.amount]
    if not doubtful:
        return boluses, ()
    rows = stay.doses.filter(minute__gte=min(bolus.minute for bolus in doubtful))
    names = {
        product: drug_of(product, policy.definition)
        for product in rows.values_list("drug", flat=True).distinct()
    }
    rates = {
        (names.get(drug), minute, second)
        for drug, minute, second in rows.values_list("drug", "minute", "second")
    }
    corrected = [one for one in doubtful if (one.drug, one.minute, one.second) in rates]
    unanswered = {
        one.drug
        for one in doubtful
        if one.drug in policy.spec.drugs
        and one.minute >= (stay.readmitted or 0)
        and not any(drug == one.drug and minute >= one.minute for drug, minute, _ in rates)
    }
    return [bolus for bolus in boluses if bolus not in corrected], tuple(sorted(unanswered))


def timed_tables(stays: Mapping[int, Charted]) -> dict[str, pd.DataFrame]:
    """Those of `vitals`, `doses` and `boluses` that have rows, in the records' plain layout."""
    doses = [(key, *dose) for key, own in stays.items() for dose in own.treatment.doses]
    boluses = [(key, *bolus) for key, own in stays.items() for bolus in own.treatment.boluses]
    tables = {
        "vitals": _vitals(stays),
        "doses": pd.DataFrame(doses, columns=["stay", "time", "drug", "rate", "unit"]),
        "boluses": pd.DataFrame(boluses, columns=["stay", "time", "drug", "amount", "unit"]),
    }
    return {name: table for name, table in tables.items() if len(table)}


def _vitals(stays: Mapping[int, Charted]) -> pd.DataFrame:
    places = np.array([(key, time) for key, own in stays.items() for time, _ in own.readings]).reshape(-1, 2)
    lines = "\n".join(values for own in stays.values() for _, values in own.readings).encode()
    wide = pyarrow.json.read_json(BytesIO(lines)).to_pandas() if lines else pd.DataFrame()
    values = wide.to_numpy(float)
    row, column = np.nonzero(~np.isnan(values))
    return pd.DataFrame(
        {
            "stay": places[row, 0],
            "time": places[row, 1],
            "value": values[row, column],
            "variable": pd.Categorical.from_codes(column, wide.columns),
        }
    )


def as_records(policy: Policy, stays: Mapping[int, Charted]) -> Records:
    findings = pd.DataFrame([own.treatment.findings for own in stays.values()], index=list(stays))
    listed = findings.reindex(columns=list(PERSON)).assign(stay=list(stays))
    records = load_feed({"stays": listed} | timed_tables(stays), policy.feed_settings)
    # A few beds are too few to infer a column's type from, so the study's own types are used.
    further = {
        name: _typed(findings[name], variable.type)
        for name in findings.columns.difference(records.stays.columns)
        if (variable := policy.spec.dictionary.get(name))
    }
    return replace(records, stays=records.stays.assign(**further))


def as_text(value: float | str | None) -> str:
    if value is None or pd.isna(value):
        return ""
    return value if isinstance(value, str) else f"{value:.12g}"


def _typed(values: pd.Series, kind: str | None) -> pd.Categorical | np.ndarray:
    if kind == "category":
        return pd.Categorical([as_text(value) or None for value in values])
    return pd.to_numeric(values, errors="coerce").to_numpy(float)
