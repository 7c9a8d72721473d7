"""Fitting any learner inside training folds, and the fitted model that results."""
