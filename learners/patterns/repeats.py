"""What cases are worth as evidence when patients have several."""

import numpy as np


class Repeats:
    """Weights cases as generalised estimating equations do, so that long stays do not drown the rest."""

    def __init__(self, y: np.ndarray, strata: np.ndarray, patient: np.ndarray, expected: np.ndarray):
        self.strata = strata
        self.patient = patient
        found = self._within_patients(y - expected)
        most = self._within_patients(np.sqrt(expected * (1 - expected)))
        self.correlation = float(np.clip(found / most, 0, 1)) if most > 1e-9 else 0.0
        other_cases = np.maximum(np.bincount(patient), 1) - 1
        self.weights = (1 / (1 + other_cases * self.correlation))[patient]
        self.sizes = np.bincount(strata, self.weights)
        self.events = np.bincount(strata, self.weights * y)
        rates = self._share(self.events)
        self.residuals = y - rates
        self.deviations = np.sqrt(rates * (1 - rates))

    def design_effect(self, group: np.ndarray, inside: np.ndarray) -> float:
        """The weight of cases that is worth one independent case in testing `group` (Rao and Scott).

        The sandwich estimate needs no model, but collapses in a group with no events; the one from the
        correlation within patients does not. The larger of the two is used.
        """
        contrast = group - self._share(inside)
        spread = contrast * self.deviations
        observed = self.weights * contrast * self.residuals
        expected = self.weights * spread
        independent = expected @ expected
        sandwich = self._between(observed) / (observed @ observed)
        modelled = 1 + self.correlation * (self._between(expected) / independent - 1)
        return float(max(1, sandwich, modelled) * independent / (expected @ spread))

    def _share(self, totals: np.ndarray) -> np.ndarray:
        """For each case, the share of its stratum's weight that these totals make up."""
        return (totals / np.maximum(self.sizes, 1e-300))[self.strata]

    def _within_patients(self, values: np.ndarray) -> float:
        """The sum of the products of each two cases of one patient."""
        return self._between(values) - values @ values

    def _between(self, values: np.ndarray) -> float:
        totals = np.bincount(self.patient, values)
        return float(totals @ totals)
