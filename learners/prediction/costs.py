"""How many needless actions one miss is worth."""

from learners.cohort import Cohort


def cost_ratio(cohort: Cohort, threshold: float) -> float | None:
    """The ratio as given, or else the one that the threshold or the balancing of the classes implies."""
    parameters = cohort.definition.parameters
    if isinstance(parameters.cost_ratio, float):
        return parameters.cost_ratio
    if not parameters.reweights:
        return (1 - threshold) / threshold
    non_events, events = (cohort.as_patients.weighted(side).sum() for side in (~cohort.y, cohort.y))
    return float(non_events / events) if events else None
