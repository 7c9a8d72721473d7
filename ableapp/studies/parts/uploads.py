"""What uploads and corrections need of each kind of study."""

from abc import ABC, abstractmethod
from typing import Generic

import numpy as np
import pandas as pd

from ableapp.studies.parts.base import D
from ableapp.studies.tables import Tables


class UploadsPart(ABC, Generic[D]):
    several_files: bool
    max_rows: int  # in one file
    wanted: str  # a sentence or two above the button that chooses files

    @abstractmethod
    def table_name(self, file_name: str) -> str:
        """The name under which this file's table is kept."""

    @abstractmethod
    def misfits(self, tables: Tables, draft: D) -> list[str]:
        """A sentence for each part of the draft that these tables do not fit."""

    @abstractmethod
    def outcome_columns(self, tables: Tables, draft: D) -> set[str]:
        """The main table's columns on which the outcome rests."""

    @abstractmethod
    def predictor_columns(self, draft: D) -> set[str]:
        """The main table's columns from which the outcome is predicted."""

    @abstractmethod
    def named_columns(self, draft: D) -> list[str]:
        """The columns that the draft names. A file's header that differs only in case is the same column."""

    @abstractmethod
    def used_columns(self, tables: Tables, draft: D) -> dict[str, set[str]]:
        """By table, the columns that a run of this draft reads."""

    @abstractmethod
    def awaits_outcome(self, cells: pd.DataFrame, draft: D) -> np.ndarray:
        """A mask of the main table's rows whose outcome is on neither side, such as "pending"."""
