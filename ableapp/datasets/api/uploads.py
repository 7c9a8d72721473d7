from collections.abc import Sequence
from dataclasses import dataclass

from django.core.files import File
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ableapp.access.api.base import TakesFiles, operation
from ableapp.access.api.parsing import Input
from ableapp.datasets.actions import uploads as actions
from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.api.data import VersionSerializer
from ableapp.datasets.models import Upload
from ableapp.datasets.options import UploadOptions
from ableapp.datasets.previews import open_preview
from ableapp.datasets.reading import options_of
from ableapp.datasets.values import Preview
from ableapp.jobs.models import Job
from ableapp.studies.api.base import JobSerializer, StudyEndpoint, of_study
from ableapp.studies.api.iterations import finished
from ableapp.studies.api.validation import ValidationSerializer
from ableapp.studies.models import DataVersion, Validation
from ableapp.studies.permissions import Can
from kb.doubts import Answer
from kb.errors import Problem, Refusal, nearest
from learners.definition import parse_part
from learners.definition.schema import Plain


def _texts(help_text: str | None = None, *, required: bool = True) -> serializers.ListField:
    child = serializers.CharField(trim_whitespace=False)
    return serializers.ListField(child=child, help_text=help_text, required=required)


class NewUpload(Input):
    files = serializers.ListField(child=serializers.FileField(max_length=200), min_length=1)
    redcap = serializers.FileField(required=False, help_text="A REDCap data dictionary for the file.")
    iteration = serializers.IntegerField(required=False, help_text="To validate this one, not to add data.")


class ReadingOptions(Input):
    position = serializers.IntegerField(min_value=0, default=0, help_text="Which of the upload's files.")
    sets = serializers.DictField(default={}, help_text="An answer's `sets`, or other keys of `[reading]`.")


class Choices(Input):
    drop = serializers.DictField(child=_texts(), required=False, help_text="By table: columns not to store.")
    carry = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Corrections to keep; by default all."
    )
    settings = serializers.DictField(
        child=serializers.DictField(), required=False, help_text='Such as {"seen": {"date_order": "dmy"}}.'
    )
    keep_codes = _texts(required=False, help_text="Columns whose codes mean what the study says.")


class FilePreviewSerializer(serializers.Serializer):
    name = serializers.CharField()
    table = serializers.CharField()
    rows = serializers.IntegerField()
    notes = _texts()
    sheets = _texts()
    refused = serializers.CharField(help_text="Why the last `sets` were not taken.")
    questions = serializers.ListField(child=serializers.DictField(), help_text="`text`, and `answers`.")
    columns = serializers.ListField(child=serializers.DictField(), help_text="`name`, `type`, `personal`.")
    unit_changes = serializers.ListField(child=serializers.DictField(), help_text="From the study's units.")
    head = serializers.ListField(child=_texts())


class PreviewSerializer(serializers.Serializer):
    ready = serializers.BooleanField(help_text="It can be accepted.")
    blocked = serializers.CharField(help_text="Why not, when no question is open.")
    misfits = _texts(help_text="Parts of the draft that these data do not fit.")
    changes = serializers.DictField(allow_null=True, help_text="From the last export.")
    files = FilePreviewSerializer(many=True)


class UploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    job = JobSerializer()
    is_accepted = serializers.BooleanField()
    is_stale = serializers.BooleanField(help_text="The study has changed: have it read again.")
    preview = PreviewSerializer(allow_null=True, help_text="Once it is read, and until it is closed.")


class AcceptedSerializer(serializers.Serializer):
    version = VersionSerializer(allow_null=True)
    validation = ValidationSerializer(allow_null=True)


def _drop_problems(preview: Preview, drop: dict[str, list[str]] | None) -> list[Problem]:
    """Neither silence nor a misspelling may store the patients' names."""
    columns = {file.table: [column.name for column in file.columns] for file in preview.files}
    if drop is None:
        fix = 'List it under "drop", or send "drop": {} to store every column.'
        return [
            Problem(f'The column "{column.name}" of "{preview.main}" may identify patients.', fix, "drop")
            for column in preview.main_file.columns
            if column.personal or column.name in preview.main_file.dropped_before
        ]
    return [
        Problem(f'There is no table "{table}".', nearest(table, columns), "drop")
        if table not in columns
        else Problem(f'There is no column "{name}".', nearest(name, columns[table]), f"drop.{table}")
        for table, names in drop.items()
        for name in names
        if name not in columns.get(table, ())
    ]


@dataclass(frozen=True)
class UploadState:
    id: int
    job: Job
    is_accepted: bool
    is_stale: bool
    preview: Plain | None


class _Upload(StudyEndpoint):
    needs = {"get": Can.EDIT}

    def upload(self, upload_id: int) -> Upload:
        return get_object_or_404(self.study.uploads.select_related("job"), pk=upload_id)

    def described(self, upload: Upload) -> UploadState:
        found = open_preview(upload, by=self.by)
        preview = (
            found.model_dump(mode="json") | {"ready": found.ready} if isinstance(found, Preview) else None
        )
        return UploadState(upload.pk, upload.job, upload.is_accepted, found == "stale", preview)


class Uploads(TakesFiles, _Upload):
    @operation(takes=NewUpload, gives=UploadSerializer, status=202)
    def post(
        self, files: list[File], redcap: File | None = None, iteration: int | None = None
    ) -> UploadState:
        """Upload files, to be read and previewed"""
        validated = None if iteration is None else finished(self.study, iteration)
        return self.described(
            actions.start_upload(
                study=self.study, files=files, redcap=redcap, iteration=validated, by=self.by
            )
        )


class OneUpload(_Upload):
    @operation(gives=UploadSerializer)
    def get(self, upload_id: int) -> UploadState:
        """Read its progress, its questions and its preview"""
        return self.described(self.upload(upload_id))

    @operation()
    def delete(self, upload_id: int) -> None:
        """Discard it"""
        actions.cancel_upload(upload=self.upload(upload_id), by=self.by)


class ReadUpload(_Upload):
    @operation(takes=ReadingOptions, gives=UploadSerializer, status=202)
    def post(self, upload_id: int, position: int, sets: Plain) -> UploadState:
        """Answer a question of the reader, and read the files again"""
        upload = self.upload(upload_id)
        if position >= len(upload.files):
            raise Refusal("The upload has no file at this position.", "The first is 0.", where="position")
        answer = Answer(
            "", parse_part(UploadOptions, sets, "sets").model_dump(mode="json", exclude_unset=True)
        )
        options = options_of(upload.files[position]).answered(answer)
        return self.described(
            actions.read_again(upload=upload, position=position, options=options, by=self.by)
        )


class AcceptUpload(_Upload):
    @operation(takes=Choices, gives=AcceptedSerializer, status=201)
    def post(
        self,
        upload_id: int,
        drop: dict[str, list[str]] | None = None,
        carry: list[int] | None = None,
        settings: Plain | None = None,
        keep_codes: Sequence[str] = (),
    ) -> dict[str, DataVersion | Validation]:
        """Keep it, as a new data version or a validation"""
        upload = self.upload(upload_id)
        preview = open_preview(upload, by=self.by)
        if isinstance(preview, Preview) and preview.ready:
            Refusal.raise_if_any(_drop_problems(preview, drop))
        answers = [{"variables": settings}] if settings else []
        kept = accept_upload(
            upload=upload, drop=drop, carry=carry, answers=answers, keep_codes=keep_codes, by=self.by
        )
        return {"validation" if upload.iteration_id else "version": kept}


urlpatterns = [
    of_study("uploads", Uploads),
    of_study("uploads/<int:upload_id>", OneUpload),
    of_study("uploads/<int:upload_id>/read", ReadUpload),
    of_study("uploads/<int:upload_id>/accept", AcceptUpload),
]
