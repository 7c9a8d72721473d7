"""Each vital sign's abstraction and target, and each drug's dose step and maximum."""

from django import forms
from django.http import QueryDict

from ableapp.monitoring import records
from ableapp.monitoring.forms.grids import Entry, PartsForm, Row, given, number, text
from ableapp.monitoring.records import MonitoringCases
from ableapp.web.templatetags.figures import cell
from kb.dictionary import Dictionary
from kb.records import VitalSettings
from kb.records.vocabulary import complete_vitals, vital_settings
from learners.definition.monitoring import EXAMPLE_TARGETS, Dosing, MonitoringDraft, Target

_ABSTRACTION = {"plausible", "min_change", "window", "unit"}


def _abstraction(vital: VitalSettings) -> Entry:
    low, high = vital.plausible or (None, None)
    ranges = {"low": low, "high": high, "min_change": vital.min_change}
    return given({**ranges, "window": vital.window, "unit": vital.unit})


class RangesForm(PartsForm[MonitoringDraft]):
    parts = ("vitals", "targets", "dosing", "hold_minutes")
    hold_minutes = forms.IntegerField(
        label="A charted rate that is not renewed runs for this many minutes",
        help_text="Only for doses without an end. Blank follows each table’s habit, which is confirmed "
        "under Records.",
        required=False,
        min_value=1,
        max_value=525_600,
    )

    def __init__(self, data: QueryDict | None, cases: MonitoringCases) -> None:
        draft = cases.draft
        super().__init__(data, draft, initial={"hold_minutes": draft.hold_minutes})
        measured = records.counts(cases).readings
        signs = complete_vitals(draft.vitals) | dict(records.records_of(cases).signs)
        vitals = {name: sign for name, sign in signs.items() if name in measured or name in draft.targets}
        self._add_targets(vitals)
        self._add_abstraction(vitals)
        self._add_dosing(records.spec_of(cases).dictionary)
        for section, grid in self.grids.items():
            for row in grid.rows:
                self.places |= {f"{section}.{row.key}.{key}": bound.name for key, bound in row.fields.items()}
                first = next(iter(row.fields.values())).name
                self.places |= {f"{section}.{row.key}": first, f"{section}.{row.key}.plausible": first}

    def _add_targets(self, vitals: dict[str, VitalSettings]) -> None:
        targets = self.whole.all_targets
        rows = [
            Row(name, vital.label, dict(targets.get(name, Target())), vital.unit)
            for name, vital in vitals.items()
            if vital.min_change or name in targets
        ]
        columns = {"low": number("Aim from"), "high": number("Aim up to")}
        self.add_grid("targets", "Target ranges", "Vital sign", columns, rows)

    def _add_dosing(self, dictionary: Dictionary) -> None:
        dosing = self.whole.dosing
        rows = [
            Row(drug, drug.capitalize(), dict(dosing.get(drug, Dosing())), dictionary[drug].unit)
            for drug in dict.fromkeys([*self.whole.task.drugs, *dosing])
            if drug in dictionary
        ]
        labels = {"step": "One step up or down", "start": "Starting dose", "maximum": "Maximum"}
        columns = {key: number(label, "as usual") for key, label in labels.items()}
        self.add_grid("dosing", "Doses", "Drug", columns, rows)

    def _add_abstraction(self, vitals: dict[str, VitalSettings]) -> None:
        rows = [
            Row(name, vital.label, _abstraction(vital_settings(name, self.whole.vitals)))
            for name, vital in vitals.items()
        ]
        window = forms.NumberInput({"placeholder": "automatic"})
        columns = {
            "low": number("Lowest plausible"),
            "high": number("Highest plausible"),
            "min_change": number("Smallest relevant change"),
            "window": forms.IntegerField(label="Window in minutes", required=False, widget=window),
            "unit": text("Unit", size=7),
        }
        self.add_grid("vitals", "Outliers and level changes", "Measurement", columns, rows)

    def clean(self) -> None:
        for row, entry in zip(self.grids["vitals"].rows, self.entered("vitals").values(), strict=True):
            if ("low" in entry) != ("high" in entry):
                self.add_error(row.fields["low"].name, "Give both ends of the plausible range, or neither.")
            for key, usual in _abstraction(vital_settings(row.key, {})).items():
                if key not in entry and row.fields[key].name not in self.errors:
                    self.add_error(
                        row.fields[key].name, f"This cannot be blank. The usual value is {cell(usual)}."
                    )

    def edited(self) -> MonitoringDraft:
        """Only what differs from the usual is kept."""
        written = self.whole.model_dump(by_alias=True, exclude_unset=True)
        vitals = written.get("vitals", {})
        for name, entry in self.entered("vitals").items():
            usual = _abstraction(vital_settings(name, {}))
            own = {key: value for key, value in vitals.get(name, {}).items() if key not in _ABSTRACTION}
            own |= {key: entry[key] for key in _ABSTRACTION & entry.keys() if entry[key] != usual.get(key)}
            if "low" in entry and (entry["low"], entry["high"]) != (usual.get("low"), usual.get("high")):
                own["plausible"] = (entry["low"], entry["high"])
            vitals[name] = own
        targets = written.get("targets", {})
        for name, entry in self.entered("targets").items():
            if name in EXAMPLE_TARGETS or entry:
                targets[name] = entry
            else:
                targets.pop(name, None)
        return self.replacing(
            vitals={name: own for name, own in vitals.items() if own},
            targets=targets,
            dosing={drug: entry for drug, entry in self.entered("dosing").items() if entry},
            hold_minutes=self.cleaned_data["hold_minutes"],
        )
