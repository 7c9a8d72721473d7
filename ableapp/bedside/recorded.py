"""A recorded stay as the entries that a monitor would have posted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ableapp.bedside.inbox import PERSON
from ableapp.studies.kinds import Mapping
from kb.records import Records, RecordSettings
from kb.records.vocabulary import vital_of
from learners.monitoring.bedside.reasons import plain
from learners.monitoring.state.variables import NOT_VARIABLES
from learners.monitoring.study.sealing import only


@dataclass(frozen=True)
class Recording:
    records: Records  # of the one stay

    @classmethod
    def of(cls, records: Records, key: int) -> "Recording":
        return cls(only(records, records.stays.index == key))

    @cached_property
    def length(self) -> int:
        records = self.records
        ends = [records.vitals["minute"].max() + 1, records.doses["start"].max() + 1, 1]
        return int(np.nanmax([*ends, records.stays["los_min"].iloc[0]]))

    @cached_property
    def findings(self) -> Mapping:
        """As an admission holds them."""
        stays = self.records.stays.select_dtypes(["number", "category"])
        row = stays.drop(columns=list(NOT_VARIABLES), errors="ignore").to_dict("records")[0]
        values = {str(name)[:100]: plain(value) for name, value in row.items()}
        person = {name: values.pop(name, None) for name in PERSON}
        short = {
            name: value
            for name, value in values.items()
            if len(str(value)) <= 100 and str(value).isprintable()
        }
        return person | {"findings": dict(list(short.items())[:200])}

    @cached_property
    def _readings(self) -> pd.DataFrame:
        return self.records.vitals.sort_values("minute", kind="stable")

    @cached_property
    def _rates(self) -> list[Mapping]:
        doses = self.records.doses.astype({"drug": "str"})
        stops = doses[doses["end"] < self.length].assign(start=doses["end"], rate=0.0).dropna(subset="drug")
        rates = pd.concat([stops, doses]).drop_duplicates(["drug", "start"], keep="last")
        return _listed(rates.rename(columns={"start": "minute"}), "rate")

    @cached_property
    def _boluses(self) -> list[Mapping]:
        return _listed(self.records.boluses, "amount")

    def entries(
        self, stay: str, admitted: datetime, first: float, stop: int, settings: RecordSettings, reach: int
    ) -> Iterator[tuple[str, Mapping]]:
        """Those of the minutes from `first` up to `stop`, by section; of readings, only the last `reach`."""

        def at(minute: int) -> Mapping:
            return {"stay": stay, "time": admitted + timedelta(minutes=minute)}

        rows = slice(*np.searchsorted(self._readings["minute"].to_numpy(), [max(first, stop - reach), stop]))
        measured: dict[int, Mapping] = {}
        names: dict[tuple[str, str], str] = {}
        columns = (
            self._readings[name].iloc[rows].tolist() for name in ("minute", "vital", "source", "value")
        )
        for minute, vital, source, value in zip(*columns, strict=True):
            if (vital, source) not in names:  # the source tells a cuff from a line, if the release knows it
                names[vital, source] = source if vital_of(source, settings.vitals)[0] == vital else vital
            measured.setdefault(minute, {})[names[vital, source]] = value
        yield from (("readings", at(minute) | {"values": values}) for minute, values in measured.items())
        for section, listed in (("doses", self._rates), ("boluses", self._boluses)):
            for row in listed:
                if first <= row["minute"] < stop:
                    yield section, at(row["minute"]) | {key: row[key] for key in row if key != "minute"}


def _listed(table: pd.DataFrame, size: str) -> list[Any]:
    return table[["minute", "drug", size, "unit"]].to_dict("records")
