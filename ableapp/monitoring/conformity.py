"""How the knowledge base fared against the records, arranged for the templates."""

from dataclasses import dataclass

from ableapp.monitoring import words
from ableapp.monitoring.doors import MonitoringResults
from ableapp.monitoring.links import result_url
from kb.conflicts.figures import Conformity, Grouping
from learners.monitoring.summary.knowledge import ConflictGroup

TITLES: dict[Grouping, str] = {
    "total": "In total",
    "rule": "By rule",
    "drug": "By drug",
    "vital": "By vital sign",
}


class ConformityRow(Conformity):
    label: str
    url: str | None  # of its effects


@dataclass(frozen=True)
class ConformityTable:
    """What templates/monitoring/conformity.html shows."""

    title: str
    rows: list[ConformityRow]


def table(results: MonitoringResults, grouping: Grouping, *, linked: bool = True) -> ConformityTable:
    labels = words.vital_labels(results.definition) if grouping == "vital" else {}
    listed_by = results.listed_by if linked else None
    rows = []
    for row in results.summary.conflicts.rows(grouping):
        asked: dict[str, str] = {} if grouping == "total" else {grouping: row.name}
        url = result_url(listed_by, "effect_list", **asked) if listed_by else None
        rows.append(ConformityRow(**dict(row), label=labels.get(row.name) or row.name, url=url))
    return ConformityTable(TITLES[grouping], rows)


def groups(results: MonitoringResults) -> list[ConflictGroup]:
    """The explanation's findings, in a physician's words."""
    labels = words.vital_labels(results.definition) | {"vital": "the vital sign", "drug": "the drug"}
    return [
        group.model_copy(update={"words": words.spelt_out(group.words, labels)})
        for group in results.summary.explanation.findings
    ]
