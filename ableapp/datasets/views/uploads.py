from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from ableapp.access.requests import Request
from ableapp.datasets import previews
from ableapp.datasets.actions import uploads as actions
from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.models import Upload
from ableapp.datasets.protocol import uploads_of
from ableapp.datasets.upload_forms import ANSWERS, PERSONAL, LayoutForm, UploadForm
from ableapp.files import ReadOptions
from ableapp.studies.cases import open_cases
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from ableapp.web.responses import go
from kb.doubts import Answer
from kb.errors import Refusal


def upload_context(
    study: Study, iteration: Iteration | None = None, request: Request | None = None
) -> Mapping:
    """What templates/datasets/choose.html needs."""
    part, data = uploads_of(study), request and posted(request)
    place = (
        ("datasets:validate", [study.pk, iteration.number]) if iteration else ("datasets:upload", [study.pk])
    )
    return {
        "upload_form": UploadForm(
            data, None if data is None else request and request.FILES, several=part.several_files
        ),
        "upload_url": reverse(place[0], args=place[1]),
        "wanted": part.wanted,
        "several": part.several_files,
        "waiting": study.uploads.exclude(folder="").filter(iteration=iteration).select_related("author"),
    }


@study_page(get=Can.EDIT, post=Can.EDIT)
def choose(request: Request, study: Study, number: int | None = None) -> HttpResponse:
    iteration = None if number is None else finished_iteration(study, number)
    context = upload_context(study, iteration, request)
    if (form := context["upload_form"]).is_valid():
        with form.showing_refusals():
            files, redcap = request.FILES.getlist("files"), request.FILES.get("redcap")
            upload = actions.start_upload(
                study=study, files=files, redcap=redcap, iteration=iteration, by=request.user
            )
            return redirect(upload)
    return render(request, "datasets/upload.html", context | {"iteration": iteration})


def _upload(study: Study, upload_id: int) -> Upload:
    return get_object_or_404(study.uploads.select_related("job", "iteration"), pk=upload_id)


def _after(upload: Upload) -> str:
    """Where the upload began, and where its result shows."""
    if upload.iteration:
        return reverse("studies:validation", args=[upload.study_id, upload.iteration.number])
    return kind_of(upload.study).links.draft_pages(upload.study)[0][1]


def _choices(data: QueryDict, upload: Upload, preview: Mapping) -> Mapping:
    drop: dict[str, list[str]] = {}
    settings = {}
    for position, (file, shown) in enumerate(zip(upload.files, preview["files"], strict=True)):
        drop.setdefault(file["table"], []).extend(data.getlist(f"drop-{position}"))
        for place, column in enumerate(shown["columns"]):
            if column["question"] and (answer := data.get(f"answer-{position}-{place}")):
                settings[column["name"]] = {column["question"]["setting"]: answer}
    carry = [int(text) for text in data.getlist("carry") if text.isdecimal()]
    return {"drop": drop, "settings": settings, "carry": carry, "keep_codes": data.getlist("keep_codes")}


def _files(request: Request, upload: Upload, preview: Mapping) -> list[Mapping]:
    """The preview's files, with what their forms start from."""
    study = upload.study
    present = open_cases(study, by=request.user, why=f"upload {upload.pk}").tables if study.data else {}
    earlier = study.uploads.filter(dropped__isnull=False).last()
    named = {file["table"]: file["options"].get("names", ()) for file in earlier.files} if earlier else {}
    files = []
    for position, (file, shown) in enumerate(zip(upload.files, preview["files"], strict=True)):
        table, columns = file["table"], shown["columns"]
        kept = list(present.get(table, ()))
        unnamed = any(not question["answers"] for question in shown["questions"])
        proposed = next((one for one in (named.get(table, ()), kept) if len(one) == len(columns)), None)
        for place, column in enumerate(columns):
            # Lookup tables hold labels such as "Heart Rate", so only the main table's guesses are ticked.
            suspected = column["personal"] and table == preview["main"] and column["name"] not in kept
            ticked = suspected or column["name"] in shown["dropped_before"]
            column |= {
                "drop": column["name"] in request.POST.getlist(f"drop-{position}")
                if request.POST
                else ticked,
                "is_stored": column["name"] in kept and not upload.iteration,
                "offered": bool(column["personal"] or ticked),
                "why": PERSONAL.get(column["personal"], "left out last time"),
                "answers": ANSWERS[column["question"]["setting"]] if column["question"] else (),
                "examples": [row[place] for row in shown["head"][:5]],
                "typed": (proposed[place] if proposed else "") if unnamed else column["name"],
            }
        if table == preview["main"] and (changes := preview["changes"]):
            changes["columns_added"] = [
                one for one in changes["columns_added"] if one not in shown["dropped_before"]
            ]
        layout = LayoutForm(None, file["options"], shown["sheets"], position)
        offered = [column for column in columns if column["offered"]]
        files.append(shown | {"name": file["name"], "unnamed": unnamed, "layout": layout, "offered": offered})
    return files


@study_page(get=Can.EDIT, post=Can.EDIT)
def preview(request: Request, study: Study, upload_id: int) -> HttpResponse:
    upload = _upload(study, upload_id)
    if upload.is_accepted:
        return go(request, _after(upload))
    if request.htmx:
        if not upload.job.is_active:
            return go(request, upload)
        return render(request, "datasets/reading.html#progress", {"upload": upload})
    found = previews.open_preview(upload, by=request.user)
    if found is None or found.get("stale"):
        context = {"upload": upload, "stale": found is not None, "back": _after(upload)}
        return render(request, "datasets/reading.html", context | upload_context(study, upload.iteration))
    context = {"upload": upload, "preview": found}
    if request.method == "POST":
        try:
            accept_upload(upload=upload, by=request.user, **_choices(request.POST, upload, found))
        except (Refusal, FileNotFoundError) as stopped:
            if not _upload(study, upload_id).folder:  # a double click: the other request has closed it
                return redirect(upload)
            if not isinstance(stopped, Refusal):
                raise
            context["problems"] = stopped.problems
        else:
            if not upload.iteration:
                messages.success(request, f"The data are stored, and the uploaded {_noun(upload)} deleted.")
            return redirect(_after(upload))
    return render(request, "datasets/preview.html", context | {"files": _files(request, upload, found)})


def _noun(upload: Upload) -> str:
    return "files are" if len(upload.files) > 1 else "file is"


def _options(data: QueryDict, options: Mapping, shown: Mapping, position: int) -> ReadOptions:
    answers: dict[str, Any] = {
        f"{asked}-{place}": Answer(**answer)
        for asked, question in enumerate(shown["questions"])
        for place, answer in enumerate(question["answers"])
    }
    if data.get("answer") in answers:
        return ReadOptions(**options).answered(answers[data["answer"]])  # type: ignore[index]
    if "names" in data:
        return ReadOptions.model_validate(
            options | {"names": [name.replace("\0", "") for name in data.getlist("names")]}
        )
    if "layout" in data:
        return LayoutForm(data, options, shown["sheets"], position).value()
    return ReadOptions() if "reset" in data else ReadOptions(**options)


@study_page(get=None, post=Can.EDIT)
def read_again(request: Request, study: Study, upload_id: int, position: int) -> HttpResponse:
    upload, options = _upload(study, upload_id), None
    found = previews.open_preview(upload, by=request.user)
    if found is not None:
        if not found.get("stale") and position < len(upload.files):
            options = _options(
                request.POST, upload.files[position]["options"], found["files"][position], position
            )
        actions.read_again(upload=upload, position=position, options=options, by=request.user)
    return redirect(upload)


@study_page(get=None, post=Can.EDIT)
def discard(request: Request, study: Study, upload_id: int) -> HttpResponse:
    upload = _upload(study, upload_id)
    if not upload.is_accepted:
        actions.cancel_upload(upload=upload, by=request.user)
        messages.success(request, f"Nothing was stored, and the uploaded {_noun(upload)} deleted.")
    return redirect(_after(upload))
