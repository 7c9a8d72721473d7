"""The default learner: a Bayesian logistic model, additive in log-odds, whose prior is the advice."""
