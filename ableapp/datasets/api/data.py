from dataclasses import asdict
from functools import partial

from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers

from ableapp.access.api.base import FILE, operation
from ableapp.access.api.parsing import Input
from ableapp.datasets import corrections, profiles
from ableapp.datasets.actions import corrections as correcting
from ableapp.datasets.actions import variables
from ableapp.datasets.actions.purging import purge_column
from ableapp.datasets.exporting import export_cases
from ableapp.datasets.models import Correction
from ableapp.datasets.protocol import has_dictionary
from ableapp.studies import draft
from ableapp.studies.api.base import (
    AuthoredSerializer,
    ItemSerializer,
    Records,
    RecordSerializer,
    StudyEndpoint,
    of_study,
    revision_field,
)
from ableapp.studies.cases import open_cases
from ableapp.studies.draft_checks import check_types
from ableapp.studies.models import DataVersion, DraftItem
from ableapp.studies.permissions import Can
from kb.dictionary import Variable
from learners.definition import parse_part
from learners.definition.schema import Plain


class VersionSerializer(AuthoredSerializer):
    number = serializers.IntegerField()
    note = serializers.CharField()
    changes_outcome = serializers.BooleanField()


class VariableSerializer(serializers.Serializer):
    name = serializers.CharField()
    revision = serializers.IntegerField()
    value = serializers.DictField(help_text="What the draft says of it.")
    variable = serializers.DictField(help_text="With everything that was inferred.")
    profile = serializers.DictField(allow_null=True, help_text="Counts, doubtful cells, an open question.")


class VariableName(Input):
    name = serializers.CharField(max_length=500, trim_whitespace=False)


class NewVariable(VariableName):
    value = serializers.DictField(help_text="The keys of `[variables.NAME]` in a study file.")


class VariableChange(NewVariable):
    revision = revision_field()


class CorrectionSerializer(AuthoredSerializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField(source="version.number")
    key = serializers.IntegerField()
    table = serializers.CharField(help_text="Empty for the table of cases.")
    row = serializers.DictField(help_text="In another table, the cells that identify the corrected row.")
    column = serializers.CharField(help_text="Empty when the case was excluded or brought back.")
    before = serializers.CharField()
    after = serializers.CharField()
    excludes = serializers.BooleanField()
    reason = serializers.CharField()


class Justified(Input):
    reason = serializers.CharField(max_length=5000)


class NewValue(Justified):
    column = serializers.CharField(trim_whitespace=False)
    value = serializers.CharField(max_length=5000, allow_blank=True, help_text="As it would be in the file.")


class Versions(StudyEndpoint):
    @operation(lists=VersionSerializer)
    def get(self) -> QuerySet[DataVersion]:
        """List the data versions; the last is the current one"""
        return self.study.versions.select_related("author")


class CaseRows(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(lists=RecordSerializer)
    def get(self) -> Records:
        """List the unsealed cases with their keys (audited as a download)"""
        return Records(open_cases(self.study, by=self.by, why="the table", download=True).cells)


class ExportQuery(Input):
    decoded = serializers.BooleanField(default=False, help_text="Words for codes, and derived variables.")


class CasesWorkbook(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(query=ExportQuery, gives=FILE)
    def get(self, decoded: bool) -> tuple[str, bytes]:
        """Download the unsealed cases as an Excel workbook with typed cells"""
        return export_cases(self.study, file_format="xlsx", decoded=decoded, by=self.by)


class CasesFile(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(query=ExportQuery, gives=FILE)
    def get(self, decoded: bool) -> tuple[str, bytes]:
        """Download the unsealed cases as CSV"""
        return export_cases(self.study, file_format="csv", decoded=decoded, by=self.by)


class Variables(StudyEndpoint):
    @operation(lists=VariableSerializer)
    def get(self) -> list[Plain]:
        """List the data dictionary"""
        if not has_dictionary(self.study):
            raise Http404
        cases = open_cases(self.study, by=self.by, why="data dictionary")
        items = {item.key: item for item in self.study.items.filter(section="variables")}
        unstated = DraftItem(value={}, revision=0)
        return [
            {
                "name": one.name,
                "revision": items.get(one.name, unstated).revision,
                "value": items.get(one.name, unstated).value,
                "variable": one.variable.model_dump(mode="json", exclude_defaults=True),
                "profile": one.profile and asdict(one.profile),
            }
            for one in map(partial(profiles.described, cases), cases.dictionary)
        ]

    @operation(takes=NewVariable, gives=ItemSerializer, status=201)
    def post(self, name: str, value: Plain) -> DraftItem:
        """Add a derived variable, whose value has a `formula`"""
        variable = self.parsed(name, value)
        variables.add_derived(study=self.study, name=name, variable=variable, by=self.by)
        return draft.item(self.study, "variables", name)

    @operation(takes=VariableChange, gives=ItemSerializer)
    def put(self, name: str, value: Plain, revision: int | None) -> DraftItem:
        """Replace what the draft says of a variable"""
        variable = self.parsed(name, value)
        variables.save_variable(study=self.study, name=name, variable=variable, revision=revision, by=self.by)
        return draft.item(self.study, "variables", name)

    def parsed(self, name: str, value: Plain) -> Variable:
        check_types(self.study, {"variables": {name: value}})
        given = {key: entry for key, entry in value.items() if entry not in (None, "", [], {})}
        return parse_part(Variable, given, f"variables.{name}")

    @operation(query=VariableName)
    def delete(self, name: str) -> None:
        """Remove a derived variable"""
        variables.remove_derived(study=self.study, name=name, by=self.by)


class Corrections(StudyEndpoint):
    @operation(lists=CorrectionSerializer)
    def get(self) -> list[Correction]:
        """List the corrections"""
        return corrections.visible(open_cases(self.study, by=self.by, why="data versions"))


class CorrectCase(StudyEndpoint):
    @operation(takes=NewValue, gives=VersionSerializer, status=201)
    def post(self, key: int, column: str, value: str, reason: str) -> DataVersion:
        """Correct one value"""
        return correcting.correct_value(
            study=self.study, key=key, column=column, value=value, reason=reason, by=self.by
        )


class ExcludeCase(StudyEndpoint):
    @operation(takes=Justified, gives=VersionSerializer, status=201)
    def post(self, key: int, reason: str) -> DataVersion:
        """Exclude a case"""
        return correcting.exclude_case(study=self.study, key=key, reason=reason, by=self.by)


class RestoreCase(StudyEndpoint):
    @operation(takes=Justified, gives=VersionSerializer, status=201)
    def post(self, key: int, reason: str) -> DataVersion:
        """Bring an excluded case back"""
        return correcting.restore_case(study=self.study, key=key, reason=reason, by=self.by)


class PurgedColumn(Input):
    table = serializers.CharField(default="cases", help_text="In a monitoring study, the file's table.")
    column = serializers.CharField(trim_whitespace=False)


class PurgeColumn(StudyEndpoint):
    needs = {"post": Can.MANAGE}

    @operation(takes=PurgedColumn)
    def post(self, table: str, column: str) -> None:
        """Remove a column that no iteration uses from every version, for good"""
        purge_column(study=self.study, table=table, column=column, by=self.by)


urlpatterns = [
    of_study("versions", Versions),
    of_study("purge", PurgeColumn),
    of_study("variables", Variables),
    of_study("corrections", Corrections),
    of_study("cases", CaseRows),
    of_study("cases.xlsx", CasesWorkbook),
    of_study("cases.csv", CasesFile),
    of_study("cases/<int:key>/correct", CorrectCase),
    of_study("cases/<int:key>/exclude", ExcludeCase),
    of_study("cases/<int:key>/restore", RestoreCase),
]
