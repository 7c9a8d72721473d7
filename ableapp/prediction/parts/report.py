from ableapp.prediction import charts, matrices, words
from ableapp.prediction.doors import PredictionResults
from ableapp.prediction.views.results import statistics_context
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping, plain
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.report import ReportPart
from kb.conditions import Condition, sources
from learners.definition.prediction import PredictionDefinition
from learners.prediction.summary import PredictionSummary
from learners.released.freezing import conjuncts

# In a smaller group, a quartile is one patient's value, and a level's name may point to a patient.
FEWEST = 10
POOLED = "rarer values"
SIDES = ("all", "events", "non_events")


def _said(text: str | None, definition: PredictionDefinition) -> str:
    """A condition in words, without any part that names patients by an id or by free text."""
    dictionary, task = definition.variables, definition.task
    ids = {name for name in (task.case_id, task.patient_id) if name}

    def names_patients(part: Condition) -> bool:
        columns = sources(part.columns(ids | dictionary.keys()), dictionary)
        return any(name in ids or dictionary[name].type == "text" for name in columns)

    parts = conjuncts(text) if text else []
    if not any(map(names_patients, parts)):
        return Condition.parse(text).words(dictionary) if text else ""
    shown = [f"({part.words(dictionary)})" for part in parts if not names_patients(part)]
    return " and ".join([*shown, "a condition on identifiers or free text (withheld here) holds"])


def _label(name: str, definition: PredictionDefinition) -> str:
    variable = definition.variables[name]
    return (variable.label or name) + (f" ({variable.unit})" if variable.unit else "")


def _predictor(name: str, definition: PredictionDefinition) -> str:
    formula = definition.variables[name].formula
    return _label(name, definition) + (f", derived as {formula}" if formula else "")


def _described(entry: Mapping, definition: PredictionDefinition) -> Mapping:
    """A variable of the cohort table, without extremes, the quartiles of small groups, and rare levels."""
    named = {"variable": _label(entry["variable"], definition)}
    if "levels" in entry:
        return named | _pooled(entry)
    return named | {
        side: {"missing": entry[side]["missing"]}
        | (
            {key: _short(entry[side][key]) for key in ("known", "q1", "median", "q3")}
            if entry[side]["known"] >= FEWEST
            else {}
        )
        for side in SIDES
    }


def _short(value: float | str) -> float | str:
    return value if isinstance(value, str) else float(f"{value:.4g}")


def _pooled(entry: Mapping) -> Mapping:
    common = [
        at
        for at, level in enumerate(entry["levels"])
        if entry["all"]["counts"][at] >= FEWEST and not level.endswith(POOLED)
    ]
    rare = len(common) < len(entry["levels"])
    pooled: Mapping = {"levels": [entry["levels"][at] for at in common] + [POOLED] * rare}
    for side in SIDES:
        known, counts = entry[side]["known"], [entry[side]["counts"][at] for at in common]
        counts += [known - sum(counts)] * rare
        shares = [count / known if known else None for count in counts]
        pooled[side] = {"missing": entry[side]["missing"], "counts": counts, "shares": shares}
    return pooled


def _grouped(entry: Mapping, definition: PredictionDefinition) -> Mapping:
    return {
        "variable": _label(entry["variable"], definition),
        "groups": [group for group in entry["groups"] if group["cases"] >= FEWEST],
    }


class PredictionReport(ReportPart[PredictionDefinition, PredictionSummary]):
    def report(self, results: PredictionResults) -> Panel:
        iteration = results.iteration
        definition = results.definition
        task = definition.task
        summary = iteration.summary | {
            "cohort": [_described(entry, definition) for entry in iteration.summary["cohort"]],
            "subgroups": [_grouped(entry, definition) for entry in iteration.summary["subgroups"]],
        }
        authors = {rule.name: rule.author for rule in definition.rules}
        conditions = ("population", "outcome", "non_event_when", "baseline")
        said = {key: _said(getattr(task, key), definition) for key in conditions}
        if sealed := results.written.task.sealed:  # the run itself never saw this rule or its columns
            dictionary = Cases(iteration.study, iteration.data, results.written).dictionary
            said["sealed"] = _said(sealed, definition.model_copy(update={"variables": dictionary}))
        context = {
            "summary": summary,
            "words": summary["words"],
            "task": task,
            "said": said,
            "variables": [_predictor(name, definition) for name in task.variables],
            "weights": [(_said(one.when, definition), one.times) for one in definition.weights],
            "rules": [
                rule | {"author": authors[rule["name"]], "said": _said(rule["when"], definition)}
                for rule in summary["advice"]
            ],
            "acting": words.threshold_words(
                iteration.completed["parameters"], words.own_words(iteration.completed)
            ),
            "table": matrices.table_one([iteration]),
            "main": summary["arms"][summary["arm"]],
            "fewest": FEWEST,
        }
        return Panel("releases/report/prediction.html", statistics_context(summary) | context)

    def validation(self, summary: PredictionSummary, definition: PredictionDefinition) -> Panel:
        # Its notes are left out: they name levels that may be a single patient's.
        data = plain(summary)
        context = {"summary": data, "words": data["words"], "charts": charts.statistics(data)[:2]}
        return Panel("releases/report/prediction_validation.html", statistics_context(data) | context)
