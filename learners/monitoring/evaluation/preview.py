"""What the records say of a rule that is still being typed."""

from learners.definition.monitoring import Advice
from learners.definition.parts import parse_part
from learners.metrics.estimates import Report
from learners.monitoring.evaluation.figures import advice_figures
from learners.monitoring.learning.examples import Examples
from learners.monitoring.study.check import Study, Tables, checked, parsed


def rule_preview(tables: Tables, definition: Study, when: str, drug: str, dose: str) -> Report:
    """The rule's entry of an evaluation's `advice`, without training. A fault is refused at `advice.0`."""
    rule = parse_part(Advice, {"name": "Preview", "when": when, "drug": drug, "dose": dose}, "advice.0")
    whole = parsed(definition)
    task = whole.task.model_copy(update={"drugs": (drug,), "variables": (drug,), "history": ()})
    study = checked(tables, whole.model_copy(update={"advice": (rule,), "task": task}))
    return advice_figures(Examples.of(study.records, study.definition, study.spec), {})[0]
