"""Forms that are tables: a row of fields for each vital sign, drug or fact."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from ableapp.monitoring.actions import fingerprint
from ableapp.studies.conflicts import Conflict
from ableapp.studies.kinds import Mapping
from ableapp.web.forms import Form
from ableapp.web.templatetags.figures import cell
from kb.errors import Refusal

Columns = dict[str, forms.Field]
SPARE_ROWS = 2


class _Select(forms.Select):
    """A table has hundreds of options, and Django's own widget renders two templates for each."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        rows = ((key, " selected" if key in chosen else "", label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)


def number(label: str, blank: str = "", **limits: float) -> forms.FloatField:
    widget = forms.NumberInput({"placeholder": blank})
    return forms.FloatField(label=label, required=False, widget=widget, **limits)  # type: ignore[arg-type]


def text(label: str, **attributes: object) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=1000, widget=forms.TextInput(attributes))


def choice(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=choices, widget=_Select)


def given(entry: Mapping) -> Mapping:
    return {key: value for key, value in entry.items() if value not in (None, "", [])}


@dataclass(frozen=True)
class Row:
    key: str
    title: str = ""
    values: Mapping = field(default_factory=dict)
    note: str = ""
    fields: dict[str, forms.BoundField] = field(default_factory=dict)


@dataclass(frozen=True)
class Grid:
    """The context of templates/monitoring/grid.html."""

    caption: str
    subject: str  # the heading over the rows' titles, if they have any
    headings: list[str]
    rows: list[Row]


class Grids:
    """For a form with tables of fields."""

    fields: dict[str, forms.Field]
    cleaned_data: dict[str, Any]
    grids: dict[str, Grid]

    def add_grid(self, name: str, caption: str, subject: str, columns: Columns, rows: list[Row]) -> None:
        for position, row in enumerate(rows):
            for key, column in columns.items():
                own, place = deepcopy(column), f"{name}-{position}-{key}"
                own.label = f"{row.title or f'{caption}, row {position + 1}'}: {column.label}"
                own.widget.attrs["aria-label"] = own.label
                value = row.values.get(key)
                own.initial = int(value) if isinstance(value, float) and value.is_integer() else value
                self.fields[place] = own
                row.fields[key] = self[place]  # type: ignore[index]
        self.grids[name] = Grid(caption, subject, [str(column.label) for column in columns.values()], rows)

    def entered(self, name: str) -> dict[str, Mapping]:
        """What was filled in, by each row's key."""
        return {
            row.key: given({key: self.cleaned_data.get(bound.name) for key, bound in row.fields.items()})
            for row in self.grids[name].rows
        }


class PartsForm(Grids, Form):
    """Edits some `parts` of the draft at once. A save over someone else's change shows both versions."""

    parts: tuple[str, ...]
    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, whole: Mapping, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.whole, self.grids = whole, {}
        self.fields["seen"].initial = fingerprint(whole, self.parts)
        self.theirs: list[tuple[str, str]] = []
        self.places: dict[str, str] = {}  # a problem's `where` -> the field that shows it

    def add_list(self, name: str, caption: str, columns: Columns, entries: list[Mapping]) -> None:
        """A table whose rows can be added and removed."""
        sent = sum(
            key.startswith(f"{name}-") and key.endswith(f"-{next(iter(columns))}") for key in self.data
        )
        values = [*entries, *[{}] * max(SPARE_ROWS, sent - len(entries))]
        remove = {"remove": forms.BooleanField(label="Remove", required=False)}
        self.add_grid(name, caption, "", columns | remove, [Row(str(n), "", v) for n, v in enumerate(values)])

    def listed(self, name: str, needed: tuple[str, ...]) -> list[Mapping]:
        """Its rows that are filled in and not removed. Call it while cleaning: it marks what they lack."""
        kept: list[Mapping] = []
        for row, entry in zip(self.grids[name].rows, self.entered(name).values(), strict=True):
            if not entry.pop("remove", False) and entry:
                for key, bound in row.fields.items():
                    self.places[f"{name}.{len(kept)}.{key}"] = bound.name
                    if key in needed and key not in entry and bound.name not in self.errors:
                        self.add_error(bound.name, "Fill this in, or tick Remove.")
                kept.append(entry)
        return kept

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        with super().showing_refusals():
            try:
                yield
            except Conflict:
                differing = [self[name] for name in self.changed_data if name != "seen"]
                self.theirs = [(str(bound.label), cell(bound.initial)) for bound in differing]
                self.data = self.data.copy()  # type: ignore[attr-defined]
                self.data["seen"] = self.fields["seen"].initial
                raise
            except Refusal as refusal:
                Refusal.raise_if_any(
                    replace(problem, where=self.places.get(problem.where.removeprefix("knowledge."), ""))
                    for problem in refusal.problems
                )
