"""Reading releases: the frozen model, and how far it has been validated."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.shortcuts import get_object_or_404

from ableapp.releases.models import Release
from ableapp.studies import storage
from ableapp.studies.kinds import kind_named, kind_of
from ableapp.studies.models import Iteration, Study, Validation
from kb.errors import Refusal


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
def _loaded(kind_name: str, file: str) -> Any:
    return kind_named(kind_name).release.load(json.loads(storage.read(file)))


def frozen_model(release: Release) -> Any:
    """For explaining an answer that was already given, also after a withdrawal. New ones need `model_of`."""
    return _loaded(release.study.kind_name, release.file)


def model_of(release: Release) -> Any:
    """The ReleasedModel or the Policy. A release that is withdrawn or not ready has none to give."""
    require_in_use(release)
    return frozen_model(release)


def trials(iteration: Iteration) -> list[Validation]:
    """Its finished validations."""
    return list(iteration.validations.filter(headline__isnull=False))


@dataclass(frozen=True)
class Standing:
    validated: bool
    words: str


def standing(iteration: Iteration, arm: str) -> Standing:
    """Whether this arm has been tried on unseen cases, with every result: a poor one is never left out."""
    part, validated, sentences = kind_of(iteration.study).release, False, []
    for trial in trials(iteration):
        if result := part.result(trial.result, arm):
            validated |= not (trial.doubt or result.one_sided)
            doubt = f" This is no independent test. {trial.doubt}" if trial.doubt else ""
            sentences.append(" ".join([f"On {trial.cases}: {result.sentence}{doubt}", *result.caveats]))
    lead = "Validated on unseen cases." if validated else "Not validated on unseen cases."
    return Standing(validated, " ".join([lead, *dict.fromkeys(sentences)]))
