"""Reading releases: the frozen model, and what it can be made from."""

import json
from collections.abc import Sequence
from typing import TypeVar

from django.shortcuts import get_object_or_404

from ableapp.releases.models import Release
from ableapp.studies import storage
from ableapp.studies.kinds import kind_named
from ableapp.studies.models import Iteration, Study, Validation
from ableapp.studies.parts.release import FrozenModel
from ableapp.web.memory import remembered
from kb.errors import Refusal
from learners.definition.prediction import PredictionDefinition
from learners.prediction.summary import PredictionSummary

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


@remembered
def _loaded(kind_name: str, file: str) -> FrozenModel:
    return kind_named(kind_name).release.load(json.loads(storage.read(file)))


def loaded_model(release: Release) -> FrozenModel:
    return _loaded(release.study.kind_name, release.file)


def frozen_model(release: Release, model_type: type[Model]) -> Model:
    """For explaining an answer that was already given, also after a withdrawal. New ones need `model_of`."""
    model = loaded_model(release)
    assert isinstance(model, model_type)
    return model


def model_of(release: Release, model_type: type[Model]) -> Model:
    """A ReleasedModel or a Policy. A release that is withdrawn or not ready has none to give."""
    require_in_use(release)
    return frozen_model(release, model_type)


def definition_of(release: Release) -> PredictionDefinition:
    definition = release.iteration.definition
    assert isinstance(definition, PredictionDefinition)
    return definition


def required_variables(release: Release) -> Sequence[str]:
    """Those that the owner chose and, once the model is fitted, any that it adds."""
    return loaded_model(release).required if release.is_in_use else release.required


def fit_for_recalibration(iteration: Iteration) -> list[Validation]:
    """The validations on whose cases a release of the iteration can be recalibrated."""
    summary = iteration.result
    if not (isinstance(summary, PredictionSummary) and summary.is_risk):
        return []
    return list(iteration.validations.in_force().exclude(scores="").defer("summary"))
