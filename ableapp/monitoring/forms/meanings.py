"""The screen on which the intensivist confirms what the tables' names, units and words mean."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.http import QueryDict

from ableapp.datasets.answering import AnswersForm, Asked
from ableapp.monitoring.forms.grids import choice
from kb.doubts import questions_in
from kb.records import Survey
from kb.records.terms import Term, Topic

CAPTIONS: dict[Topic, str] = {
    "table": "How the tables are written",
    "measurement": "Measurements",
    "measurement_unit": "Units of measurements",
    "drug": "Drugs",
    "dose_unit": "Units and concentrations of doses",
    "action": "Action words",
    "highest": "Highest plausible rates",
}


@dataclass(frozen=True)
class Row:
    term: Term | None  # None for a question that must be answered before the tables can be read on
    asked: Asked


@dataclass(frozen=True)
class Group:
    caption: str
    rows: list[Row]


class MeaningsForm(AnswersForm):
    """Every term, open or settled. Of the settled ones, only those that were changed are stored."""

    def __init__(self, data: QueryDict | None, survey: Survey) -> None:
        blocking = questions_in(survey.obstacles)
        super().__init__(data, [*blocking, *(term.question() for term in survey.terms)])
        self.terms: list[Term | None] = [*(None for _ in blocking), *survey.terms]
        pickers = [name for name, field in self.fields.items() if hasattr(field, "choices")]
        for name, question, term in zip(pickers, self.questions, self.terms, strict=True):
            labels = {answer.key: answer.label for answer in question.answers}
            is_open = term is None or term.is_open
            picker = choice(question.text, {"": "Not answered"} | labels if is_open else labels)
            picker.initial = self.fields[name].initial
            picker.widget.attrs["aria-label"] = term.written if term else question.text
            self.fields[name] = picker

    def clean(self) -> None:
        for asked in self.asked():
            # Whoever writes a value in the box means that answer, whatever the list beside it shows.
            for option in asked.options:
                if option.entry and option.entry.data and option.entry.name in self.changed_data:
                    self.cleaned_data[asked.field.name] = option.answer.key
        super().clean()
        settled = [
            one for term, one in zip(self.terms, self.questions, strict=True) if term and not term.is_open
        ]
        present = [question.answers[question.likely or 0].sets for question in settled]
        self.chosen = [answer for answer in self.chosen if answer.sets not in present]

    def _rows(self) -> Iterator[Row]:
        return (Row(term, asked) for term, asked in zip(self.terms, self.asked(), strict=True))

    def open_rows(self) -> list[Row]:
        return [row for row in self._rows() if row.term is None or row.term.is_open]

    def settled_groups(self) -> list[Group]:
        groups = {topic: Group(caption, []) for topic, caption in CAPTIONS.items()}
        for row in self._rows():
            if row.term and not row.term.is_open:
                groups[row.term.topic].rows.append(row)
        return [group for group in groups.values() if group.rows]
