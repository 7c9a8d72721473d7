"""Reading releases: the frozen model, and how far it has been validated."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from django.shortcuts import get_object_or_404

from ableapp.releases.models import Release
from ableapp.studies import storage
from ableapp.studies.kinds import kind_named, kind_of
from ableapp.studies.models import Iteration, Study, Validation
from ableapp.studies.parts.release import FrozenModel
from kb.errors import Refusal
from kb.frozen import Result

Model = TypeVar("Model", bound=FrozenModel)


def release_numbered(study: Study, number: int) -> Release:
    return get_object_or_404(study.releases.listed(), number=number)


def require_in_use(release: Release) -> None:
    """Asks the database, so that a withdrawal takes effect at once, also on work that is under way."""
    file, withdrawn_at = Release.objects.values_list("file", "withdrawn_at").get(pk=release.pk)
    if withdrawn_at:
        raise Refusal(f"{release} has been withdrawn, so it gives no answers.", "Follow current practice.")
    if not file:
        raise Refusal(f"{release} is not ready: its model has not been fitted.", "See the release's page.")
    release.file = file


@lru_cache(maxsize=16)
def _loaded(kind_name: str, file: str) -> FrozenModel:
    return kind_named(kind_name).release.load(json.loads(storage.read(file)))


def frozen_model(release: Release, model_type: type[Model]) -> Model:
    """For explaining an answer that was already given, also after a withdrawal. New ones need `model_of`."""
    model = _loaded(release.study.kind_name, release.file)
    assert isinstance(model, model_type)
    return model


def model_of(release: Release, model_type: type[Model]) -> Model:
    """A ReleasedModel or a Policy. A release that is withdrawn or not ready has none to give."""
    require_in_use(release)
    return frozen_model(release, model_type)


def required_variables(release: Release) -> Sequence[str]:
    """Those that the owner chose and, once the model is fitted, any that it adds."""
    return _loaded(release.study.kind_name, release.file).required if release.is_in_use else release.required


def finished_validations(iteration: Iteration) -> list[Validation]:
    return list(iteration.validations.filter(headline__isnull=False))


class ValidationStatus(Result):
    validated: bool
    words: str


def validation_status(iteration: Iteration, arm: str) -> ValidationStatus:
    """Whether this arm has been tried on unseen cases, with every result: a poor one is never left out."""
    part = kind_of(iteration.study).release
    validated = False
    sentences = []
    for validation in finished_validations(iteration):
        result = part.result(validation.result, arm)
        if not result:
            continue
        if not validation.doubt and not result.one_sided:
            validated = True
        doubt = ["This is no independent test.", validation.doubt] if validation.doubt else []
        sentences.append(" ".join([f"On {validation.cases}: {result.sentence}", *doubt, *result.caveats]))
    lead = "Validated on unseen cases." if validated else "Not validated on unseen cases."
    return ValidationStatus(validated=validated, words=" ".join([lead, *dict.fromkeys(sentences)]))
