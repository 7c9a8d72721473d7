"""What this app adds to other apps' pages."""

from django.template import Context

from ableapp.prediction.doors import DOORS
from ableapp.prediction.words import safeguards_in_words
from ableapp.web.templatetags.layout import fills
from kb.conditions import Condition
from learners.definition.prediction import PredictionDraft


def _can_be_interviewed(context: Context) -> bool:
    study = context["study"]
    is_open = study.kind_name == "prediction" and study.data_id and context["can"]["edit"]
    return bool(is_open and DOORS.draft(study).task.variables)


@fills("advice buttons", "prediction/slots.html#interview-button")
def interview_button(context: Context) -> dict[str, object] | None:
    return {} if _can_be_interviewed(context) else None


@fills("before the first run", "prediction/slots.html#interview-offer")
def interview_offer(context: Context) -> dict[str, object] | None:
    return {"advice": DOORS.draft(context["study"]).rules} if _can_be_interviewed(context) else None


@fills("release", "prediction/slots.html#safeguards")
def released_safeguards(context: Context) -> dict[str, object] | None:
    definition = context["release"].iteration.definition
    if not isinstance(definition, PredictionDraft) or not definition.active_safeguards:
        return None

    def said(condition: str) -> str:
        return Condition.parse(condition).words(definition.variables)

    return {"safeguards": safeguards_in_words(definition, said)}
