"""The parts of a `Kind`. A kind's app implements each in its own `parts` module of the same name."""
