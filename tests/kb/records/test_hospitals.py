"""One simulated ward, written in many hospitals' ways, always gives the same interventions."""

import random
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from ableapp.demo.ward import simulate_ward
from kb.doubts import merged
from kb.errors import Refusal
from kb.records import interventions, load_records
from tests.kb.records.answers import answer, open_terms, settings

MINUTES = 1500
ADMITTED = pd.Timestamp("2026-03-14 22:10")
WARD = simulate_ward(5, MINUTES, seed=3)
WARD["vitals"] = WARD["vitals"].query("time % 30 == 0 and map > 0 and cvp > 0")[
    ["stay", "time", "map", "cvp"]
]
WEIGHTS = WARD["stays"].set_index("stay")["weight_kg"]
TRUTH = load_records(WARD)
BRANDS = {"noradrenaline": "Levophed", "adrenaline": "EPINEPHrine", "nitroglycerin": "GTN"}
# A unit as it is written, what it means, and the rate in it of 1 mcg/kg/min at a weight.
UNITS = [
    ("mcg/kg/min", "mcg/kg/min", lambda kg: 1),
    ("microg/kg/min", "mcg/kg/min", lambda kg: 1),
    ("gamma", "mcg/kg/min", lambda kg: 1),
    ("µg/min", "mcg/min", lambda kg: kg),
    ("mg/hr", "mg/h", lambda kg: kg * 0.06),
    ("", "mcg/min", lambda kg: kg),
    ("", "mcg/kg/h", lambda kg: 60),
]
WORDS = [
    {"start": "Started", "rate": "Rate change", "stop": "Infusion stopped"},
    {"start": "New Bag", "rate": "Rate Verify", "stop": "MAR Hold"},
    {"start": "Begun", "rate": "Checked", "stop": "Completed"},
    {"start": "Ansetzen", "rate": "Laufrate", "stop": "Absetzen"},
]


@dataclass
class Hospital:
    """Writes the ward in a way of its own, and knows the true answer to any question about it."""

    chance: random.Random
    truth: dict = field(default_factory=dict)

    def export(self):
        self.time_unit = self.chance.choice(["minutes", "hours", "seconds", "dates", "date and clock"])
        stays = WARD["stays"][["stay", "weight_kg"]].assign(
            admitted=str(ADMITTED), discharged=str(ADMITTED + pd.Timedelta(minutes=MINUTES))
        )
        if self.chance.random() < 0.3:
            stays = stays.assign(weight_kg=stays["weight_kg"] / 0.45359237)
            stays = stays.rename(columns={"weight_kg": "Weight (lb)"})
        tables = {"stays": stays, "vitals": self.vitals(), "doses": self.doses()}
        tables["doses"] = tables["doses"].sample(frac=1, random_state=1)
        return {name: table.astype("str").fillna("") for name, table in tables.items()}

    def timed(self, name, table):
        self.truth["charting", name, "time_unit"] = self.time_unit
        for column in table.columns.intersection(["time", "end"]):
            moments = ADMITTED + pd.to_timedelta(table[column], "min")
            if self.time_unit == "dates":
                table[column] = moments.dt.strftime("%Y-%m-%d %H:%M")
            elif self.time_unit == "date and clock":
                table[column] = moments.dt.strftime("%H%M" if column == "time" else "%Y-%m-%d %H:%M")
                table["date"] = moments.dt.strftime("%Y-%m-%d") if column == "time" else table["date"]
            else:
                table[column] = table[column] * {"minutes": 1, "hours": 1 / 60, "seconds": 60}[self.time_unit]
        return table

    def vitals(self):
        name = self.chance.choice(["MAP", "Arterial Line MAP", "Mitteldruck"])
        unit, size = self.chance.choice([("mmHg", 1), ("cmH2O", 1.35951), ("cm Wasser", 1.35951)])
        self.truth["measurements", name, "is"] = "map"
        self.truth["measurements", "CVP", "units", unit] = "cmH2O"
        self.truth["measurements", f"CVP ({unit})", "is"] = "cvp"
        self.truth["measurements", f"CVP ({unit})", "unit"] = "cmH2O"
        wide = WARD["vitals"].assign(cvp=WARD["vitals"]["cvp"].astype(float) * size)
        if self.chance.random() < 0.5:
            return self.timed("vitals", wide.rename(columns={"map": name, "cvp": f"CVP ({unit})"}))
        long = wide.rename(columns={"map": name, "cvp": "CVP"}).melt(["stay", "time"])
        return self.timed("vitals", long.assign(unit=np.where(long["variable"] == "CVP", unit, "mm Hg")))

    def entries(self, habit):
        """(stay, drug, time, end, rate, action) for each row."""
        for (stay, drug), line in WARD["doses"].groupby(["stay", "drug"]):
            for dose in line.itertuples():
                action = "rate" if dose.start in line["end"].values else "start"
                yield stay, drug, dose.start, dose.end, dose.rate, action
                if habit == "repeated":
                    for minute in range(dose.start // 60 * 60 + 60, dose.end, 60):
                        yield stay, drug, minute, dose.end, dose.rate, "rate"
                if habit != "intervals" and dose.end < MINUTES and dose.end not in line["start"].values:
                    yield stay, drug, dose.end, dose.end, dose.rate, "stop"

    def doses(self):
        habit = self.chance.choice(["intervals", "changes", "repeated"])
        self.truth["charting", "doses", "rates"] = habit
        self.truth["charting", "doses", "syringes"] = "one_pump"
        rows = pd.DataFrame(self.entries(habit), columns=["stay", "drug", "time", "end", "rate", "action"])
        names = self.chance.choice([BRANDS.get, "{} line 2".format, str.upper])
        rows["name"] = [names(drug) or drug for drug in rows["drug"]]
        rows = self.pumped(rows) if self.chance.random() < 0.5 else self.dosed(rows)
        for name, drug in rows[["name", "drug"]].values:
            self.truth["products", name, "is"] = drug
        rows = rows.drop(columns="drug").rename(columns={"name": "Medication"})
        if habit == "intervals":
            return self.timed("doses", rows.drop(columns="action"))
        return self.timed("doses", self.worded(rows.drop(columns="end")))

    def dosed(self, rows):
        written, meaning, size = self.chance.choice(UNITS)
        for name in rows["name"].unique():
            self.truth[("products", name, "units", written) if written else ("products", name, "unit")] = (
                meaning
            )
        rows["rate"] *= rows["stay"].map(WEIGHTS).map(size)
        return rows.assign(unit=written) if written else rows

    def pumped(self, rows):
        """In mL/h. Where the table shows the syringe, a double-strength one serves the higher rates."""
        shown_in = self.chance.choice(["name", "Concentration", "Spritze", "nowhere"])
        is_strong = (rows["rate"] > rows.groupby("drug")["rate"].transform("min")) & (shown_in != "nowhere")
        milligrams = np.where(is_strong, 8, 4)
        rows["rate"] *= rows["stay"].map(WEIGHTS) * 0.06 / (milligrams / 50)
        syringes = [f"{amount} mg/50 mL" for amount in milligrams]
        self.truth["columns", "doses", "concentration"] = shown_in
        if shown_in == "name":
            rows["name"] = rows["name"] + " " + syringes
        elif shown_in == "nowhere":
            for name in rows["name"].unique():
                self.truth["products", name, "concentration"] = "4 mg/50 mL"
        else:
            rows[shown_in] = syringes
        return rows.assign(unit="mL/hr")

    def worded(self, rows):
        header = self.chance.choice([None, "Action", "Vorgang"])
        self.truth["columns", "doses", "action"] = header
        if not header:
            return rows.assign(rate=rows["rate"].mask(rows["action"] == "stop", 0)).drop(columns="action")
        words = self.chance.choice(WORDS)
        for action, word in words.items():
            self.truth["charting", "doses", "actions", word] = action
        return rows.assign(action=rows["action"].map(words)).rename(columns={"action": header})


def assert_same(records):
    columns = ["stay", "minute", "drug", "change", "before", "after", "comparable", "end"]
    pd.testing.assert_frame_equal(interventions(records)[columns], interventions(TRUTH)[columns])
    columns = ["stay", "minute", "vital", "value"]
    pd.testing.assert_frame_equal(records.vitals[columns], TRUTH.vitals[columns], atol=1e-3)


def test_the_ward_has_every_kind_of_intervention():
    assert interventions(TRUTH)["change"].value_counts().min() >= 5


@pytest.mark.parametrize("seed", range(40))
def test_every_hospital_gives_the_same_interventions_once_it_has_answered(seed):
    hospital = Hospital(random.Random(seed))
    tables = hospital.export()
    keys = {}
    while terms := open_terms(tables, **keys):
        with pytest.raises(Refusal):
            load_records(tables, settings(**keys))
        for term in terms:
            keys = merged(keys, answer(term, hospital.truth[term.path]))
    assert_same(load_records(tables, settings(**keys)))
