"""Further variables of the patient's state, each with a formula."""

from django.http import QueryDict

from ableapp.monitoring.forms.grids import Entry, PartsForm, text
from learners.definition.monitoring import MonitoringDraft


class DerivedForm(PartsForm[MonitoringDraft]):
    parts = ("derived",)

    def __init__(self, data: QueryDict | None, draft: MonitoringDraft) -> None:
        super().__init__(data, draft)
        entries: list[Entry] = [
            {"name": name, "formula": variable.formula, "unit": variable.unit}
            for name, variable in draft.derived.items()
        ]
        columns = {"name": text("Name"), "formula": text("Formula", size=40), "unit": text("Unit", size=7)}
        self.add_list("derived", "Derived variables", columns, entries)

    def clean(self) -> None:
        self.entries: dict[str, Entry] = {}
        for position, entry in enumerate(self.listed("derived", ("name", "formula"))):
            name = str(entry.pop("name", ""))
            if name in self.entries:
                self.add_error(self.places[f"derived.{position}.name"], "Two variables have this name.")
            self.entries[name] = entry
            self.places[f"derived.{name}"] = self.places[f"derived.{position}.name"]
            self.places[f"derived.{name}.formula"] = self.places[f"derived.{position}.formula"]

    def edited(self) -> MonitoringDraft:
        """What the form does not show of a variable, such as its label, stays."""
        unshown = {
            name: variable.model_dump(exclude_unset=True, exclude={"unit"})
            for name, variable in self.whole.derived.items()
        }
        return self.replacing(
            derived={name: unshown.get(name, {}) | new for name, new in self.entries.items()}
        )
