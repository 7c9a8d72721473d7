"""What the data say: learners, cross-validation and the statistics of an iteration."""

from kb.lazy import exports

_HOMES = {
    "AdvisedAdditive": "learners.scikit.additive",
    "AdvisedLogistic": "learners.scikit.logistic",
    "CostSVM": "learners.scikit.svm",
    "NaiveBayes": "learners.scikit.naive_bayes",
    "evaluate": "learners.evaluation",
}
__all__ = list(_HOMES)
__getattr__ = exports(_HOMES)
