"""The bases of the forms that edit or run the draft."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

from django import forms
from django.http import QueryDict

from ableapp.studies import draft
from ableapp.studies.conflicts import Conflict
from ableapp.studies.models import DraftItem, new_key
from ableapp.web.forms import Form, long_text
from learners.definition.schema import Plain
from learners.training.advice import ODDS_RATIOS

NAME_LENGTH = 120


def condition_field(
    label: str, help_text: str = "", *, required: bool = False, rows: int = 1
) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "class": "code", "spellcheck": "false", "autocapitalize": "off"})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget)


class ItemForm(Form):
    """Edits one item of the draft. A save over someone else's change shows both texts and loses neither."""

    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(
        self, data: QueryDict | None, item: DraftItem, initial: Mapping[str, str | None] | None = None
    ) -> None:
        self.item = item
        self.theirs: list[tuple[str, str]] = []
        super().__init__(
            data, initial={**self.shown(item.value), "revision": item.revision, **(initial or {})}
        )

    def shown(self, value: Plain) -> Plain:
        """The fields' values for a stored item."""
        return dict(value)

    def value(self) -> Plain:
        """What to store: the item with what the form says of it. A blank field unsets its key."""
        given = {name: None if entry == "" else entry for name, entry in self.cleaned_data.items()}
        del given["revision"]
        return self.item.value | given

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        with super().showing_refusals():
            try:
                yield
            except Conflict:
                current = draft.item(self.item.study, self.item.section, self.item.key)
                self.theirs = [
                    (str(self.fields[name].label if name in self.fields else name), _plain(entry))
                    for name, entry in current.value.items()
                ]
                typed = cast(QueryDict, self.data).copy()
                typed[self.add_prefix("revision")] = str(current.revision)
                self.data = typed
                raise


def _plain(entry: object) -> str:
    return ", ".join(map(str, entry)) if isinstance(entry, list) else str(entry)


class StatementForm(ItemForm):
    """What the forms of rules, trends and safeguards share. A subclass adds the fields of what is advised."""

    name = forms.CharField(
        label="Name",
        help_text="What you would call it in a meeting. You may leave it blank.",
        max_length=NAME_LENGTH,
        required=False,
    )
    when = condition_field("The condition as text", rows=2)
    why = long_text("Why", "The experience or the paper that it rests on.")
    author = forms.CharField(label="Whose advice is it?", required=False, max_length=150)

    @property
    def noun(self) -> str:
        return "safeguard"

    @property
    def text_field(self) -> forms.BoundField:
        """The condition, or a trend's calculation."""
        return self["when"]

    def direction_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in RuleForm.base_fields]

    def clean(self) -> None:
        name = self.text_field.name
        if not self.cleaned_data.get(name) and name not in self.errors:
            self.add_error(name, self.fields[name].error_messages["required"])


class RuleForm(StatementForm):
    """A rule or a trend, and its strength. A kind of study adds the fields that say which way it points."""

    trend = forms.CharField(
        label="The measurement, or a calculation",
        required=False,
        widget=forms.TextInput({"class": "code", "list": "measurements", "autocomplete": "off"}),
    )
    strength = forms.ChoiceField(
        label="How strongly?",
        choices=[
            (name, f"{name.capitalize()}: about {ratio:g} times the odds")
            for name, ratio in ODDS_RATIOS.items()
        ],
        initial="moderate",
        required=False,
        widget=forms.RadioSelect,
    )
    odds_ratio = forms.FloatField(
        label="Odds ratio", help_text="It takes the place of the strength.", required=False
    )
    per = forms.FloatField(
        label="For each how many units?",
        help_text="10, say, for ten years of age. Blank is 1.",
        required=False,
    )

    @property
    def is_trend(self) -> bool:
        """A page shows the field of the one or of the other."""
        return "trend" in (self.data if self.is_bound else self.initial)

    @property
    def noun(self) -> str:
        return "trend" if self.is_trend else "rule"

    @property
    def text_field(self) -> forms.BoundField:
        return self["trend" if self.is_trend else "when"]

    def value(self) -> Plain:
        """A page that does not ask for the strength leaves it as it is."""
        value = super().value()
        if "odds_ratio" not in self.data and "strength" not in self.data:
            value |= {key: self.item.value.get(key) for key in ("strength", "odds_ratio", "per")}
        if value["odds_ratio"] is not None:
            value["strength"] = None
        if not self.is_trend:
            value["per"] = None
        return value


class RunForm(Form):
    reason = long_text("Why this run?", "A note for the history: what you changed, or hope to see.")
    request_key = forms.CharField(widget=forms.HiddenInput, initial=new_key, required=False)
