"""The forms of the data dictionary, and of corrections."""

import hashlib
from collections.abc import Iterator

import pandas as pd
from django import forms
from django.http import QueryDict

from ableapp.studies.forms import ItemForm, condition_field
from ableapp.studies.models import DraftItem
from ableapp.web.forms import Form, long_text
from kb.dictionary import Variable, read_column
from kb.dictionary.distinct import BLANKS
from kb.dictionary.levels import natural_order
from kb.dictionary.questions.spelling import DAY_FIRST, MONTH_FIRST
from learners.definition import parse_part
from learners.definition.schema import Plain

MOST_CODES = 40  # with more, they are typed as lines
MOST_LEVELS = 500  # with more, a correction is typed
DATE_ORDERS = {
    "": "Find out",
    "dmy": f"Day first: {DAY_FIRST.means}",
    "mdy": f"Month first: {MONTH_FIRST.means}",
}
_DECIMALS = {
    "": "Find out",
    ",": "A decimal comma: 1,234 is a little over 1",
    ".": "Thousands: 1,234 is over a thousand",
}
# The keys that only an answer to a question sets.
_ANSWERED = ("accept", "factors", "other_unit", "one_unit", "latest_year", "separator", "parts", "not_an_id")


class Lines(forms.CharField):
    def __init__(self, label: str, help_text: str) -> None:
        super().__init__(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 3}))

    def prepare_value(self, value: object) -> object:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: str | None) -> list[str] | dict[str, str]:
        return list(dict.fromkeys(filter(None, map(str.strip, super().clean(value).splitlines()))))


class Meanings(Lines):
    """Lines such as `1 = round`. Either side may hold a sign of its own, as in `<=0.01 = 0.005`."""

    def prepare_value(self, value: object) -> object:
        return (
            "\n".join(f"{key} = {entry}" for key, entry in value.items())
            if isinstance(value, dict)
            else value
        )

    def clean(self, value: str | None) -> dict[str, str]:
        found = {}
        for line in super().clean(value):
            text, _, meaning = map(
                str.strip, line.partition(" = ") if " = " in line else line.rpartition("=")
            )
            if not (text and meaning):
                raise forms.ValidationError(
                    f"Write “{line}” as the value, an equals sign, and what it stands for."
                )
            found[text] = meaning
        return found


class DescriptionForm(ItemForm):
    label = forms.CharField(
        label="Label", help_text="Shown in place of the name.", required=False, max_length=500
    )
    unit = forms.CharField(label="Unit", required=False, max_length=60)
    low = forms.FloatField(label="Lowest plausible value", required=False)
    high = forms.FloatField(label="Highest plausible value", required=False)

    def shown(self, value: Plain) -> Plain:
        return value | dict(zip(("low", "high"), value.get("plausible", ()), strict=False))

    def clean(self) -> None:
        if (self.cleaned_data.get("low") is None) != (self.cleaned_data.get("high") is None):
            self.add_error("low", "Give both ends of the plausible range, or neither.")

    def value(self) -> Plain:
        value = super().value()
        ends = [value.pop("low"), value.pop("high")]
        return value | {"plausible": None if None in ends else ends}

    def variable(self) -> Variable:
        given = {key: entry for key, entry in self.value().items() if entry not in (None, "", [], {})}
        return parse_part(Variable, given, "variables")


class DerivedForm(DescriptionForm):
    name = forms.CharField(label="Name", help_text="What rules will call it, such as bmi.", max_length=100)
    formula = condition_field(
        "Formula",
        "A calculation, such as weight / (height * height), or a condition, such as age >= 65. "
        "Put quotation marks round a name with spaces, and spaces round a minus sign.",
        required=True,
        rows=2,
    )

    def __init__(self, data: QueryDict | None, item: DraftItem) -> None:
        super().__init__(data, item)
        if item.revision:
            del self.fields["name"]

    def value(self) -> Plain:
        return {key: entry for key, entry in super().value().items() if key != "name"}


class ColumnForm(DescriptionForm):
    type = forms.ChoiceField(label="Type", required=False)
    blank = forms.ChoiceField(
        label="What does a blank mean?",
        choices=[("", "Not recorded: the value is unknown"), ("absent", "Absent: there was none, or zero")],
        required=False,
        widget=forms.RadioSelect,
    )
    missing = Lines("Other values that mean missing", "One on each line, such as 999 or unknown.")
    replace = Meanings("Values to read differently", "One on each line, such as: <0.01 = 0.005")
    codes = Meanings("What the codes mean", "One on each line, such as: 1 = round")
    levels = Lines(
        "The allowed levels, in order",
        "One on each line; any other value is then pointed out. Left empty, every value is a level.",
    )
    decimal = forms.ChoiceField(label="A comma in a number is", required=False)
    date_order = forms.ChoiceField(label="Dates have", required=False)
    forget = forms.BooleanField(label="Forget these answers, and ask again", required=False)

    def __init__(
        self, data: QueryDict | None, item: DraftItem, variable: Variable, seen: list[str] | None
    ) -> None:
        """`seen` holds the column's distinct cells, or is None if they are too many to be codes."""
        stored = item.value.get("codes", {})
        codes = sorted({*stored, *(seen or ())}, key=natural_order)
        is_listed = seen is not None and len(codes) <= MOST_CODES
        # Named after its code, a field cannot pass to another code when the data change under an open form.
        self.listed = {
            f"code_{hashlib.sha256(code.encode()).hexdigest()[:12]}": code for code in codes if is_listed
        }
        super().__init__(data, item, initial={field: stored.get(code) for field, code in self.listed.items()})
        found = "Find out from the values" + ("" if "type" in item.value else f" (now: {variable.type})")
        self.offer("type", {"": found} | {kind: kind for kind in ("number", "category", "date", "text")})
        self.offer("decimal", _DECIMALS)
        self.offer("date_order", DATE_ORDERS | {"ymd": "Year first"})
        for field, code in self.listed.items():
            self.fields[field] = forms.CharField(label=f"{code} means", required=False)
        if self.listed:
            del self.fields["codes"]

    def shown(self, value: Plain) -> Plain:
        return super().shown(value) | {"blank": "absent" if value.get("blank") == "absent" else ""}

    def answered(self) -> Iterator[str]:
        """What earlier answers have settled, besides what the other fields show."""
        stated = Variable.model_validate(self.item.value)
        if stated.accept:
            yield f"These mean what they say: {', '.join(stated.accept)}."
        for unit, factor in stated.factors.items():
            yield f"Numbers in {unit} are multiplied by {factor:g}."
        if other := stated.other_unit:
            side = f"below {other.below:g}" if other.above is None else f"above {other.above:g}"
            yield f"Numbers {side} are " + (
                f"multiplied by {other.times:g}." if other.times else f"in {other.unit}."
            )
        if stated.one_unit:
            yield "All numbers are in the same unit."
        if stated.latest_year:
            yield f"A year of two digits is {stated.latest_year} at the latest."
        if stated.separator:
            yield f"Each cell lists choices, separated by “{stated.separator}”."
        if stated.parts:
            yield f"Each cell holds two numbers: {' and '.join(stated.parts)}."
        if stated.not_an_id:
            yield "It does not identify a patient."

    def code_fields(self) -> list[forms.BoundField]:
        return [self[field] for field in self.listed]

    def value(self) -> Plain:
        value = super().value()
        before = self.item.value.get("codes", {})
        if value.pop("forget"):
            value |= dict.fromkeys(_ANSWERED)
        if self.listed:
            value["codes"] = {
                code: meaning for field, code in self.listed.items() if (meaning := value.pop(field))
            }
        if value["levels"]:  # a level that was only there for a code follows the code's new meaning
            meant = value["codes"].values()
            renamed = {
                old: new
                for code, new in value["codes"].items()
                if (old := before.get(code, code)) not in meant
            }
            value["levels"] = list(
                dict.fromkeys([*(renamed.get(one, one) for one in value["levels"]), *meant])
            )
        return value


def few_values(cells: pd.Series) -> list[str] | None:
    distinct = cells.unique()
    return (
        sorted({text.strip() for text in distinct} - {*BLANKS}) if len(distinct) <= 2 * MOST_CODES else None
    )


class ReasonForm(Form):
    reason = long_text("Why?", "Kept with the change, for all members to read.", required=True)


class CorrectionForm(ReasonForm):
    value = forms.CharField(
        label="The right value", help_text="Leave it empty if it is not known.", required=False
    )
    field_order = ["value", "reason"]

    def __init__(self, data: QueryDict | None, variable: Variable, present: str) -> None:
        super().__init__(data, initial={"value": present.strip()}, auto_id="correct_%s")
        if variable.type == "category" and variable.levels and len(variable.levels) <= MOST_LEVELS:
            written = {level: code for code, level in variable.codes.items()}
            [shown] = read_column(pd.Series([present], dtype="str"), variable, "value").values
            if pd.notna(shown) and present.strip():  # the cell may be another spelling of its level
                written[shown] = present.strip()
            choices = [("", "(blank)"), *((written.get(level, level), level) for level in variable.levels)]
            self.fields["value"] = forms.ChoiceField(label="The right value", choices=choices, required=False)
