"""Whole methods to choose from, and ready-made batches such as the intensive care paper's comparisons."""

from django.utils.text import capfirst, get_text_list

from ableapp.studies.draft import Variant
from ableapp.studies.parts.drafting import Preset
from kb.records import DRUGS, VITALS
from learners.definition.monitoring import (
    HISTORIES,
    PAPER_VARIABLES,
    TITRATION,
    MonitoringDraft,
    Parameters,
)
from learners.training import registry

METHODS = {
    "default": Variant(
        "ABLe's default",
        {
            "task": {"variables": [TITRATION], "history": []},
            "parameters": {"learner": Parameters().learner, "C": None, "kernel": None},
        },
    ),
    "paper": Variant(
        "As in the paper",
        {
            "task": {"variables": list(PAPER_VARIABLES), "history": []},
            "parameters": {"learner": "svm", "C": None, "kernel": None},
        },
    ),
}


def _states(draft: MonitoringDraft) -> list[Variant]:
    task = draft.task
    vitals = [name for name in task.findings if name in VITALS or name in draft.vitals] or list(VITALS)
    doses = [name for name in task.findings if name in DRUGS or name in task.drugs] or list(task.drugs)
    choices = {
        "The task's variables": list(task.variables),
        "The titration state": [TITRATION],
        "Vital signs alone": vitals,
        "Vital signs and doses": vitals + doses,
        "The paper's variables": list(PAPER_VARIABLES),
    }
    different: dict[frozenset[str], Variant] = {}
    for label, names in choices.items():
        different.setdefault(frozenset(names), Variant(label, {"task": {"variables": names}}))
    return list(different.values())


def offered(draft: MonitoringDraft) -> dict[str, Preset]:
    histories: dict[str, list[str]] = {"No history": []}
    histories |= {label: [name] for name, label in HISTORIES.items()}
    histories["All of them"] = list(HISTORIES)
    titles = {name: learner.title for name, learner in registry.by_name().items()}
    return {
        "paper": Preset(
            "Compare with the paper's method",
            "ABLe's default against the paper's SVM on the 18 variables of its Figure 3.",
            list(METHODS.values()),
        ),
        "histories": Preset(
            "Compare kinds of history",
            "No history against recent readings, averages, trends, the previous intervention, and all.",
            [Variant(label, {"task": {"history": names}}) for label, names in histories.items()],
        ),
        "states": Preset(
            "Compare sets of variables",
            "The task's variables against the titration state, vital signs alone or with the doses, "
            "and the paper's choice.",
            _states(draft),
        ),
        "learners": Preset(
            "Compare the learners",
            f"{capfirst(get_text_list(list(titles.values()), 'and'))}, on the same folds.",
            [Variant(title, {"parameters": {"learner": name}}) for name, title in titles.items()],
        ),
    }
