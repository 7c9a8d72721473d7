"""Scoring new patients with a release: one at once, or a file of them in a job."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.files import ReadOptions, Table, read_table, write_csv
from ableapp.jobs import queue
from ableapp.jobs.running import Attempt, handler
from ableapp.releases.models import Release, ScoredFile
from ableapp.releases.queries import model_of, require_in_use
from ableapp.releases.values import AnswerCount, ReasonCount, ScoringSummary
from ableapp.studies import ownership, storage
from ableapp.studies.kinds import kind_of
from ableapp.studies.permissions import Can, begin_change, require
from kb import limits
from kb.dictionary import Variable
from kb.doubts import Question
from kb.errors import Refusal
from learners import released
from learners.definition import parse_part
from learners.progress import within

UPLOAD = "upload"
ownership.declare(
    ScoredFile, "folder", "answers", paths=lambda folder, answers: [answers or f"{folder}/{UPLOAD}"]
)


def scoring_model(release: Release) -> released.ReleasedModel:
    if not kind_of(release.study).release.scores_patients:
        raise Refusal(
            "This release follows a stay over time, so it scores no form or table.", "Use the ward board."
        )
    return model_of(release, released.ReleasedModel)


def score_patient(
    *, release: Release, values: Mapping[str, str | float | None], by: User
) -> released.PatientAnswer:
    """The values are kept nowhere."""
    require(by, Can.VIEW, release.study)
    answer = released.answer_for(scoring_model(release), values)
    audit.record_view("scored patients", by=by, study=release.study, target=release)
    return answer


def score_file(
    *,
    release: Release,
    upload: UploadedFile,
    by: User,
    decimal: str | None = None,
    date_order: str | None = None,
) -> ScoredFile:
    """Queue a table of new patients. `decimal` and `date_order` say how it writes numbers and dates."""
    study = release.study
    require(by, Can.EDIT, study)
    scoring_model(release)
    options = parse_part(ReadOptions, {"decimal": decimal or None}, "reading")
    parse_part(Variable, {"date_order": date_order or None})
    if (upload.size or 0) > limits.FILE_BYTES:
        raise Refusal(f"The file is larger than {limits.FILE_BYTES // 2**30} GiB.", "Split it.", where="file")
    with storage.new_folder(study.pk, "scored") as folder:
        default_storage.save(f"{folder}/{UPLOAD}", upload)
        with transaction.atomic():
            begin_change(by, Can.EDIT, study)
            scored = release.scored_files.create(
                name=(upload.name or "patients")[:200],
                folder=folder,
                reading=options.model_dump(mode="json", exclude_defaults=True),
                date_order=date_order or "",
                job=queue.enqueue("scoring", by=by, short=(upload.size or 0) <= queue.SHORT_BYTES),
                author=by,
            )
            audit.record("scored a file", by=by, study=study, target=f"file {scored.pk} with {release}")
    return scored


@transaction.atomic
def answer_question(*, scored: ScoredFile, choice: int, by: User) -> None:
    """Read the file again, with the answer at this position among its question's."""
    study = scored.release.study
    begin_change(by, Can.EDIT, study)
    scored.refresh_from_db()
    if not scored.question or not 0 <= choice < len(scored.question.answers):
        raise Refusal("That is no answer to an open question about this file.", "Load its page again.")
    asking = scored.job
    options = scored.options.answered(scored.question.answers[choice])
    scored.reading = options.model_dump(mode="json", exclude_defaults=True)
    scored.question = None
    scored.job = queue.enqueue("scoring", by=by, short=asking.is_short)
    scored.save()
    asking.delete()
    audit.record("answered a question about a file", by=by, study=study, target=f"file {scored.pk}")


def _read(scored: ScoredFile, attempt: Attempt) -> Table:
    with default_storage.open(f"{scored.folder}/{UPLOAD}") as stored, NamedTemporaryFile() as copy:
        copyfileobj(stored, copy)
        copy.flush()
        progress = within(attempt.progress, 0, 0.3)
        return read_table(Path(copy.name), name=scored.name, options=scored.options, progress=progress)


def _for_scoring(question: Question) -> Question:
    """The model knows columns by their names alone, so a file cannot go without a header."""
    if question.kind != "header":
        return question
    text = f"{question.text} If so, add a row of names and upload it again."
    return replace(question, text=text, answers=question.answers[1:], likely=None)


@handler("scoring")
def run_scoring(attempt: Attempt) -> None:
    scored = ScoredFile.objects.select_related("release__study").get(job_id=attempt.job_id)
    row = ScoredFile.objects.filter(pk=scored.pk)
    model = scoring_model(scored.release)
    table = _read(scored, attempt)
    if questions := table.questions_for(model.inputs):
        with attempt.finishing(scored.release.study):
            row.update(question=_for_scoring(questions[0]))
        return
    stated = released.spelt(
        table.cells.columns, table.variables, scored.options.decimal, scored.date_order or None
    )
    scores = released.score_table(model, table.cells, stated, progress=within(attempt.progress, 0.3, 0.8))
    attempt.progress(0.8, "Writing the answers")
    # A folder inside the upload's own, which goes with it, or by itself if this attempt does not count.
    inside = scored.folder.removeprefix(f"{storage.study_folder(scored.release.study_id)}/")
    with storage.new_folder(scored.release.study_id, inside) as folder:
        answers = storage.write(folder, "answers.csv", write_csv(scores.table))
        with attempt.finishing(scored.release.study):
            require_in_use(scored.release)
            row.update(summary=_summary(model, scores, table.notes), answers=answers)
    storage.delete(f"{scored.folder}/{UPLOAD}")


def _summary(model: released.ReleasedModel, scores: released.Scores, notes: list[str]) -> ScoringSummary:
    words = released.recommendations(model)
    return ScoringSummary(
        patients=len(scores.table),
        counts=tuple(
            AnswerCount(answer=answer, recommendation=words[answer], patients=patients)
            for answer, patients in scores.counts.items()
        ),
        reasons=tuple(ReasonCount(reason=reason, patients=patients) for reason, patients in scores.reasons),
        notes=(*notes, *scores.notes),
    )


def download_answers(*, scored: ScoredFile, by: User) -> tuple[str, bytes]:
    """The name and the content of the CSV file. A withdrawn release's answers are no longer handed out."""
    study = scored.release.study
    require(by, Can.EDIT, study)
    require_in_use(scored.release)
    if not scored.answers:
        raise Refusal("This file has not been scored.", "Its page says why.")
    audit.record("downloaded cases", by=by, study=study, target=f"the answers to file {scored.pk}")
    return f"{Path(scored.name).stem}-answers.csv", storage.read(scored.answers)


@transaction.atomic
def remove_scored_file(*, scored: ScoredFile, by: User) -> None:
    study = scored.release.study
    begin_change(by, Can.EDIT, study)
    audit.record("deleted a scored file", by=by, study=study, target=f"file {scored.pk}")
    transaction.on_commit(partial(storage.delete, scored.folder))
    job = scored.job
    scored.delete()
    job.delete()
