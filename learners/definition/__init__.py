"""The one schema of a study: its draft, its checks and its file."""

from learners.definition.base import Definition, Draft, Rule, SealRule, Statement
from learners.definition.file import StudyFile, dump_study_file, load_study_file
from learners.definition.kinds import KINDS
from learners.definition.parts import parse_part
from learners.definition.schema import check_section, parse_definition, parse_draft, to_mapping

__all__ = [
    "KINDS",
    "Definition",
    "Draft",
    "Rule",
    "SealRule",
    "Statement",
    "StudyFile",
    "check_section",
    "dump_study_file",
    "load_study_file",
    "parse_definition",
    "parse_draft",
    "parse_part",
    "to_mapping",
]
