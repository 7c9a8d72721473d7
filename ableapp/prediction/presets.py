"""Ready-made settings and batches."""

from collections.abc import Sequence
from itertools import product

from django.utils.text import capfirst, get_text_list

from ableapp.studies.draft import Variant
from ableapp.studies.parts.drafting import Preset
from learners.definition.prediction import Parameters
from learners.training import registry

AS_IN_THE_PAPER = {
    "learner": "naive_bayes",
    "cost_method": "reweight",
    "cost_ratio": 150.0,
    "threshold": 0.02,
}


def sweep(parameters: Parameters, ratios: Sequence[float], learners: Sequence[str]) -> list[Variant]:
    """Each cost ratio with each learner. An empty list leaves that setting as the draft has it."""
    combinations = product(dict.fromkeys(learners) or [None], dict.fromkeys(ratios) or [None])
    return [_variant(parameters, learner, ratio) for learner, ratio in combinations]


def _variant(parameters: Parameters, learner: str | None, ratio: float | None) -> Variant:
    changes: dict[str, str | float | None] = {}
    labels = []
    if learner:
        changes["learner"] = learner
        labels.append(registry.named(learner).title)
    if ratio is not None:
        changes["cost_ratio"] = float(ratio)
        labels.append(f"{ratio:g}:1")
        if not parameters.reweights:
            changes["threshold"] = None  # it follows from the ratio
    return Variant(str(capfirst(", ".join(labels))), {"parameters": changes})


def offered(parameters: Parameters) -> dict[str, Preset]:
    learners = registry.by_name()
    titles = get_text_list([learner.title for learner in learners.values()], "and")
    presets = {
        "learners": Preset(
            "Compare the learners",
            f"{capfirst(titles)}, on the same folds.",
            sweep(parameters, [], list(learners)),
        )
    }
    has_unequal_costs = (parameters.cost_ratio or parameters.threshold) not in (None, 1)
    if has_unequal_costs:
        presets["table"] = Preset(
            "Make the paper's Table 1",
            "Equal costs (1:1) beside the costs that you chose, with and without advice.",
            [*sweep(parameters, [1], []), Variant(_chosen_costs(parameters))],
        )
    return presets


def _chosen_costs(parameters: Parameters) -> str:
    ratio = parameters.cost_ratio
    return f"{ratio:g}:1" if isinstance(ratio, float) else "Chosen costs"
