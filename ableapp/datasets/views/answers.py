from django.http import HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.datasets import profiles, questions
from ableapp.datasets.answering import AnswersForm, store_posted
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can


@study_page(get=None, post=Can.EDIT)
def answer(request: Request, study: Study) -> HttpResponse:
    """Answers from the page of a variable (`?name=`), of Run (`?run`), or else from the data page."""
    from_run = "run" in request.GET
    ask = questions.stopping_a_run if from_run else questions.about_columns
    form = AnswersForm.of_posted(request.POST, ask(study, by=request.user))
    if not store_posted(request, study, form):
        return render(request, "datasets/answers.html", {"answers": form})
    if name := request.GET.get("name"):
        return redirect(profiles.variable_url(study.pk, name))
    return redirect("studies:run" if from_run else "datasets:data", study.pk)
