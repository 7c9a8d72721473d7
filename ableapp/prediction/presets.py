"""Ready-made settings and batches."""

from collections.abc import Sequence
from itertools import product

from django.utils.text import capfirst

from ableapp.studies.draft import Variant
from ableapp.studies.kinds import Mapping
from ableapp.studies.parts.drafting import Preset
from learners.definition.prediction import LEARNERS

AS_IN_THE_PAPER = {
    "learner": "naive_bayes",
    "cost_method": "reweight",
    "cost_ratio": 150.0,
    "threshold": 0.02,
}


def sweep(parameters: Mapping, ratios: Sequence[float], learners: Sequence[str]) -> list[Variant]:
    """Each cost ratio with each learner. An empty list leaves that setting as the draft has it."""
    variants = []
    for learner, ratio in product(dict.fromkeys(learners) or [None], dict.fromkeys(ratios) or [None]):
        changes: Mapping = {"learner": learner} if learner else {}
        labels = [LEARNERS.get(learner, learner)] if learner else []
        if ratio is not None:
            changes["cost_ratio"] = float(ratio)
            labels.append(f"{ratio:g}:1")
            if parameters.get("cost_method") != "reweight":
                changes["threshold"] = None  # it follows from the ratio
        variants.append(Variant(str(capfirst(", ".join(labels))), {"parameters": changes}))
    return variants


def offered(parameters: Mapping) -> dict[str, Preset]:
    presets = {
        "learners": Preset(
            "Compare the three learners",
            "Naive Bayes, the SVM and advised logistic regression, on the same folds.",
            sweep(parameters, [], list(LEARNERS)),
        )
    }
    if parameters.get("cost_ratio", parameters.get("threshold")) not in (None, 1):
        presets["table"] = Preset(
            "Make the paper's Table 1",
            "Equal costs (1:1) beside the costs that you chose, with and without advice.",
            [*sweep(parameters, [1], []), Variant(_chosen_costs(parameters))],
        )
    return presets


def _chosen_costs(parameters: Mapping) -> str:
    ratio = parameters.get("cost_ratio")
    return f"{ratio:g}:1" if isinstance(ratio, int | float) else "Chosen costs"
