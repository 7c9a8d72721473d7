import re
from typing import Any

from django import forms

from ableapp.meetings import agenda
from ableapp.meetings.decisions import SUBJECTS
from ableapp.meetings.models import Action, Item, Topic
from ableapp.studies.models import Study, Subject
from ableapp.studies.pages import finished_iteration
from ableapp.studies.parts.blind import BlindQuestion
from ableapp.web.forms import Form, long_text


class NamesField(forms.Field):
    def prepare_value(self, value: Any) -> str:
        if not isinstance(value, list):
            return value
        return "; ".join(value) + ";" if any("," in name for name in value) else ", ".join(value)

    def clean(self, value: Any) -> list[str]:
        text = forms.CharField(max_length=5000, required=False).clean(value)
        # Where semicolons part the names, a comma belongs to one: "Rivera, MD; Chen".
        names = re.split(r"[;\n]" if re.search(r"[;\n]", text) else ",", text)
        return list(dict.fromkeys(filter(None, map(str.strip, names))))


class PresentForm(Form):
    present = NamesField(
        label="Who is present",
        help_text="Names, with commas between them. They need no account.",
        required=False,
    )


class DecisionForm(PresentForm):
    action = forms.ChoiceField(label="We decide to", widget=forms.RadioSelect)
    text = long_text("What exactly, and why")
    field_order = ["action", "text"]

    def __init__(self, data: Any, subject: str, number: int, present: list[str]) -> None:
        super().__init__(data, initial={"present": present})
        self.fields["action"].choices = [  # type: ignore[attr-defined]
            (
                action,
                f"{action.label} of iteration {number}"
                if SUBJECTS[action] == Subject.ITERATION
                else action.label,
            )
            for action in Action
            if SUBJECTS[action] in (subject, Subject.ITERATION)
        ]


class ClosingForm(Form):
    reason = long_text(
        "Why is it closed?", "For example: the record was checked, and it is right.", required=True
    )


class AdditionForm(Form):
    """One of several ways to add to the agenda, each with its own button."""

    title: str

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        self.study = study

    def offer_iterations(self, *names: str) -> None:
        numbers = list(self.study.iterations.finished().reverse().values_list("number", flat=True))
        for name, number in zip(reversed(names), numbers + numbers, strict=False):
            self.fields[name].choices = [(one, f"Iteration {one}") for one in numbers]  # type: ignore[attr-defined]
            self.fields[name].initial = number

    def item(self) -> Item:
        raise NotImplementedError


class ResultsForm(AdditionForm):
    title = "Add the results"
    topic = forms.ChoiceField(
        label="Show",
        choices=[
            (Topic.ITERATION, "The results of"),
            (Topic.MISSED, "What was missed by"),
            (Topic.HISTORY, "The whole history"),
            (Topic.DECISIONS, "The decisions"),
        ],
    )
    of = forms.ChoiceField(label="Iteration")

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, study)
        self.offer_iterations("of")

    def item(self) -> Item:
        given = self.cleaned_data
        return agenda.of_iteration(Topic(given["topic"]), finished_iteration(self.study, given["of"]))


class ComparisonForm(AdditionForm):
    title = "Add the comparison"
    before = forms.ChoiceField(label="Compare")
    after = forms.ChoiceField(label="With")

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, study)
        self.offer_iterations("before", "after")

    def clean_after(self) -> str:
        if self.cleaned_data["after"] == self.cleaned_data.get("before"):
            raise forms.ValidationError("Choose two different iterations.")
        return self.cleaned_data["after"]

    def item(self) -> Item:
        before, after = (
            finished_iteration(self.study, self.cleaned_data[one]) for one in ("before", "after")
        )
        return agenda.comparison(before, after)


class RuleChoiceForm(AdditionForm):
    title = "Add the rule"
    rule = forms.ChoiceField(label="A rule")

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, study)
        rules = study.items.filter(section="advice")
        self.fields["rule"].choices = [(one.key, one.value["name"]) for one in rules]  # type: ignore[attr-defined]

    def item(self) -> Item:
        return agenda.of_subject(
            self.study, Subject.RULE, self.cleaned_data["rule"], agenda.standing(self.study)
        )


class CaseForm(AdditionForm):
    title = "Add the case"
    case = forms.IntegerField(label="A case, by the number on its page", min_value=0, max_value=10**18 - 1)

    def item(self) -> Item:
        key = str(self.cleaned_data["case"])
        return agenda.of_subject(self.study, Subject.CASE, key, agenda.standing(self.study))


class OtherForm(AdditionForm):
    title = "Add the topic"
    words = forms.CharField(label="Anything else", max_length=200)

    def item(self) -> Item:
        return agenda.of_iteration(Topic.OTHER, agenda.standing(self.study), title=self.cleaned_data["words"])


ADDITIONS: dict[str, type[AdditionForm]] = {
    "results": ResultsForm,
    "comparison": ComparisonForm,
    "rule": RuleChoiceForm,
    "case": CaseForm,
    "other": OtherForm,
}


class SampleForm(Form):
    question = forms.ChoiceField(label="The question")
    expert = forms.CharField(
        label="Who will answer?",
        help_text="Best someone who has not seen these cases' results.",
        max_length=150,
    )
    size = forms.IntegerField(
        label="How many cases?",
        help_text="One for each patient at most. With under 50, only a large difference will show.",
        initial=50,
        min_value=2,
        max_value=1000,
    )
    seed = forms.IntegerField(
        label="Seed",
        help_text="The same number draws the same cases, for a second expert to answer.",
        initial=1,
        min_value=0,
        max_value=2**31 - 1,
    )

    def __init__(self, data: Any, questions: dict[str, BlindQuestion]) -> None:
        super().__init__(data)
        self.fields["question"].choices = [(name, one.title) for name, one in questions.items()]  # type: ignore[attr-defined]
