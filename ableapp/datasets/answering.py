"""The one form for open questions. templates/datasets/questions.html draws it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django import forms
from django.contrib import messages
from django.http import QueryDict
from django.template.defaultfilters import pluralize

from ableapp.access.requests import Request
from ableapp.datasets.actions.answers import store_answers
from ableapp.studies.models import Study
from ableapp.web.forms import Form
from kb.doubts import Answer, Question
from kb.errors import Refusal

MOST_BUTTONS = 6  # more answers than these are offered as a list


@dataclass(frozen=True)
class Option:
    answer: Answer
    is_chosen: bool
    entry: forms.BoundField | None


@dataclass(frozen=True)
class Asked:
    """A question with its fields."""

    question: Question
    field: forms.BoundField
    options: list[Option]

    @property
    def is_long(self) -> bool:
        return len(self.options) > MOST_BUTTONS


class AnswersForm(Form):
    """Any question may be left open. Fields are named after their question, so a stale page answers none."""

    def __init__(self, data: QueryDict | None, questions: Sequence[Question]) -> None:
        super().__init__(data)
        self.questions = questions
        self.chosen: list[Answer] = []
        for question in questions:
            likely = None if question.likely is None else question.answers[question.likely].key
            choices = [("", "Not answered"), *((answer.key, answer.label) for answer in question.answers)]
            self.fields[_choice_field(question)] = forms.ChoiceField(
                label=question.text, choices=choices, initial=likely, required=False
            )
            for answer in question.answers:
                if answer.entry:
                    self.fields[_entry_field(question, answer)] = forms.CharField(
                        initial=answer.proposal or None,
                        required=False,
                        max_length=500,
                        widget=forms.TextInput({"size": 12, "aria-label": answer.label}),
                    )

    @classmethod
    def of_posted(cls, data: QueryDict, questions: Sequence[Question]) -> "AnswersForm":
        """With only those of the questions that the sender answered."""
        return cls(data, [question for question in questions if data.get(_choice_field(question))])

    def clean(self) -> None:
        for question in self.questions:
            for answer in question.answers:
                if answer.key == self.cleaned_data.get(_choice_field(question)):
                    self._choose(question, answer)

    def _choose(self, question: Question, answer: Answer) -> None:
        try:
            if answer.entry:
                answer = answer.entered(self.cleaned_data.get(_entry_field(question, answer), ""))
        except Refusal as refusal:
            self.add_error(_choice_field(question), refusal.problems[0].message)
        else:
            self.chosen.append(answer)

    def asked(self) -> Iterator[Asked]:
        for question in self.questions:
            field = self[_choice_field(question)]
            options = [
                Option(
                    answer,
                    is_chosen=answer.key == field.value(),
                    entry=self[_entry_field(question, answer)] if answer.entry else None,
                )
                for answer in question.answers
            ]
            yield Asked(question, field, options)


def _choice_field(question: Question) -> str:
    return f"question-{question.key}"


def _entry_field(question: Question, answer: Answer) -> str:
    return f"entry-{question.key}-{answer.key}"


def store_posted(request: Request, study: Study, form: AnswersForm) -> bool:
    """Store a posted form's answers and say so. False if the form must be shown again."""
    if not form.is_valid():
        return False
    with form.showing_refusals():
        store_answers(study=study, answers=[answer.sets for answer in form.chosen], by=request.user)
    if form.errors:
        return False
    if count := len(form.chosen):
        words = f"Your answer{pluralize(count, ' is,s are')} saved, and will hold for later exports too."
        messages.success(request, words)
    sent = [name for name, choice in request.POST.items() if name.startswith("question-") and choice]
    if any(name not in form.fields for name in sent):
        messages.info(request, "Questions that had been settled meanwhile were left as they are.")
    elif not count:
        messages.info(request, "No answer was chosen, so nothing has changed.")
    return True
