from django import forms
from django.http import QueryDict

from ableapp.studies.forms import RuleForm
from ableapp.studies.models import DraftItem
from learners.definition.prediction import PredictionDraft


class AdviceForm(RuleForm):
    risk = forms.ChoiceField(label="Which way does it point?", widget=forms.RadioSelect)

    def __init__(self, data: QueryDict | None, item: DraftItem, draft: PredictionDraft) -> None:
        super().__init__(data, item)
        event = draft.task.event
        ways = {
            "raises": f"It raises the risk: {event} is more likely",
            "lowers": f"It lowers the risk: {event} is less likely",
        }
        self.offer("risk", ways)
