import pandas as pd

from ableapp.monitoring import records
from ableapp.studies.layout import Layout, Shape
from ableapp.studies.tables import Tables
from kb.records import load_stays, without_stays
from learners.definition.monitoring import MonitoringDraft
from learners.monitoring.study.sealing import sealed_stays


class MonitoringLayout(Layout[MonitoringDraft]):
    sections = {
        "": Shape.WHOLE,
        "columns": Shape.NAMED,
        "vitals": Shape.NAMED,
        "drugs": Shape.NAMED,
        "measurements": Shape.NAMED,
        "products": Shape.NAMED,
        "charting": Shape.NAMED,
        "derived": Shape.NAMED,
        "task": Shape.WHOLE,
        "advice": Shape.LIST,
        "knowledge": Shape.WHOLE,
        "targets": Shape.NAMED,
        "dosing": Shape.NAMED,
        "protocol": Shape.NAMED,
        "parameters": Shape.WHOLE,
    }
    table_sections = ("columns",)

    def main_table(self, tables: Tables, draft: MonitoringDraft) -> str:
        return records.stays_columns(tables, draft).table

    def id_columns(self, tables: Tables, draft: MonitoringDraft) -> tuple[str | None, str | None]:
        columns = records.stays_columns(tables, draft)
        return columns.stay, columns.patient

    def sealed_keys(self, tables: Tables, draft: MonitoringDraft) -> pd.Index:
        stays = load_stays(tables, draft)
        return stays.index[sealed_stays(stays, draft)]

    def only(self, tables: Tables, draft: MonitoringDraft, keys: pd.Index) -> Tables:
        others = tables[self.main_table(tables, draft)].index.difference(keys)
        return without_stays(tables, others, draft)
