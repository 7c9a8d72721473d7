from collections import abc
from collections.abc import Iterable

from django.http import QueryDict
from django.urls import reverse

from ableapp.prediction import outcome, presets, words
from ableapp.prediction.forms import AdviceForm
from ableapp.prediction.parts.layout import task_alone
from ableapp.prediction.parts.links import PredictionLinks
from ableapp.prediction.parts.uploads import PredictionUploads
from ableapp.studies import tables
from ableapp.studies.cases import Cases
from ableapp.studies.forms import RuleForm
from ableapp.studies.kinds import plain
from ableapp.studies.models import DataVersion, DraftItem, Study
from ableapp.studies.parts.drafting import AdviceCases, DraftingPart, Preset, Step, advice_step
from kb.conditions import Condition, sources
from kb.dictionary import Dictionary
from kb.errors import Problem, Refusal, placed
from learners.cohort.roles import Roles
from learners.definition import Change, Rule
from learners.definition.prediction import Advice, PredictionDefinition, PredictionDraft
from learners.prediction.check import check


class PredictionDrafting(DraftingPart[PredictionDraft, PredictionDefinition]):
    def steps(self, study: Study, draft: PredictionDraft) -> list[Step]:
        mapping = plain(draft)
        urls = dict(PredictionLinks().draft_pages(study))
        stored = study.data and study.data.tables["cases"]
        size = [f"{stored['rows']:,} rows and {stored['columns']:,} columns."] if stored else []
        return [
            Step(
                "Data",
                urls["Data"],
                [*size, f"Version {study.data.number}: {study.data.note}"] if study.data else [],
                done=bool(stored),
                todo="Upload a table",
                hint="Upload a table with one row for each case, and a column that says how it turned out.",
                covers=("data", "variables"),
            ),
            Step(
                "Task",
                urls["Task"],
                list(words.task_lines(mapping)),
                done=bool(mapping["task"].get("outcome") and mapping["task"].get("variables")),
                todo="Define the task",
                hint="Say what to predict, for whom, and what is known before the decision.",
                covers=("task",),
            ),
            advice_step(study, draft),
            Step(
                "Parameters",
                urls["Parameters"],
                list(words.parameter_lines(mapping)),
                done=words.has_costs(mapping["parameters"]),
                todo="Set the costs",
                hint="Say how many needless {actions} are as bad as one missed {event} case.".format(
                    **words.own_words(mapping)
                ),
                covers=("parameters", "weights"),
            ),
        ]

    def presets(self, study: Study, draft: PredictionDraft) -> dict[str, Preset]:
        url = reverse("prediction:sweep", args=[study.pk])
        sweep = Preset(
            "Choose a sweep", "Several cost ratios with several learners, in one comparison.", [], url
        )
        return presets.offered(plain(draft)["parameters"]) | {"sweep": sweep}

    def changes_outcome(self, change: Change, version: DataVersion, draft: PredictionDraft) -> bool:
        match change.path:
            case ("variables", name, setting) if setting not in ("label", "unit"):
                return name in PredictionUploads().outcome_columns(tables.load(version.tables), draft)
        return False

    def faults(self, draft: PredictionDraft) -> Iterable[Problem]:
        if draft.parameters.cost_ratio or draft.parameters.threshold:
            yield from draft.parameters.problems()
        if draft.task.outcome:
            try:
                yield from Roles(task_alone(draft), draft.task.variables).leaks()
            except Refusal as refusal:
                yield from refusal.problems

    def misfits(self, cases: Cases[PredictionDraft], section: str) -> Iterable[Problem]:
        draft = cases.draft
        if section == "task" and draft.task.outcome and draft.task.variables:
            task = task_alone(draft).without_seal()
            problems = cases.remember("task problems", task, lambda: check(cases.cells, task))
            yield from (problem for problem in problems if problem.where.startswith("task"))
        if section == "weights":
            for weight in draft.weights:
                try:
                    yield from placed(Condition.parse(weight.when).check(cases.dictionary), "when")
                except Refusal as refusal:
                    yield from placed(refusal.problems, "when")

    def problems(self, cases: Cases[PredictionDefinition]) -> list[Problem]:
        return check(cases.cells, cases.draft)

    def advice_form(self, data: QueryDict | None, item: DraftItem, draft: PredictionDraft) -> RuleForm:
        return AdviceForm(data, item, draft)

    def advice_dictionary(self, cases: Cases[PredictionDraft]) -> Dictionary:
        ticked = set(cases.draft.task.variables)
        return {
            name: variable
            for name, variable in cases.dictionary.items()
            if name in ticked
            or (variable.formula and variable.type and ticked >= set(sources([name], cases.dictionary)))
        }

    def advice_cases(
        self, cases: Cases[PredictionDraft], columns: Iterable[str], fields: abc.Mapping[str, str]
    ) -> AdviceCases:
        event = outcome.events(cases)
        table = cases.typed(columns)
        if event is None:
            return AdviceCases(table, None)
        in_cohort = event.notna().to_numpy()
        return AdviceCases(table[in_cohort], event[in_cohort].astype(bool), cases.draft.task.event)

    def direction_words(self, rule: Rule, draft: PredictionDraft) -> str:
        assert isinstance(rule, Advice)
        return f"{draft.task.event} is {'more' if rule.risk == 'raises' else 'less'} likely"
