"""A whole learner from outside the product: each number pulls by how far its class means lie apart."""

from dataclasses import asdict, dataclass

import numpy as np

from learners.estimators.columns import as_numbers, is_ordered
from learners.training.learner import Learner, Method
from learners.training.scorer import Parts, Scorer


@dataclass(frozen=True)
class MeansScorer(Scorer):
    centres: dict[str, float]
    slopes: dict[str, float]
    directions: list[int]

    def margin(self, findings):
        return self.parts(findings).total(len(findings))

    def parts(self, findings):
        variables = {
            name: slope * np.nan_to_num(_numbers(findings.table[name]) - self.centres[name])
            for name, slope in self.slopes.items()
        }
        advice = [way * (values == 1) for way, values in zip(self.directions, findings.advice, strict=True)]
        return Parts(0.0, variables, advice)

    def advice_weights(self):
        return np.array(self.directions, float)

    def to_data(self):
        return asdict(self)


class MeansLearner(Learner):
    name = "means"
    title = "the distance of means"
    about = "Distance of means: a toy."

    def fit(self, cases, settings):
        centres, slopes = {}, {}
        for name in cases.variables:
            values = _numbers(cases.table[name])
            centres[name] = float(np.nanmean(values))
            gap = np.nanmean(values[cases.y]) - np.nanmean(values[~cases.y])
            slopes[name] = float(gap / (np.nanvar(values) or 1))
        return MeansScorer(centres, slopes, list(cases.directions))

    def read_scorer(self, data):
        return MeansScorer(**data)

    def method(self, settings):
        return Method("Each number pulled by the gap between its class means.", "A blank did not pull.")


def _numbers(column):
    return as_numbers(column) if is_ordered(column) else np.zeros(len(column))
