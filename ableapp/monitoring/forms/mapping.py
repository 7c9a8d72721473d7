"""Which column is which."""

from django import forms
from django.http import QueryDict

from ableapp.datasets.forms import DATE_ORDERS
from ableapp.monitoring.forms.grids import PartsForm, choice
from ableapp.monitoring.records import MonitoringCases
from ableapp.web.forms import pairs
from kb.records.columns import propose_columns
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
        "unit": "The unit of the value",
    },
    "doses": {
        "time": "When the rate began",
        "date": _DATE,
        "end": "When it ended (none, if rates are charted)",
        "drug": "The drug",
        "rate": "The rate",
        "unit": "The unit",
        "action": "What was done, such as “Stopped”",
        "concentration": "The syringe’s concentration",
        "route": "The route",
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
            # A field that was merely left at None must not silence a question about an unread column.
            unset = [key for key, column in self.proposed[name] if column is None and not chosen.get(key)]
            chosen = {key: column for key, column in chosen.items() if key not in unset}
            same_role = chosen["holds"] == self.proposed[name].holds
            columns[name] = chosen if same_role else {"holds": chosen["holds"]}
        return self.replacing(columns=columns, date_order=self.cleaned_data["date_order"] or None)

    def changes_a_role(self) -> bool:
        return any(fields["holds"].name in self.changed_data for fields in self.tables.values())
