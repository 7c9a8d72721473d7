"""What this app adds to other apps' pages."""

from django.template import Context
from django.urls import reverse

from ableapp.datasets import corrections
from ableapp.datasets.answering import AnswersForm
from ableapp.datasets.views.uploads import Chooser
from ableapp.studies.cases import Cases, open_cases
from ableapp.web.templatetags.layout import fills
from learners.definition import Draft


@fills("validation", "datasets/validation.html")
def validation(context: Context) -> dict[str, Chooser]:
    return {"chooser": Chooser.of(context["study"], context["iteration"])}


@fills("questions", "datasets/questions.html")
def questions(context: Context) -> dict[str, AnswersForm | str]:
    action = reverse("datasets:answer", args=[context["study"].pk])
    return {"answers": AnswersForm(None, context.get("questions") or []), "action": f"{action}?run"}


def _drafts_cases(context: Context) -> Cases[Draft]:
    """The page may show the case as an earlier iteration had it."""
    return open_cases(context["study"], by=context["request"].user, why=f"case {context['key']}")


@fills("case", "datasets/case_button.html")
def correct(context: Context) -> dict[str, str] | None:
    may_correct = context["can"]["edit"] and int(context["key"]) in _drafts_cases(context).cells.index
    return {} if may_correct else None


@fills("case notes", "datasets/case_notes.html")
def notes(context: Context) -> dict[str, object] | None:
    key = int(context["key"])
    if not corrections.of_study(context["study"]).filter(key=key).exists():
        return None
    cases = _drafts_cases(context)
    made = corrections.visible(cases, key=key)
    return {"corrections": made, "is_excluded": key in corrections.excluded_keys(cases)} if made else None
