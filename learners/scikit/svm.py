from learners.catalogue.svm import SVMSolver
from learners.estimators.weighting import CostRatio
from learners.scikit.matrix import MatrixClassifier
from learners.training.cases import Cases
from learners.training.scorer import Scorer


class CostSVM(MatrixClassifier):
    """The cost-sensitive SVM of Morik, Brockhausen and Joachims: hinge loss and an unpenalised bias.

    A non-event on the wrong side of the margin costs `C`, and an event `C × cost_ratio`. "balanced" gives
    both classes the same total cost. `gamma` is the RBF kernel's; unset, it follows the data's spread.

    >>> CostSVM(C=10).fit([[0.0], [2.0]], [0, 1]).coef_.round(4).tolist()
    [[1.0]]
    """

    def __init__(
        self,
        C: float = 1.0,
        cost_ratio: CostRatio = 1.0,
        kernel: str = "linear",
        gamma: float | None = None,
    ):
        self.C = C
        self.cost_ratio = cost_ratio
        self.kernel = kernel
        self.gamma = gamma

    def _learn(self, cases: Cases) -> Scorer:
        if self.kernel not in ("linear", "rbf"):
            raise ValueError(f'kernel must be "linear" or "rbf", not {self.kernel!r}.')
        return self._solve(cases, SVMSolver(self.gamma), self.kernel, signs={})
