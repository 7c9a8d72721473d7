"""Ready-made batches: the comparisons of sections 3.2.1 and 3.2.2 of the intensive care paper."""

from ableapp.studies.draft import Variant
from ableapp.studies.parts.drafting import Preset
from kb.records import DRUGS, VITALS
from learners.definition.monitoring import HISTORIES, PAPER_VARIABLES, MonitoringDefinition
from learners.definition.prediction import LEARNERS


def _states(definition: MonitoringDefinition) -> list[Variant]:
    task = definition.task
    vitals = [name for name in task.variables if name in VITALS or name in definition.vitals] or list(VITALS)
    doses = [name for name in task.variables if name in DRUGS or name in task.drugs] or list(task.drugs)
    choices = {
        "The task's variables": list(task.variables),
        "Vital signs alone": vitals,
        "Vital signs and doses": vitals + doses,
        "The paper's variables": list(PAPER_VARIABLES),
    }
    different: dict[frozenset[str], Variant] = {}
    for label, names in choices.items():
        different.setdefault(frozenset(names), Variant(label, {"task": {"variables": names}}))
    return list(different.values())


def offered(definition: MonitoringDefinition) -> dict[str, Preset]:
    histories: dict[str, list[str]] = {"No history": []}
    histories |= {label: [name] for name, label in HISTORIES.items()}
    histories["All of them"] = list(HISTORIES)
    return {
        "histories": Preset(
            "Compare kinds of history",
            "No history against recent readings, averages, trends, the previous intervention, and all.",
            [Variant(label, {"task": {"history": names}}) for label, names in histories.items()],
        ),
        "states": Preset(
            "Compare sets of variables",
            "The task's variables against vital signs alone, with the doses, and the paper's choice.",
            _states(definition),
        ),
        "learners": Preset(
            "Compare the three learners",
            "The SVM, Naive Bayes and advised logistic regression, on the same folds.",
            [Variant(label, {"parameters": {"learner": name}}) for name, label in LEARNERS.items()],
        ),
    }
