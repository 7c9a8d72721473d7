from django.urls import reverse

from ableapp.monitoring.links import result_url, rule_url, timeline_url
from ableapp.studies.models import Iteration, Study
from ableapp.studies.parts.links import Link, LinksPart
from kb.records.model import split_moment

ROUTES = {
    "Records": "monitoring:records",
    "Task": "monitoring:task",
    "Advice": "studies:advice",
    "Knowledge base": "monitoring:knowledge",
    "Ranges and doses": "monitoring:ranges",
    "Protocol": "monitoring:protocol",
    "Parameters": "monitoring:parameters",
}


def stay_and_minute(key: int | str) -> tuple[int, int | None]:
    """A key is a stay's, or else a `moment`: a minute of a stay, which may lie before admission."""
    stay, minute = split_moment(int(key))
    return (stay, minute) if stay else (int(key), None)


class MonitoringLinks(LinksPart):
    def draft_pages(self, study: Study) -> list[Link]:
        return [Link(label, reverse(route, args=[study.pk])) for label, route in ROUTES.items()]

    def result_pages(self, iteration: Iteration) -> list[Link]:
        routes = {
            "Summary": "results",
            "Recommendations": "recommendations",
            "Expected effects": "effects",
            "Advice": "verdicts",
        }
        return [Link(label, result_url(iteration, route)) for label, route in routes.items()]

    def case_url(self, study: Study, key: int | str, iteration: Iteration | None = None) -> str:
        stay, minute = stay_and_minute(key)
        return timeline_url(study.pk, stay, iteration, at=minute)

    def case_label(self, key: int | str) -> str:
        stay, minute = stay_and_minute(key)
        return f"Stay {stay}" if minute is None else f"Stay {stay}, minute {minute}"

    def rule_url(self, iteration: Iteration, key: str) -> str:
        return rule_url(iteration, key)

    def case_of(self, key: int) -> int:
        return stay_and_minute(key)[0]
