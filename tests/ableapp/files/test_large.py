"""A chart table that is too large to hold gives the same records when it is filtered while it is read."""

import gzip
from functools import partial

import pandas as pd
import pytest

from ableapp.files import read_table
from kb import limits
from kb.errors import Refusal
from kb.records import load_records
from kb.records.wanted import chart_filter
from tests.kb.records.answers import settings


def filtered(path, monkeypatch, others=None, **keys):
    with monkeypatch.context() as patched:
        patched.setattr(limits, "FILE_BYTES", 100)
        filter_for = partial(chart_filter, name="chart", settings=settings(**keys), others=others or {})
        return read_table(path, filter_for=filter_for)


def test_mimics_chart_keeps_the_items_that_are_read(shared, monkeypatch):
    folder = shared / "data/icu/mimic-iv-demo/native/icu"
    tables = {path.name: read_table(path).cells for path in folder.iterdir()}
    keys = {"vitals": {"weight": {"from": ["Daily Weight"]}}}
    chart = filtered(folder / "chartevents.csv.gz", monkeypatch, tables, **keys)
    assert len(chart.cells) < len(tables["chartevents.csv.gz"])
    whole = load_records(tables, settings(**keys))
    kept = load_records(tables | {"chartevents.csv.gz": chart.cells}, settings(**keys))
    pd.testing.assert_frame_equal(kept.vitals, whole.vitals)
    pd.testing.assert_frame_equal(kept.stays, whole.stays)


NAMES = ["HR", "Arterial Line MAP", "Kalium", "Braden score", "Braden score"]
TEXT = "\ufeffstay;time;variable;value\n" + "".join(f"007;5;{name};4,5\n" for name in NAMES)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_any_long_table_keeps_what_is_known_named_or_worth_a_question(tmp_path, monkeypatch, pack):
    (tmp_path / "chart").write_bytes(pack(TEXT.encode()))
    table = filtered(tmp_path / "chart", monkeypatch, vitals={"kalium": {}})
    assert table.cells.values.tolist() == [["007", "5", name, "4,5"] for name in NAMES[:3]]
    assert "only 3 of its 5 rows" in table.notes[0] and "Braden score (2)" in table.notes[0]


def test_a_large_file_that_is_cut_short_is_refused(tmp_path, monkeypatch):
    (tmp_path / "chart").write_text(TEXT + "007;5")
    with pytest.raises(Refusal, match="cut short"):
        filtered(tmp_path / "chart", monkeypatch)
