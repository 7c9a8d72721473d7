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


class RuleForm(ItemForm):
    """A kind of study adds the fields that say what the rule advises."""

    name = forms.CharField(
        label="Name",
        help_text="What you would call it in a meeting. Blank uses the condition.",
        max_length=NAME_LENGTH,
        required=False,
    )
    when = condition_field("The condition as text", required=True, rows=2)
    why = long_text("Why", "The experience or the paper that it rests on.")
    author = forms.CharField(label="Whose advice is it?", required=False, max_length=150)

    def direction_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in RuleForm.base_fields]


class RunForm(Form):
    reason = long_text("Why this run?", "A note for the history: what you changed, or hope to see.")
    request_key = forms.CharField(widget=forms.HiddenInput, initial=new_key, required=False)
