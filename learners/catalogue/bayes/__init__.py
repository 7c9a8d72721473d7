"""Naive Bayes, as in the ABLe paper or calibrated."""
