"""Intensive care records: stays, vital signs, doses and boluses, in minutes since admission."""

from kb.records.changes import interventions
from kb.records.drug_names import drug_of
from kb.records.load import Survey, load_feed, load_records, load_stays, survey
from kb.records.model import Records
from kb.records.notes import notes_on
from kb.records.proposal import propose_mapping
from kb.records.sealing import stays_table, without_stays
from kb.records.settings import Columns, DrugSettings, RecordSettings, VitalSettings
from kb.records.sign_units import in_study_unit
from kb.records.vital_names import vital_of
from kb.records.vocabulary import DRUGS, VITALS

__all__ = [
    "DRUGS",
    "VITALS",
    "Columns",
    "DrugSettings",
    "RecordSettings",
    "Records",
    "Survey",
    "VitalSettings",
    "drug_of",
    "in_study_unit",
    "interventions",
    "load_feed",
    "load_records",
    "load_stays",
    "notes_on",
    "propose_mapping",
    "stays_table",
    "survey",
    "vital_of",
    "without_stays",
]
