"""Which drugs are learned, and what their models see."""

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst

from ableapp.monitoring import records
from ableapp.monitoring.forms.grids import Grids, Row, choice
from ableapp.monitoring.records import MonitoringCases
from ableapp.studies.forms import ItemForm
from ableapp.studies.models import DraftItem
from ableapp.web.forms import ticks
from kb.records.vocabulary import drug_label
from learners.definition.monitoring import HISTORIES, PAPER_DRUGS, TITRATION, USUAL_SIGN, TaskDraft
from learners.definition.schema import Plain
from learners.monitoring.state.findings import plain_label


class TaskForm(Grids, ItemForm):
    drugs = ticks(
        "Whose dosing should be learned?",
        "The numbers count its interventions. A drug with too few is reported as such; the others still run.",
    )
    variables = ticks(
        "What describes the patient?",
        "The titration state holds mean and systolic pressure, heart rate, the drug's dose and its last "
        "change, and allows for the age of the reading. Tick more only where you expect it to matter. "
        "Readings and doses are taken as they were just before the minute in question. Of the columns about "
        "the stay, leave out any that is known only later, or the results will look better than they are.",
    )
    history = ticks(
        "What should the model know of the past?",
        "Tick none for the latest readings alone. The Run page can compare these for you.",
        choices=HISTORIES,
        required=False,
    )
    history_minutes = forms.IntegerField(
        label="The past goes back this many minutes",
        help_text="Blank: an hour, or more where readings are sparse.",
        required=False,
        min_value=2,
        max_value=1440,
    )
    max_age_minutes = forms.IntegerField(
        label="A reading counts as missing after this many minutes", min_value=1, max_value=10_080
    )

    def __init__(self, data: QueryDict | None, item: DraftItem, cases: MonitoringCases) -> None:
        changes = records.interventions_of(cases)["drug"].value_counts()
        drugs = [*changes.index[changes > 0], *cases.draft.task.drugs]
        self.spec = records.spec_of(cases)
        self.recorded = {*records.counts(cases).readings, *drugs}
        super().__init__(data, item)
        self.offer("drugs", {drug: f"{drug_label(drug)} ({changes.get(drug, 0):,})" for drug in drugs})
        self.offer("variables", self._variables(cases))
        self._add_signs(cases.draft.task)

    def _add_signs(self, task: TaskDraft) -> None:
        """For the drugs that the task has so far."""
        wanted = {USUAL_SIGN, *self.recorded, *task.titrated_to.values()}
        signs = {name: self.spec.dictionary[name].label for name in self.spec.vitals if name in wanted}
        rows = [Row(drug, drug_label(drug), {"sign": task.sign_of(drug)}) for drug in task.drugs]
        self.grids = {}
        self.add_grid("signs", "Each drug's vital sign", "Drug", {"sign": choice("Titrated to", signs)}, rows)

    def _variables(self, cases: MonitoringCases) -> dict[str, str]:
        """Those that are chosen, and the recorded ones without their history."""
        recorded = records.recorded_variables(cases)
        columns = self.spec.vital_columns | self.spec.drug_columns
        choices = {TITRATION: "The titration state (recommended)"}
        for name in self.spec.dictionary:
            column = columns.get(name)
            is_history = column and column.ending
            if name in self.initial["variables"] or (name in recorded and not is_history):
                is_absent = column and column.subject not in self.recorded
                label = capfirst(plain_label(name, self.spec.dictionary))
                choices[name] = f"{label} (not recorded)" if is_absent else str(label)
        return choices

    def shown(self, value: Plain) -> Plain:
        usual = TaskDraft(drugs=tuple(drug for drug in PAPER_DRUGS if drug in self.recorded))
        return usual.model_dump(mode="json") | value

    def value(self) -> Plain:
        task = {key: entry for key, entry in super().value().items() if key in TaskDraft.model_fields}
        signs = {drug: entry.get("sign", USUAL_SIGN) for drug, entry in self.entered("signs").items()}
        unusual = {drug: sign for drug, sign in signs.items() if sign != USUAL_SIGN and drug in task["drugs"]}
        task["titrated_to"] = unusual or None
        for key in ("drugs", "variables", "history"):
            if set(task[key]) == set(self.initial[key]):
                task[key] = self.initial[key]  # their order is no change
        return task
