"""One row of the interview."""

from hashlib import sha256
from typing import get_args

from django import forms
from django.forms.boundfield import BoundWidget
from django.http import QueryDict

from ableapp.prediction.interview import Reply, revision_of
from ableapp.studies.advice import Offer
from ableapp.web.forms import Form, pairs
from learners.definition.base import Strength
from learners.interview import UNKNOWN, Answer, Effect, Topic

EFFECTS: dict[Effect, str] = {
    "raises": "Raises",
    "lowers": "Lowers",
    "both_extremes": "Both extremes",
    "unknown": "Don't know",
}


class AnswerForm(Form):
    risk = forms.ChoiceField(choices=EFFECTS, widget=forms.RadioSelect)
    strength = forms.ChoiceField(choices=pairs(get_args(Strength)), widget=forms.RadioSelect)
    levels = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    safest = forms.FloatField(required=False, widget=forms.NumberInput({"step": "any"}))
    revision = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, topic: Topic, offer: Offer) -> None:
        """A row that the posted page did not have is unbound."""
        prefix = sha256(topic.name.encode()).hexdigest()[:12]
        was_asked = data is not None and f"{prefix}-revision" in data
        super().__init__(data if was_asked else None, prefix=prefix, initial=_initial(topic, offer))
        self.topic = topic
        self.described = offer
        self.overtaken = False  # someone else answered it meanwhile
        self.level_names = list(dict.fromkeys([*offer.levels, *topic.answer.levels]))
        self.offer("levels", {level: level for level in self.level_names})

    def effects(self) -> list[BoundWidget]:
        return [choice for choice in self["risk"] if choice.data["value"] in self.topic.effects]

    def level_boxes(self) -> list[tuple[str, bool]]:
        """Each level, and whether it is ticked. A widget for each would be slow for a list of diagnoses."""
        ticked = set(self["levels"].value() or ())
        return [(level, level in ticked) for level in self.level_names]

    def reply(self) -> Reply:
        given = dict(self.cleaned_data)
        revision = given.pop("revision")
        return Reply(self.topic.name, Answer(**given), revision)

    def overtake(self) -> None:
        """Keep what was chosen, beside the colleague's answer. Saving again replaces that."""
        chosen = QueryDict(mutable=True)
        chosen.update(self.data)
        chosen[self.add_prefix("revision")] = revision_of(self.topic.answer)
        self.data = chosen
        self.overtaken = True


def _initial(topic: Topic, offer: Offer) -> dict[str, object]:
    """What she would otherwise have to add is there already: "yes", and the median as the safest value."""
    initial: dict[str, object] = dict(topic.answer) | {"revision": revision_of(topic.answer)}
    if topic.answer == UNKNOWN and len(offer.levels) == 2:
        initial["levels"] = [
            level for level in offer.levels if level.casefold() in ("yes", "true", "present")
        ]
    if topic.answer.safest is None and offer.type == "number":
        initial["safest"] = offer.middle
    elif topic.answer.safest is not None:
        initial["safest"] = f"{topic.answer.safest:.12g}"
    return initial
