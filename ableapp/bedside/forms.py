import re
from collections.abc import Iterable
from typing import Any

from django import forms

from ableapp.bedside.actions.replays import SPEEDS, USUAL_BEDS
from ableapp.bedside.models import Stay
from ableapp.releases.models import Release
from ableapp.studies.kinds import Mapping
from ableapp.web.forms import Form, long_text
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import Target
from learners.monitoring.learning.policy import Policy


class SpeedForm(Form):
    speed = forms.TypedChoiceField(choices=SPEEDS, coerce=int, initial=60)


class OnRelease(Form):
    def __init__(self, data: Any, releases: Iterable[Release], **more: Any) -> None:
        super().__init__(data, **more)
        by_number = {str(release.number): release for release in releases}
        self.fields["release"] = forms.TypedChoiceField(
            label="Advised by",
            choices=[(n, f"{one}, of iteration {one.iteration.number}") for n, one in by_number.items()],
            coerce=by_number.__getitem__,
        )


class WardForm(OnRelease):
    name = forms.CharField(label="The ward's name", max_length=200)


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


class TargetsForm(Form):
    """It shows the ranges in force, and keeps as the bed's own those that differ from the study's."""

    def __init__(self, data: Any, stay: Stay, policy: Policy) -> None:
        super().__init__(data)
        definition = policy.definition
        self.usual = definition.all_targets
        self.rows: list[Mapping] = []
        wanted = {
            *self.usual,
            *stay.targets,
            *policy.names,
            *(one["name"] for one in stay.picture.get("vitals", ())),
        }
        for name in dict.fromkeys([*self.usual, *complete_vitals(definition.vitals), *stay.targets]):
            if name in wanted and name in policy.spec.vitals:
                variable = policy.spec.dictionary[name]
                now = stay.targets.get(name) or dict(self.usual.get(name, Target()))
                ends = [self._add(variable.label, end, now[end]) for end in ("low", "high")]
                self.rows.append(
                    {"name": name, "variable": variable, "ends": ends, "own": name in stay.targets}
                )

    def _add(self, label: str, end: str, value: float | None) -> forms.BoundField:
        name, label = f"{end}_{len(self.rows)}", f"{label}, {'from' if end == 'low' else 'up to'}"
        self.fields[name] = forms.FloatField(
            label=label,
            required=False,
            initial=None if value is None else f"{value:g}",
            widget=forms.NumberInput({"aria-label": label}),
        )
        return self[name]

    def targets(self) -> Mapping:
        found = {}
        for row in self.rows:
            low, high = (self.cleaned_data[end.name] for end in row["ends"])
            if Target(low=low, high=high) != self.usual.get(row["name"], Target()):
                found[row["name"]] = {"low": low, "high": high}
        return found
