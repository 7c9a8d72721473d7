"""What meetings add to the pages of a study."""

from django.template import Context

from ableapp.meetings import decisions
from ableapp.meetings.decisions import Standing
from ableapp.web.templatetags.layout import fills, shows

shows("navigation", "meetings/slots.html#navigation")


@fills("discussion", "meetings/slots.html#discussion")
def discussion(context: Context) -> dict[str, list[Standing] | bool]:
    study = context["study"]
    about = {"subject": context["subject"], "key": str(context["key"])}
    return {"standings": decisions.standings(study, **about), "pinned": study.pins.filter(**about).exists()}


@fills("draft", "meetings/slots.html#draft")
def draft(context: Context) -> dict[str, list[Standing]] | None:
    waiting = decisions.still_open(decisions.standings(context["study"], closed_at=None))
    return {"standings": waiting} if waiting else None
