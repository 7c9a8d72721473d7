"""A summary's figures, arranged for the templates. The database does not keep the order of its keys."""

from collections.abc import Sequence

from django.utils.text import get_text_list

from ableapp.monitoring import words
from ableapp.monitoring.doors import MonitoringResults
from ableapp.monitoring.links import result_url
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from learners.definition.monitoring import WAYS, MonitoringDefinition
from learners.monitoring.summary.drugs import MOVES

ANSWERS = {"direction": tuple(WAYS), "intervention": MOVES}
GROUPS = {"rule": "By rule", "drug": "By drug", "vital": "By vital sign"}


def _matrix(drug: str, task: str, counts: list[list[int]], iteration: Iteration | None) -> Mapping:
    def cell(recommended: str, actual: str, count: int) -> Mapping:
        asked = {"drug": drug, "task": task, "recommended": recommended, "actual": actual}
        return asked | {
            "count": count,
            "look": "right" if recommended == actual else "wrong" if "keep" in asked.values() else "worst",
            "url": iteration and result_url(iteration, "minutes", **asked),
        }

    answers = ANSWERS[task]
    rows = [
        (recommended, [cell(recommended, actual, count) for actual, count in zip(answers, row, strict=True)])
        for recommended, row in zip(answers, counts, strict=True)
    ]
    return {"answers": answers, "rows": rows}


def drugs(
    summary: Mapping, definition: MonitoringDefinition, iteration: Iteration | None = None
) -> list[Mapping]:
    """Each drug's figures. Given the iteration, the cells of its matrices lead to their minutes."""
    found, with_effects = [], {row["name"] for row in summary["conflicts"]["by_drug"]}
    for drug in definition.task.drugs:
        entry = {"name": drug, "dosing": summary["dosing"][drug], "has_effects": drug in with_effects}
        for task in ANSWERS:
            figures = summary[task][drug]
            cells = None if figures["too_few"] else _matrix(drug, task, figures["matrix"], iteration)
            entry[task] = figures | {"cells": cells}
        found.append(entry | {"bedside": summary["bedside"] and summary["bedside"]["by_drug"].get(drug)})
    return found


def never_advised(summary: Mapping, definition: MonitoringDefinition) -> list[str]:
    """Such as "raising dopamine or adrenaline". Agreement can rise while a model falls silent one way."""
    found, timing = [], summary["intervention"]
    learned = [drug for drug in definition.task.drugs if not timing[drug]["too_few"]]
    for way, verb in (("up", "raising"), ("down", "lowering")):
        if silent := [drug for drug in learned if not any(timing[drug]["matrix"][MOVES.index(way)])]:
            found.append(f"{verb} {get_text_list(silent)}")
    return found


def conformity(
    summary: Mapping, definition: MonitoringDefinition, group: str, iteration: Iteration | None = None
) -> Mapping:
    """The context of templates/monitoring/conformity.html. `group` is one of GROUPS, or "total"."""
    report = summary["conflicts"]
    labels = words.vital_labels(definition) if group == "vital" else {}
    rows = [
        row
        | {
            "label": labels.get(row["name"]) or row["name"],
            "url": iteration
            and result_url(iteration, "effect_list", **({} if group == "total" else {group: row["name"]})),
        }
        for row in ([report["total"]] if group == "total" else report[f"by_{group}"])
    ]
    return {"title": GROUPS.get(group, "In total"), "rows": rows}


def findings(summary: Mapping, definition: MonitoringDefinition) -> list[Mapping]:
    labels = words.vital_labels(definition) | {"vital": "the vital sign", "drug": "the drug"}
    return [
        finding | {"words": words.spelt_out(finding["words"], labels)}
        for finding in summary["explanation"]["findings"]
    ]


def compared(results: Sequence[MonitoringResults]) -> Mapping:
    """The context of templates/monitoring/comparison.html: the rows that are not the same throughout."""
    iterations = [one.iteration for one in results]
    names = dict.fromkeys(drug for one in results for drug in one.definition.task.drugs)
    by_rule = [{row["name"]: row for row in one.summary["conflicts"]["by_rule"]} for one in iterations]
    rules = dict.fromkeys(name for rows in by_rule for name in rows)
    tables = {
        task: [(drug, [one.summary[task].get(drug) for one in iterations]) for drug in names]
        for task in ANSWERS
    }
    tables["rules"] = [(name, [rows.get(name) for rows in by_rule]) for name in rules]
    differing = {
        table: [(name, row) for name, row in rows if any(entry != row[0] for entry in row)]
        for table, rows in tables.items()
    }
    return differing | {"iterations": iterations}
