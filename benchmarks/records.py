"""A chart table of 100 million rows in MIMIC-IV's layout, a tenth of them wanted. It takes 9 GB of disk."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ableapp.files import read_table
from benchmarks.harness import Row, peak_gib
from kb import limits
from kb.records import RecordSettings, load_records
from kb.records.wanted import chart_filter

STAYS = 10_000
_WANTED = (220045, 220050, 220051, 220052, 220074)
_ITEMS = (*_WANTED, *range(224000, 224045))
_HOURS = 200
_HEADER = (
    b"subject_id,hadm_id,stay_id,caregiver_id,charttime,storetime,itemid,value,valuenum,valueuom,warning\n"
)


def _admission(stay: int) -> str:
    """Its year, month and minute, which vary so that few stays share a time."""
    return f"{2100 + stay % 100}-{1 + stay // 100 % 12:02}-01 00:{stay // 1200:02}:00"


def _write_chart(path: Path) -> None:
    """Simulated: the same 10,000 rows for every stay, at other times."""
    values = np.random.default_rng(0).integers(30, 40, (_HOURS, len(_ITEMS)))
    lines = []
    for hour, row in enumerate(values):
        when = f"MONTH-{1 + hour // 24:02} {hour % 24:02}:MINUTE:00"
        lines += [
            f"ID,ID,ID,,{when},{when},{item},{value},{value},,0\n"
            for item, value in zip(_ITEMS, row, strict=True)
        ]
    template = "".join(lines).encode()
    with path.open("wb") as file:
        file.write(_HEADER)
        for stay in range(STAYS):
            admitted = _admission(stay).encode()
            rows = template.replace(b"ID", b"%d" % (30_000_000 + stay))
            file.write(rows.replace(b"MONTH", admitted[:7]).replace(b"MINUTE", admitted[14:16]))


def _stays() -> pd.DataFrame:
    ids = [str(30_000_000 + stay) for stay in range(STAYS)]
    admitted = pd.Series([_admission(stay) for stay in range(STAYS)])
    columns = dict.fromkeys(("subject_id", "hadm_id", "stay_id"), ids)
    discharged = admitted.str.replace("-01 ", "-10 ")
    return pd.DataFrame(columns).assign(first_careunit="ICU", intime=admitted, outtime=discharged)


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "chartevents.csv"
        _write_chart(path)
        size = path.stat().st_size
        began = time.process_time()
        filter_for = partial(chart_filter, name="chartevents", settings=RecordSettings(), others={})
        chart = read_table(path, max_rows=limits.READINGS, filter_for=filter_for).cells
    records = load_records({"icustays": _stays(), "chartevents": chart})
    yield Row(
        f"Read and clean a chart table of {STAYS * _HOURS * len(_ITEMS):,} rows ({size / 1e9:.1f} GB)",
        time.process_time() - began,
        target="within 6 GiB",
        note=f"processor time; {len(records.vitals):,} readings kept; peak {peak_gib():.1f} GiB",
    )
