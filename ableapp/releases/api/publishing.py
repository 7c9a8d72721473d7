from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from ableapp.access.api.base import FILE, Endpoint, TakesFiles, operation, route
from ableapp.access.api.parsing import Input
from ableapp.releases.actions.imports import import_of, start_import
from ableapp.releases.actions.study_files import Imported, export_study
from ableapp.releases.models import StudyImport
from ableapp.releases.report.document import report_file
from ableapp.studies.api.base import JobSerializer, StudyEndpoint, of_study
from ableapp.studies.api.iterations import finished
from ableapp.studies.api.studies import StudySerializer
from ableapp.studies.permissions import Can


class Export(Input):
    with_data = serializers.BooleanField(default=False, help_text="A zip file, with the unsealed cases.")


class Reporting(Input):
    with_rare = serializers.BooleanField(
        default=False, help_text="The model's tables also name the levels of fewer than 10 cases."
    )


class StudyFile(Input):
    file = serializers.FileField(help_text="A study file, or a zip file that also holds its tables.")


class ImportedSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Of an import that was not done at once.")
    job = JobSerializer(allow_null=True, help_text="Likewise.")
    study = StudySerializer(allow_null=True, help_text="Once it has been made.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was left out or changed.")


class ExportStudy(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(query=Export, gives=FILE)
    def get(self, number: int, with_data: bool) -> tuple[str, bytes]:
        """Download an iteration as a study file, for `able evaluate`"""
        return export_study(iteration=finished(self.study, number), with_data=with_data, by=self.by)


class Report(StudyEndpoint):
    @operation(query=Reporting, gives=FILE)
    def get(self, number: int, with_rare: bool) -> tuple[str, bytes]:
        """Download an iteration's report as one HTML file"""
        return report_file(iteration=finished(self.study, number), by=self.by, with_rare=with_rare)


class ImportStudy(TakesFiles, Endpoint):
    @operation(takes=StudyFile, gives=ImportedSerializer, status=201)
    def post(self, file: UploadedFile) -> Imported | StudyImport:
        """Make a new study of a study file

        If that takes more than ten seconds, `study` is null. Ask `study-files/ID` until its job has ended.
        """
        return start_import(file=file, by=self.by)


class OneImport(Endpoint):
    @operation(gives=ImportedSerializer)
    def get(self, import_id: int) -> StudyImport:
        """See how far your import of a study file has got"""
        return import_of(self.by, import_id)


urlpatterns = [
    of_study("iterations/<int:number>/study-file", ExportStudy),
    of_study("iterations/<int:number>/report", Report),
    route("study-files", ImportStudy),
    route("study-files/<int:import_id>", OneImport),
]
