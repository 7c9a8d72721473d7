import re
from collections.abc import Iterable
from dataclasses import dataclass

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from ableapp.bedside.actions.replays import SPEEDS, USUAL_BEDS
from ableapp.bedside.actions.wards import LONGEST_INTERVAL, MOST_DAYS
from ableapp.bedside.board import ShownBed
from ableapp.bedside.models import Mark, Ward
from ableapp.releases.models import Release
from ableapp.studies.models import Study
from ableapp.web.forms import Form, long_text, pairs
from kb.dictionary.variable import Variable
from learners.definition.monitoring import Target
from learners.monitoring.bedside.beds import GivenTargets
from learners.monitoring.learning.policy import Policy


def _interval_field() -> forms.IntegerField:
    return forms.IntegerField(
        label="Minutes from one reading to the next",
        help_text="Advice goes when a vital sign is silent for twice as long, and at least 5 minutes.",
        min_value=1,
        max_value=LONGEST_INTERVAL,
        initial=1,
    )


class SpeedForm(Form):
    speed = forms.TypedChoiceField(choices=SPEEDS, coerce=int, initial=60)


class OnRelease(Form):
    def __init__(self, data: QueryDict | None, releases: Iterable[Release], **options: object) -> None:
        super().__init__(data, **options)
        by_number = {str(release.number): release for release in releases}
        self.fields["release"] = forms.TypedChoiceField(
            label="Advised by",
            choices=[(n, f"{one}, of iteration {one.iteration.number}") for n, one in by_number.items()],
            coerce=by_number.__getitem__,
        )


class WardForm(OnRelease):
    name = forms.CharField(label="The ward's name", max_length=200)
    interval = _interval_field()


class SamplingForm(Form):
    interval = _interval_field()

    def __init__(self, data: QueryDict | None, ward: Ward, policy: Policy) -> None:
        super().__init__(data, initial={"interval": ward.interval})
        read = [name for name in policy.names if name in policy.spec.vitals]
        self.signs = list(dict.fromkeys([*read, *ward.sign_intervals]))
        for place, name in enumerate(self.signs):
            self.fields[f"sign_{place}"] = forms.IntegerField(
                label=policy.spec.dictionary[name].label or name,
                required=False,
                min_value=1,
                max_value=LONGEST_INTERVAL,
                initial=ward.sign_intervals.get(name),
            )

    @property
    def sign_fields(self) -> list[forms.BoundField]:
        return [self[f"sign_{place}"] for place in range(len(self.signs))]

    def by_sign(self) -> dict[str, int]:
        typed = [self.cleaned_data[field.name] for field in self.sign_fields]
        return {name: minutes for name, minutes in zip(self.signs, typed, strict=True) if minutes}


class RetentionForm(Form):
    keep_days = forms.IntegerField(
        label="Days for which a stay is kept after its end",
        help_text="Blank keeps it for good.",
        required=False,
        min_value=1,
        max_value=MOST_DAYS,
    )


class ReplayForm(OnRelease):
    stays = forms.CharField(
        label="Which stays?",
        help_text=f"Their numbers on the Records page, such as 3, 12. Blank is the first {USUAL_BEDS}.",
        required=False,
        max_length=500,
    )
    hour = forms.IntegerField(
        label="Start at this hour of each stay", initial=0, min_value=0, max_value=80_000
    )
    speed = SpeedForm.base_fields["speed"]

    def clean_stays(self) -> list[int]:
        typed = re.findall(r"[^\s,;]+", self.cleaned_data["stays"])
        if not all(one.isdecimal() for one in typed):
            raise forms.ValidationError("Give only the stays' numbers, with commas between them.")
        return [int(one) for one in typed]


class MarkForm(Form):
    agrees = forms.TypedChoiceField(
        label="Do you agree?",
        choices=[("yes", "I agree"), ("no", "I disagree")],
        coerce="yes".__eq__,
        widget=forms.RadioSelect,
        error_messages={"required": "Say whether you agree."},
    )
    reason = long_text("Why?", "A disagreement needs a reason, and goes to the next meeting.")


class MarkFilterForm(Form):
    def __init__(self, data: QueryDict, study: Study, marks: QuerySet[Mark]) -> None:
        super().__init__(data)
        wards = [(str(ward.number), ward.name) for ward in study.wards.all()]
        releases = [(str(release.number), str(release)) for release in study.releases.all()]
        drugs = marks.order_by("drug").values_list("drug", flat=True).distinct()
        authors = marks.order_by("author__name").values_list("author__name", flat=True).distinct()
        self._add("agrees", "View", [("true", "Agreed"), ("false", "Disagreed")])
        self._add("drug", "Drug", pairs(drugs))
        self._add("author", "Physician", pairs(authors))
        self._add("ward", "Ward", wards)
        self._add("release", "Release", releases)

    def _add(self, name: str, label: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name] = forms.TypedChoiceField(
            label=label, choices=[("", "Any"), *choices], required=False, empty_value=None
        )


@dataclass(frozen=True)
class TargetRow:
    name: str
    variable: Variable
    ends: list[forms.BoundField]
    is_own: bool


class TargetsForm(Form):
    """It shows the ranges in force, and keeps as the bed's own those that differ from the study's."""

    def __init__(self, data: QueryDict | None, bed: ShownBed) -> None:
        super().__init__(data)
        policy = bed.watch.policy
        self.usual = policy.definition.all_targets
        self.rows: list[TargetRow] = []
        in_force = bed.state.targets
        # A field is named by its sign's place in the release, so a sign that appears meanwhile shifts none.
        places = {name: place for place, name in enumerate(dict.fromkeys([*self.usual, *policy.spec.vitals]))}
        wanted = {*in_force, *policy.names, *(sign.name for sign in bed.state.signs)}
        for name in filter(wanted.__contains__, places):
            variable = policy.spec.dictionary[name]
            target = in_force.get(name, Target())
            low = self._add(f"low_{places[name]}", f"{variable.label}, from", target.low)
            high = self._add(f"high_{places[name]}", f"{variable.label}, up to", target.high)
            self.rows.append(TargetRow(name, variable, [low, high], name in bed.stay.targets))

    def _add(self, name: str, label: str, value: float | None) -> forms.BoundField:
        self.fields[name] = forms.FloatField(
            label=label,
            required=False,
            initial=None if value is None else f"{value:g}",
            widget=forms.NumberInput({"aria-label": label}),
        )
        return self[name]

    def targets(self) -> GivenTargets:
        found = {}
        for row in self.rows:
            low, high = (self.cleaned_data[end.name] for end in row.ends)
            if Target(low=low, high=high) != self.usual.get(row.name, Target()):
                found[row.name] = {"low": low, "high": high}
        return found
