from collections import abc
from collections.abc import Iterable

from django.http import QueryDict

from ableapp.monitoring import presets, records, words
from ableapp.monitoring.approval import vouched
from ableapp.monitoring.forms.advice import AdviceForm
from ableapp.monitoring.parts.links import MonitoringLinks
from ableapp.monitoring.records import drafted
from ableapp.studies.cases import Cases
from ableapp.studies.forms import RuleForm
from ableapp.studies.kinds import plain
from ableapp.studies.models import DraftItem, Study
from ableapp.studies.parts.drafting import AdviceCases, DraftingPart, Preset, Step, advice_step
from kb.dictionary import Dictionary
from kb.errors import Problem
from kb.records import load_stays
from learners.definition import Rule
from learners.definition.monitoring import Advice, MonitoringDefinition, MonitoringDraft
from learners.monitoring.study.check import check
from learners.monitoring.study.sealing import stays_dictionary


class MonitoringDrafting(DraftingPart[MonitoringDraft, MonitoringDefinition]):
    def steps(self, study: Study, draft: MonitoringDraft) -> list[Step]:
        urls = dict(MonitoringLinks().draft_pages(study))
        definition = drafted(plain(draft))

        def step(title: str, lines: list[str], covers: str, hint: str = "", todo: str = "") -> Step:
            return Step(title, urls[title], lines, bool(lines) or not todo, todo, hint, tuple(covers.split()))

        data = study.data
        sizes = (
            ", ".join(f"{name} ({table['rows']:,} rows)" for name, table in data.tables.items())
            if data
            else ""
        )
        return [
            step(
                "Records",
                [f"Tables: {sizes}.", f"Version {data.number}: {data.note}"] if data else [],
                "data columns date_order vitals drugs",
                "Upload the stays, their vital signs and their doses, or MIMIC-IV's or eICU's own files.",
                "Upload the records",
            ),
            step(
                "Task",
                list(words.task_lines(definition)),
                "task derived",
                "Choose the drugs whose dosing is to be learned, and what describes the patient.",
                "Define the task",
            ),
            advice_step(study, draft),
            step(
                "Knowledge base",
                words.knowledge_lines(definition, vouched(study, definition.knowledge).approved_by),
                "knowledge",
            ),
            step(
                "Ranges and doses", list(words.limit_lines(definition)), "targets dosing", "No target is set."
            ),
            step("Parameters", list(words.parameter_lines(definition)), "parameters"),
        ]

    def presets(self, study: Study, draft: MonitoringDraft) -> dict[str, Preset]:
        return presets.offered(drafted(plain(draft)))

    def seal_dictionary(self, cases: Cases[MonitoringDraft]) -> Dictionary:
        return stays_dictionary(load_stays(cases.tables, cases.draft))

    def problems(self, cases: Cases[MonitoringDefinition]) -> list[Problem]:
        return check(records.records_of(cases), cases.draft)

    def advice_form(self, data: QueryDict | None, item: DraftItem, draft: MonitoringDraft) -> RuleForm:
        return AdviceForm(data, item, draft)

    def advice_dictionary(self, cases: Cases[MonitoringDraft]) -> Dictionary:
        return records.recorded_variables(cases)

    def advice_cases(
        self, cases: Cases[MonitoringDraft], columns: Iterable[str], fields: abc.Mapping[str, str]
    ) -> AdviceCases:
        drugs = [fields["drug"]] if fields.get("drug") else cases.draft.task.drugs
        state, change = records.at_dose_changes(cases, drugs, columns)
        way = "down" if fields.get("dose") == "down" else "up"
        return AdviceCases(state, change == way, words.CHANGES[way], "dose changes")

    def direction_words(self, rule: Rule, draft: MonitoringDraft) -> str:
        assert isinstance(rule, Advice)
        return f"{rule.drug} should go {rule.dose}"
