"""Lists of an iteration's held-out minutes and effects, with their places on the timeline."""

from dataclasses import dataclass

import pandas as pd

from ableapp.monitoring import words
from ableapp.monitoring.doors import MonitoringHeldOut
from ableapp.monitoring.links import timeline_url
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration

SHOWN_VARIABLES = 4


@dataclass(frozen=True)
class MinuteLists:
    held_out: MonitoringHeldOut

    @property
    def iteration(self) -> Iteration:
        return self.held_out.iteration

    @property
    def scores(self) -> pd.DataFrame:
        return self.held_out.scores

    def minutes(self, rows: pd.DataFrame, variables: list[str], **asked: str) -> Mapping:
        """The context of templates/monitoring/minute_rows.html, for rows that are indexed by moment."""
        state, dictionary = (
            self.held_out.table("state"),
            self.iteration.summary["state"]["dictionary"],
        )
        names = [name for name in dict.fromkeys(variables) if name in state][:SHOWN_VARIABLES]
        values = state.loc[rows.index, names].round(3).to_numpy(object).tolist()
        listed = [
            row | {"values": shown, "url": self.url(row, **asked)}
            for row, shown in zip(rows.to_dict("records"), values, strict=True)
        ]
        return {"rows": listed, "columns": [{"label": name} | dictionary[name] for name in names]}

    def effects(self, rows: pd.DataFrame) -> list[Mapping]:
        """Rows of the table of effects, each with its intervention's doses and its place on the timeline."""
        doses = self.held_out.table("interventions")[["before", "after", "unit"]]
        labels = words.vital_labels(self.held_out.definition)
        return [
            row
            | {"label": labels.get(row["vital"]) or row["vital"], "url": self.url(row, vital=row["vital"])}
            for row in rows.join(doses, on="intervention").to_dict("records")
        ]

    def url(self, row: Mapping, **asked: str) -> str:
        study_id = self.iteration.study_id
        return timeline_url(
            study_id, row["stay"], self.iteration, at=row["minute"], drug=row["drug"], **asked
        )
