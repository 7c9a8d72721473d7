"""The costs of a missed change, and how the models learn."""

from django import forms
from django.http import QueryDict

from ableapp.monitoring.forms.grids import Grids, Row, number
from ableapp.studies.forms import ItemForm
from ableapp.studies.models import DraftItem
from kb.records.vocabulary import drug_label
from learners.definition.monitoring import WAYS, Costs, MonitoringDraft, Parameters
from learners.definition.schema import Plain
from learners.training import registry

_RATIOS = {"min_value": 0.001, "max_value": 1_000_000}


def _learners() -> dict[str, str]:
    return {name: learner.about for name, learner in registry.by_name().items()}


class ParametersForm(Grids, ItemForm):
    cost_ratio = forms.FloatField(
        label="How many needless recommendations are as bad as one missed change of dose?",
        help_text="Blank balances the costs, as in the paper: all missed changes together weigh as much as "
        "all needless ones could. A lower number makes the model say “keep” more often.",
        required=False,
        min_value=_RATIOS["min_value"],
        max_value=_RATIOS["max_value"],
    )
    learner = forms.ChoiceField(label="Learner", choices=_learners, widget=forms.RadioSelect)
    kernel = forms.ChoiceField(
        label="The SVM's kernel", choices={"linear": "Linear", "rbf": "RBF", "tuned": "Tuned in training"}
    )
    C = forms.FloatField(
        label="C",
        help_text="For the SVM and logistic regression. Blank: tuned inside the training folds.",
        required=False,
    )
    folds = forms.IntegerField(label="Folds of patients", min_value=2, max_value=100)
    seed = forms.IntegerField(label="Seed, which decides the folds", min_value=0)

    def __init__(self, data: QueryDict | None, item: DraftItem, draft: MonitoringDraft) -> None:
        super().__init__(data, item)
        self.grids = {}
        costs = draft.parameters.costs
        columns = {way: number(f"A missed “{way}”", "as above", **_RATIOS) for way in WAYS}
        rows = [
            Row(drug, drug_label(drug), dict(costs.get(drug, Costs())))
            for drug in dict.fromkeys([*draft.task.drugs, *costs])
        ]
        self.add_grid("costs", "The same question for each drug", "Drug", columns, rows)

    def shown(self, value: Plain) -> Plain:
        shown = Parameters().model_dump() | value
        if shown["cost_ratio"] == "balanced":
            shown["cost_ratio"] = None
        return shown

    def value(self) -> Plain:
        parameters = {key: entry for key, entry in super().value().items() if key in Parameters.model_fields}
        costs = {drug: own for drug, own in self.entered("costs").items() if own}
        return parameters | {"costs": costs or None}


class CostForm(ParametersForm):
    """For a meeting, which changes the costs alone."""

    def __init__(self, data: QueryDict | None, item: DraftItem, draft: MonitoringDraft) -> None:
        super().__init__(data, item, draft)
        for name in ("learner", "kernel", "C", "folds", "seed"):
            del self.fields[name]
