"""The learners as scikit-learn estimators. They only check their input, and hand it to the learner."""
