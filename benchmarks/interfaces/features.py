"""What is timed, in the order of the table."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum


class Feature(Enum):
    READING = "Read a file, and answer its question"
    RUN = "A run with rules, a trend and a safeguard"
    FOLLOW_UP = "A run with follow-up"
    RIVALS = "A run with a points card and an existing score"
    CURVE = "The learning curve"
    PORTRAIT = "The model's portrait"
    REPORT = "The report"
    HISTORY = "List the draft's history, and restore"
    STUDY_FILE = "Export and import a study with its data"
    CORRECTIONS = "Correct a value, and exclude a case"
    RELEASE = "A release"
    SCORING = "Score a file"
    VALIDATION = "Validate on a file"
    RECALIBRATION = "A recalibrated release"
    WATCH = "The watch, on a later export"
    BACKUP = "Back up and restore"
    MONITORING = "A monitoring run"


class Clock:
    """The wall-clock times of one interface."""

    def __init__(self) -> None:
        self.seconds: dict[Feature, float] = {}

    @contextmanager
    def timing(self, feature: Feature) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[feature] = time.perf_counter() - start
