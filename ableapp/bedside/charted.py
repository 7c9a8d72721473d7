"""From the inbox to the records that the libraries read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.json
from django.db.models import F, TextField
from django.db.models.functions import Cast

from ableapp.bedside.inbox import PERSON
from ableapp.bedside.models import Stay
from kb.records import Records, load_records
from learners.monitoring.learning.policy import Policy

DOSE, BOLUS = ["time", "drug", "rate", "unit"], ["time", "drug", "amount", "unit"]


@dataclass(frozen=True)
class Charted:
    """What is known of one stay, with times in minutes since admission."""

    findings: dict[str, Any]
    doses: list[Any]  # as DOSE
    boluses: list[Any]  # as BOLUS
    readings: list[Any] = field(default_factory=list)  # a time, and the values by name as JSON text


def charted(stay: Stay, first: int, stop: int) -> Charted:
    """All that bears on the minutes from `first` up to `stop`, at a cost that ignores what came before."""
    since, until = stay.origin + first, stay.origin + stop
    doses = stay.doses.filter(matters_until__gte=since).exclude(matters_until=F("minute"))
    between = {"minute__gte": since, "minute__lt": until}

    def timed(rows: Any, names: list[str]) -> list[Any]:
        return [[minute - stay.origin, *rest] for minute, *rest in rows.values_list("minute", *names)]

    return Charted(
        stay.findings,
        timed(doses.filter(minute__lt=until).order_by("minute", "second", "drug"), DOSE[1:]),
        sorted(timed(stay.boluses.filter(**between), BOLUS[1:])),
        list(
            stay.readings.filter(**between).values_list(
                F("minute") - stay.origin, Cast("measured", TextField())
            )
        ),
    )


def timed_tables(stays: Mapping[int, Charted]) -> dict[str, pd.DataFrame]:
    """Those of `vitals`, `doses` and `boluses` that have rows, in the records' plain layout."""
    places = np.array([(key, time) for key, own in stays.items() for time, _ in own.readings]).reshape(-1, 2)
    lines = "\n".join(values for own in stays.values() for _, values in own.readings).encode()
    wide = pyarrow.json.read_json(BytesIO(lines)).to_pandas() if lines else pd.DataFrame()
    values = wide.to_numpy(float)
    row, column = np.nonzero(~np.isnan(values))
    vitals = {"stay": places[row, 0], "time": places[row, 1], "value": values[row, column]}
    tables = {"vitals": pd.DataFrame(vitals | {"variable": pd.Categorical.from_codes(column, wide.columns)})}
    for name, columns in (("doses", DOSE), ("boluses", BOLUS)):
        rows = [(key, *entry) for key, own in stays.items() for entry in getattr(own, name)]
        tables[name] = pd.DataFrame(rows, columns=["stay", *columns])
    return {name: table for name, table in tables.items() if len(table)}


def as_records(policy: Policy, stays: Mapping[int, Charted]) -> Records:
    findings = pd.DataFrame([own.findings for own in stays.values()], index=list(stays))
    listed = findings.reindex(columns=list(PERSON)).assign(stay=list(stays))
    records = load_records({"stays": listed} | timed_tables(stays), policy.feed_settings)
    # A few beds are too few to infer a column's type from, so the study's own types are used.
    further = {
        name: _typed(findings[name], variable.type)
        for name in findings.columns.difference(records.stays.columns)
        if (variable := policy.spec.dictionary.get(name))
    }
    return replace(records, stays=records.stays.assign(**further))


def as_text(value: Any) -> str:
    return "" if pd.isna(value) else value if isinstance(value, str) else f"{value:.12g}"


def _typed(values: pd.Series, kind: str | None) -> Any:
    if kind == "category":
        return pd.Categorical([as_text(value) or None for value in values])
    return pd.to_numeric(values, errors="coerce").to_numpy(float)
