import re

import numpy as np
import pandas as pd

from ableapp.studies.parts.uploads import UploadsPart
from ableapp.studies.tables import Tables
from kb import limits
from kb.effects.model import findings_in
from kb.errors import Refusal
from kb.records import load_stays, native
from kb.records.columns import propose_columns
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

    def used_columns(self, tables: Tables, draft: MonitoringDraft) -> dict[str, set[str]]:
        """A database's own files are read whole, and so is a table with a column for each measurement."""
        if native.recognise(tables):
            return {name: set(cells) for name, cells in tables.items()}
        used = {}
        for name, columns in propose_columns(tables, draft.columns).items():
            used[name] = set(columns.named().values())
            if columns.holds == "stays":  # its other columns are variables, for whatever names them
                used[name] |= {column for column in tables[name] if _mentions(draft, column)}
            elif columns.holds == "vitals" and not columns.variable:
                used[name] = set(tables[name])
        return used

    # The table of stays holds no outcome, and its columns are chosen under Records.

    def outcome_columns(self, tables: Tables, draft: MonitoringDraft) -> set[str]:
        return set()

    def predictor_columns(self, draft: MonitoringDraft) -> set[str]:
        return set()

    def named_columns(self, draft: MonitoringDraft) -> list[str]:
        return []

    def awaits_outcome(self, cells: pd.DataFrame, draft: MonitoringDraft) -> np.ndarray:
        return np.zeros(len(cells), dtype=bool)


def _mentions(draft: MonitoringDraft, column: str) -> bool:
    task = draft.task
    written = [*task.variables, task.sealed or "", *(rule.text for rule in draft.advice)]
    written += [variable.model_dump_json(exclude_defaults=True) for variable in draft.derived.values()]
    written += [name for rule in draft.knowledge.rules for name in findings_in(rule.text)]
    words = r"[\W_]+".join(re.findall(r"[^\W_]+", column))
    return re.search(rf"(?<![^\W_]){words}(?![^\W_])", " ".join(written), re.IGNORECASE) is not None
