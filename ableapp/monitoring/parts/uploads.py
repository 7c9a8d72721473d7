import numpy as np
import pandas as pd

from ableapp.studies.parts.uploads import UploadsPart
from ableapp.studies.tables import Tables
from kb import limits
from kb.errors import Refusal
from kb.records import load_stays
from learners.definition.monitoring import MonitoringDraft


class MonitoringUploads(UploadsPart[MonitoringDraft]):
    several_files = True
    max_rows = limits.READINGS
    wanted = (
        "Choose all the files at once: the stays, the vital signs and the doses, and any with "
        "laboratory values, boluses or fluids. MIMIC-IV's and eICU's own files work as they are."
    )

    def table_name(self, file_name: str) -> str:
        return file_name.removesuffix(".gz").rsplit(".", 1)[0]

    def misfits(self, tables: Tables, draft: MonitoringDraft) -> list[str]:
        try:
            load_stays(tables, draft)
        except Refusal as refusal:
            return [f"{problem.what} Columns are chosen under Records." for problem in refusal.problems]
        return []

    # The table of stays holds no outcome, and its columns are chosen under Records.

    def outcome_columns(self, tables: Tables, draft: MonitoringDraft) -> set[str]:
        return set()

    def predictor_columns(self, draft: MonitoringDraft) -> set[str]:
        return set()

    def named_columns(self, draft: MonitoringDraft) -> list[str]:
        return []

    def awaits_outcome(self, cells: pd.DataFrame, draft: MonitoringDraft) -> np.ndarray:
        return np.zeros(len(cells), dtype=bool)
