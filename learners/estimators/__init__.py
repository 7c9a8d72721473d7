"""The arithmetic of the learners: encodings, counts and solvers, on plain arrays."""
