"""Which column is which, and what the tables' names of measurements and drugs stand for."""

from collections import Counter, defaultdict

from django import forms
from django.http import QueryDict

from ableapp.datasets.forms import DATE_ORDERS
from ableapp.monitoring.forms.grids import PartsForm, Row, choice, text
from ableapp.monitoring.records import MonitoringCases
from ableapp.web.forms import pairs
from kb.records import DRUGS, RecordSettings, propose_mapping
from kb.records.columns import propose_columns
from kb.records.vocabulary import complete_vitals, drug_of, plain, vital_of
from learners.definition.monitoring import MonitoringDraft

_DATE = "The date (none, if the time includes it)"
HOLDS = {
    "stays": "Stays: a row for each",
    "vitals": "Vital signs, or other measurements",
    "doses": "Doses of infusions",
    "boluses": "Boluses and fluids",
}
MEANINGS = {
    "stays": {
        "patient": "The patient's id",
        "age": "Age in years",
        "sex": "Sex",
        "weight_kg": "Weight (kg, unless its name ends in lb)",
        "height_cm": "Height",
        "emergency": "Emergency admission",
        "admitted": "Date and time of admission",
        "discharged": "Date and time of discharge",
        "los_min": "Length of stay",
    },
    "vitals": {
        "time": "The time of the reading",
        "date": _DATE,
        "variable": "What was measured (none, if each has its own column)",
        "value": "The value (none, if each has its own column)",
    },
    "doses": {
        "time": "When the rate began",
        "date": _DATE,
        "end": "When it ended (none, if rates are charted)",
        "drug": "The drug",
        "rate": "The rate",
        "unit": "The unit",
        "action": "What was done, such as “Stopped”",
        "amount": "The amount of a bolus",
        "end_known": "Whether the end was recorded",
    },
    "boluses": {
        "time": "The time",
        "date": _DATE,
        "drug": "The drug or fluid",
        "amount": "The amount",
        "unit": "The unit",
    },
}


class ColumnsForm(PartsForm[MonitoringDraft]):
    parts = ("columns", "date_order")
    date_order = forms.ChoiceField(
        label="In a date such as 03/04/2024",
        choices=list(DATE_ORDERS.items()),
        required=False,
    )

    def __init__(self, data: QueryDict | None, cases: MonitoringCases) -> None:
        super().__init__(data, cases.draft, initial={"date_order": cases.draft.date_order})
        self.proposed = propose_columns(cases.tables, cases.draft.columns)
        self.tables: dict[str, dict[str, forms.BoundField]] = {}
        for position, name in enumerate(sorted(self.proposed)):
            self._add_table(position, name, list(cases.tables[name].columns))

    def _add_table(self, position: int, name: str, headers: list[str]) -> None:
        columns = self.proposed[name]
        offered = dict(pairs(headers, "None"))
        meanings = {"stay": "The stay's id"} | MEANINGS[columns.holds or "stays"]
        submitting = forms.Select({"data-submits": True})
        fields = {"holds": forms.ChoiceField(label="This table holds", choices=HOLDS, widget=submitting)}
        fields |= {key: choice(label, offered) for key, label in meanings.items()}
        self.tables[name] = {}
        for key, field in fields.items():
            place = f"table-{position}-{key}"
            field.initial = getattr(columns, key)
            self.fields[place] = field
            self.places[f"columns.{name}.{key}"] = place
            self.tables[name][key] = self[place]

    def edited(self) -> MonitoringDraft:
        columns = {}
        for name, fields in self.tables.items():
            chosen = {key: self.cleaned_data[bound.name] for key, bound in fields.items()}
            same_role = chosen["holds"] == self.proposed[name].holds
            columns[name] = chosen if same_role else {"holds": chosen["holds"]}
        return self.replacing(columns=columns, date_order=self.cleaned_data["date_order"] or None)

    def changes_a_role(self) -> bool:
        return any(fields["holds"].name in self.changed_data for fields in self.tables.values())


def _names_in_tables(cases: MonitoringCases) -> tuple[list[str], list[str]]:
    """Of measurements, and of drugs."""

    def work() -> tuple[list[str], list[str]]:
        found = propose_mapping(cases.tables, RecordSettings(columns=cases.draft.columns))
        return (
            [source for vital in found.vitals.values() for source in vital.sources],
            [source for drug in found.drugs.values() for source in drug.sources],
        )

    return cases.remember("names", cases.draft.columns, work)


class NamesForm(PartsForm[MonitoringDraft]):
    parts = ("vitals", "drugs")

    def __init__(self, data: QueryDict | None, cases: MonitoringCases) -> None:
        super().__init__(data, cases.draft)
        measurements, drugs = _names_in_tables(cases)
        self.vitals = complete_vitals(cases.draft.vitals)
        self.usual_drugs = list(DRUGS)
        self._add_measurements(measurements)
        rows = [Row(name, name, {"is": drug_of(name, cases.draft.drugs)}) for name in drugs]
        self.add_grid("drugs", "Drugs", "In the tables", {"is": text("Stands for", list="usual-drugs")}, rows)

    def _add_measurements(self, names: list[str]) -> None:
        labels = {"": "A measurement of its own"} | {name: one.label for name, one in self.vitals.items()}
        sources = Counter[str]()
        rows = []
        for name in sorted(names, key=self._place):
            vital, _ = vital_of(name, self.whole.vitals)
            sources[vital] += 1
            rows.append(Row(name, name, {"is": vital if vital in labels else "", "rank": sources[vital]}))
        rank = forms.IntegerField(label="Preference (1 is best)", required=False, min_value=1)
        columns = {"is": choice("Stands for", labels), "rank": rank}
        self.add_grid("vitals", "Measurements", "In the tables", columns, rows)

    def _place(self, name: str) -> tuple[int, int, str]:
        """By vital sign, the unknown ones last, and then by preference."""
        vital, rank = vital_of(name, self.whole.vitals)
        return [*self.vitals, vital].index(vital), rank, name

    def _vital_of_names(self) -> dict[str, str]:
        """In the order of preference."""
        entered = self.entered("vitals")
        preferred_first = sorted(entered, key=lambda name: entered[name].get("rank") or 1)
        return {name: str(entered[name].get("is", "")) for name in preferred_first}

    def _drug_of_names(self) -> dict[str, str]:
        drugs = {}
        for row in self.grids["drugs"].rows:
            typed = self.cleaned_data[row.fields["is"].name]
            shown = str(row.values["is"])
            drugs[row.key] = shown if plain(typed) == plain(shown) else drug_of(typed or row.key, {})
        return drugs

    def edited(self) -> MonitoringDraft:
        """The names are listed anew for whatever gained, lost or reordered any."""
        written = self.whole.model_dump(mode="json", by_alias=True, exclude_unset=True)
        sections = {}
        for section, meanings in (("vitals", self._vital_of_names()), ("drugs", self._drug_of_names())):
            was = _grouped({row.key: str(row.values["is"]) for row in self.grids[section].rows})
            now = _grouped(meanings)
            entries = written.get(section, {})
            for target in (was.keys() | now.keys()) - {""}:
                if was[target] != now[target]:
                    entry = entries.get(target, {})
                    in_other_tables = [name for name in entry.get("from", ()) if name not in meanings]
                    # An empty list would bring a vital sign's usual names back.
                    nothing = [f"no {target}"] if section == "vitals" else []
                    entries[target] = entry | {"from": now[target] + in_other_tables or nothing}
            sections[section] = {name: entry for name, entry in entries.items() if entry != {"from": []}}
        return self.replacing(**sections)


def _grouped(meanings: dict[str, str]) -> defaultdict[str, list[str]]:
    """The names that stand for each vital sign or drug."""
    groups = defaultdict(list)
    for name, meaning in meanings.items():
        groups[meaning].append(name)
    return groups
