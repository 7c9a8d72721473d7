from django import forms
from django.http import QueryDict

from ableapp.studies.forms import RuleForm
from ableapp.studies.models import DraftItem
from kb.records.vocabulary import drug_label
from learners.definition.monitoring import MonitoringDraft


class AdviceForm(RuleForm):
    drug = forms.ChoiceField(label="Which drug?", help_text="One of the task's drugs.")
    dose = forms.ChoiceField(
        label="Which way should its dose go?",
        choices=[("up", "Up, or start it"), ("down", "Down, or stop it")],
        widget=forms.RadioSelect,
    )

    def __init__(self, data: QueryDict | None, item: DraftItem, draft: MonitoringDraft) -> None:
        super().__init__(data, item)
        drugs = [*draft.task.drugs, item.value.get("drug")]
        self.offer("drug", {drug: drug_label(drug) for drug in drugs if drug})
