"""What the pages that update by themselves share."""

from django.http import HttpResponse
from django.shortcuts import render

from ableapp.access.requests import Request
from ableapp.bedside import wording
from ableapp.bedside.forms import SpeedForm
from ableapp.bedside.models import Ward


def live_page(request: Request, name: str, ward: Ward, **context: object) -> HttpResponse:
    """The page, or for its own polling the part called `live`."""
    part = "#live" if request.htmx else ""
    context |= {"ward": ward, "notice": wording.NOTICE, "speed": SpeedForm(initial={"speed": ward.speed})}
    return render(request, f"bedside/{name}.html{part}", context)
