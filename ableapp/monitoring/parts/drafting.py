from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from django.http import QueryDict

from ableapp.monitoring import presets, records, words
from ableapp.monitoring.approval import vouched
from ableapp.monitoring.forms.advice import AdviceForm
from ableapp.monitoring.parts.links import MonitoringLinks
from ableapp.studies.cases import Cases
from ableapp.studies.forms import RuleForm
from ableapp.studies.models import DataVersion, DraftItem, Study
from ableapp.studies.parts.drafting import AdviceCases, DraftingPart, Preset, Step, advice_step
from kb.dictionary import Dictionary
from kb.effects import checks
from kb.effects.slips import slips
from kb.errors import Problem, Refusal
from kb.records import load_stays
from kb.records.faults import mapping_faults
from learners.definition import Statement
from learners.definition.changes import Change
from learners.definition.monitoring import Advice, MonitoringDefinition, MonitoringDraft
from learners.monitoring.study.check import check, setting_problems
from learners.monitoring.study.sealing import stays_dictionary

# The sections that name drugs, vital signs or variables, and so must fit the records.
_NAMING = ("task", "derived", "targets", "dosing", "protocol", "parameters", "knowledge")
_knowledge_faults = lru_cache(maxsize=16)(checks.check)


def _records_lines(study: Study) -> list[str]:
    if study.data is None:
        return []
    sizes = ", ".join(f"{name} ({table['rows']:,} rows)" for name, table in study.data.tables.items())
    return [f"Tables: {sizes}.", f"Version {study.data.number}: {study.data.note}"]


class MonitoringDrafting(DraftingPart[MonitoringDraft, MonitoringDefinition]):
    def steps(self, study: Study, draft: MonitoringDraft) -> list[Step]:
        urls = dict(MonitoringLinks().draft_pages(study))

        def step(title: str, lines: Iterable[str], covers: str, hint: str = "", todo: str = "") -> Step:
            said = list(lines)
            is_done = bool(said) or not todo
            return Step(title, urls[title], said, is_done, todo, hint, tuple(covers.split()))

        approver = vouched(study, draft.knowledge).approved_by
        return [
            step(
                "Records",
                _records_lines(study),
                "data columns date_order vitals drugs measurements products charting",
                "Upload the stays, their vital signs and their doses, or MIMIC-IV's or eICU's own files.",
                "Upload the records",
            ),
            step(
                "Task",
                words.task_lines(draft),
                "task derived",
                "Choose the drugs whose dosing is to be learned, and what describes the patient.",
                "Define the task",
            ),
            advice_step(study, draft),
            step("Knowledge base", words.knowledge_lines(draft, approver), "knowledge"),
            step("Ranges and doses", words.limit_lines(draft), "targets dosing", "No target is set."),
            step("Protocol", words.protocol_lines(draft), "protocol", "No protocol stands beside the model."),
            step("Parameters", words.parameter_lines(draft), "parameters"),
        ]

    def presets(self, study: Study, draft: MonitoringDraft) -> dict[str, Preset]:
        return presets.offered(draft)

    def faults(self, draft: MonitoringDraft) -> Iterator[Problem]:
        yield from _knowledge_faults(draft.knowledge)
        yield from mapping_faults(draft)

    def misfits(self, cases: Cases[MonitoringDraft], section: str) -> list[Problem]:
        if section not in _NAMING:
            return []
        try:
            spec = records.spec_of(cases)
        except Refusal:  # the records cannot be read yet, which their own page says
            return []
        if section == "knowledge":
            return slips(cases.draft.knowledge, records.records_of(cases))
        return [one for one in setting_problems(cases.draft, spec) if one.where.partition(".")[0] == section]

    def seal_dictionary(self, cases: Cases[MonitoringDraft]) -> Dictionary:
        return stays_dictionary(load_stays(cases.tables, cases.draft))

    def problems(self, cases: Cases[MonitoringDefinition]) -> list[Problem]:
        return records.survey_of(cases).problems or check(records.records_of(cases), cases.draft)

    def changes_outcome(self, change: Change, version: DataVersion, draft: MonitoringDraft) -> bool:
        return False  # its outcomes are the doctors' changes of dose, which no dictionary describes

    def advice_form(self, data: QueryDict | None, item: DraftItem, draft: MonitoringDraft) -> RuleForm:
        return AdviceForm(data, item, draft)

    def advice_dictionary(self, cases: Cases[MonitoringDraft]) -> Dictionary:
        return records.recorded_variables(cases)

    def advice_cases(
        self, cases: Cases[MonitoringDraft], columns: Iterable[str], fields: Mapping[str, str]
    ) -> AdviceCases:
        drugs = [fields["drug"]] if fields.get("drug") else cases.draft.task.drugs
        state, change = records.at_dose_changes(cases, drugs, columns)
        way = "down" if fields.get("dose") == "down" else "up"
        return AdviceCases(state, change == way, words.CHANGES[way], "dose changes")

    def direction_words(self, rule: Statement, draft: MonitoringDraft) -> str:
        assert isinstance(rule, Advice)
        return f"{rule.drug} should go {rule.dose}"
