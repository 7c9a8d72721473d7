"""A recorded stay as the entries that a monitor would have posted."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ableapp.bedside.entries import PERSON, Admission, FeedBatch, Measurement, Push, Rate
from ableapp.bedside.pictures import Administration
from kb.records import Records, RecordSettings
from kb.records.sign_units import name_for_feed
from learners.monitoring.bedside.reasons import plain
from learners.monitoring.state.variables import NOT_VARIABLES
from learners.monitoring.study.sealing import only

_LONGEST_TEXT = 100
_MOST_FINDINGS = 200


@dataclass(frozen=True)
class Recording:
    records: Records  # of the one stay

    @classmethod
    def of(cls, records: Records, key: int) -> Self:
        return cls(only(records, records.stays.index == key))

    @cached_property
    def length(self) -> int:
        records = self.records
        ends = [records.vitals["minute"].max() + 1, records.doses["start"].max() + 1, 1]
        return int(np.nanmax([*ends, records.stays["los_min"].iloc[0]]))

    @property
    def gaps(self) -> pd.DataFrame:
        """Each `vital` sign's minutes from one reading to the next, as `gap`."""
        vitals = self.records.vitals
        gap = vitals.groupby("vital", observed=True)["minute"].diff()
        return pd.DataFrame({"vital": vitals["vital"].astype("str"), "gap": gap}).dropna()

    def admission(self, stay: str, admitted: datetime, bed: str) -> Admission:
        stays = self.records.stays.select_dtypes(["number", "category"])
        [row] = stays.drop(columns=list(NOT_VARIABLES), errors="ignore").to_dict("records")
        values = {str(name)[:_LONGEST_TEXT]: plain(value) for name, value in row.items()}
        person = {name: values.pop(name, None) for name in PERSON}
        short = [
            (name, value)
            for name, value in values.items()
            if len(str(value)) <= _LONGEST_TEXT and str(value).isprintable()
        ]
        findings = dict(short[:_MOST_FINDINGS])
        return Admission.model_validate(
            {"stay": stay, "time": admitted, "bed": bed, "findings": findings, **person}
        )

    @cached_property
    def _readings(self) -> pd.DataFrame:
        """The implausible ones too, as the monitor sent them, unless that minute has a sound one."""
        strays = self.records.implausible.assign(source=self.records.implausible["vital"])
        both = pd.concat([self.records.vitals.astype({"vital": "str", "source": "str"}), strays])
        return both.drop_duplicates(["minute", "vital"]).sort_values("minute", kind="stable")

    @cached_property
    def _rates(self) -> list[Administration]:
        doses = self.records.doses.astype({"drug": "str"})
        stops = doses[doses["end"] < self.length].assign(start=doses["end"], rate=0.0).dropna(subset="drug")
        rates = pd.concat([stops, doses]).drop_duplicates(["drug", "start"], keep="last")
        return list(rates[["start", "drug", "rate", "unit"]].itertuples(index=False, name=None))

    @cached_property
    def _boluses(self) -> list[Administration]:
        return list(
            self.records.boluses[["minute", "drug", "amount", "unit"]].itertuples(index=False, name=None)
        )

    def batch(
        self, stay: str, admitted: datetime, first: float, stop: int, settings: RecordSettings, reach: int
    ) -> FeedBatch:
        """The entries of the minutes from `first` up to `stop`; of readings, only the last `reach`."""

        def at(minute: int) -> datetime:
            return admitted + timedelta(minutes=minute)

        measured = self._measured(max(first, stop - reach), stop, settings)
        return FeedBatch(
            readings=tuple(
                Measurement(stay=stay, time=at(minute), values=own) for minute, own in measured.items()
            ),
            doses=tuple(
                Rate(stay=stay, time=at(minute), drug=drug, rate=rate, unit=unit)
                for minute, drug, rate, unit in self._rates
                if first <= minute < stop
            ),
            boluses=tuple(
                Push(stay=stay, time=at(minute), drug=drug, amount=amount, unit=unit)
                for minute, drug, amount, unit in self._boluses
                if first <= minute < stop
            ),
        )

    def _measured(
        self, first: float, stop: int, settings: RecordSettings
    ) -> dict[int, dict[str, float | None]]:
        rows = slice(*np.searchsorted(self._readings["minute"].to_numpy(), [first, stop]))
        columns = (
            self._readings[name].iloc[rows].tolist() for name in ("minute", "vital", "source", "value")
        )
        measured: dict[int, dict[str, float | None]] = defaultdict(dict)
        names: dict[tuple[str, str], str] = {}
        for minute, vital, source, value in zip(*columns, strict=True):
            if (vital, source) not in names:
                names[vital, source] = name_for_feed(vital, source, settings)
            measured[minute][names[vital, source]] = value
        return measured
