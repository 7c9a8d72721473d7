"""A prediction study's draft in its own words."""

from collections.abc import Iterator

from django.utils.text import capfirst

from ableapp.studies.kinds import Mapping
from learners.definition.prediction import LEARNERS, Task
from learners.metrics.rates import Rate
from learners.words.grammar import plural
from learners.words.numbers import count, percent, percent_range

ARMS = {"baseline": "Current practice", "data": "Data", "rules": "Advice", "data_rules": "Data + advice"}


def own_words(mapping: Mapping) -> dict[str, str]:
    task = mapping.get("task", {})
    words = {key: task.get(key) or Task.model_fields[key].default for key in ("event", "non_event", "action")}
    return words | {"actions": plural(words["action"])}


def share(value: float) -> str:
    return f"{100 * value:.3g}%"


def threshold_words(parameters: Mapping, words: Mapping) -> str:
    """When the action is advised, and the trade that this implies."""
    ratio, threshold = parameters.get("cost_ratio"), parameters.get("threshold")
    lead = f"{capfirst(words['action'])} is advised at"
    if parameters.get("cost_method") == "reweight":
        weight = "as much as the others together" if ratio == "balanced" else f"{ratio or 1:g} times"
        training = f"training counts {words['event']} cases {weight}"
        return f"{lead} a score of {threshold or 0.5:g} or more, after {training}."
    if ratio == "balanced":
        return f"{lead} any risk above that of the average case."
    threshold = threshold or 1 / (1 + ratio)  # type: ignore[operator]
    trade = f"{(1 - threshold) / threshold:,.1f}".removesuffix(".0")
    price = f"{trade} needless {words['action' if trade == '1' else 'actions']}"
    return f"{lead} a risk of {share(threshold)} or more: up to {price} for each {words['event']} case found."


def has_costs(parameters: Mapping) -> bool:
    return bool(parameters.get("cost_ratio") or parameters.get("threshold"))


def task_lines(mapping: Mapping) -> Iterator[str]:
    task, words = mapping["task"], own_words(mapping)
    if task.get("outcome"):
        yield f"Tell {words['event']} from {words['non_event']} to decide on {words['action']}."
        yield f"Among cases where {task['population']}." if task.get("population") else "Among all cases."
        variables = task.get("variables", [])
        more = f" and {len(variables) - 6} more" if len(variables) > 6 else ""
        yield f"From {', '.join(variables[:6])}{more}."


def parameter_lines(mapping: Mapping) -> Iterator[str]:
    parameters = mapping["parameters"]
    if has_costs(parameters):
        yield threshold_words(parameters, own_words(mapping))
        yield f"Learner: {LEARNERS[parameters.get('learner', 'naive_bayes')]}."
        yield from (f"Cases where {one['when']} count {one['times']:g} times." for one in mapping["weights"])


def headline(summary: Mapping) -> Mapping:
    arm, words = summary["arms"][summary["arm"]], summary["words"]
    found, spared, auc = (arm["intervals"][name] for name in ("sensitivity", "specificity", "auc"))

    def rate(label: str, one: Mapping) -> Mapping:
        text = f"{count(one['count'])} of {count(one['of'])}"
        return {
            "label": label,
            "value": one["value"],
            "text": text,
            "detail": f"{percent(one['value'])} ({percent_range(Rate.model_validate(one))})",
        }

    ranking = {
        "label": "Ranking (AUC)",
        "value": auc["value"],
        "text": "–" if auc["value"] is None else f"{auc['value']:.2f}",
        "detail": "" if auc["low"] is None else f"{auc['low']:.2f}–{auc['high']:.2f}",
    }
    labels = (f"{capfirst(words['event'])} cases found", f"{capfirst(words['non_event'])} cases spared")
    return {
        "sentence": summary["headline"],
        "figures": [rate(labels[0], found), rate(labels[1], spared), ranking],
    }
