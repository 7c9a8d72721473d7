"""The addresses of a monitoring study's pages that take a query."""

from urllib.parse import urlencode

from django.urls import reverse

from ableapp.studies.models import Iteration


def result_url(iteration: Iteration, route: str, **asked: str) -> str:
    return reverse(f"monitoring:{route}", args=[iteration.study_id, iteration.number]) + _query(**asked)


def rule_url(iteration: Iteration, key: str) -> str:
    return reverse("monitoring:rule", args=[iteration.study_id, iteration.number, key])


def timeline_url(
    study_id: int, stay: int, iteration: Iteration | None = None, **asked: str | int | None
) -> str:
    """`at` is a minute to look at, and `drug` the drug in question there."""
    query = _query(i=iteration.number if iteration else None, **asked)
    return reverse("monitoring:timeline", args=[study_id, stay]) + query


def _query(**asked: str | int | None) -> str:
    given = {name: value for name, value in asked.items() if value is not None}
    return f"?{urlencode(given)}" if given else ""
