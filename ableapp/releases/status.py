"""How far a release, or an iteration's model, has been validated. Bad evidence outweighs good."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ableapp.releases.models import Release, ReleaseTrial
from ableapp.releases.watches import watch_of
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Validation
from kb.frozen import Result
from learners.prediction import shortfalls
from learners.prediction.summary import PredictionSummary

_MODEL_ALONE = "That tested the model alone, without the release's required variables and ranges."
_CAME_FIRST = "These cases came before the ones that it was recalibrated for, and so do not validate it."

Verdict = Literal["validated", "not_validated", "fell_short", "drifted"]
_TAGS: dict[Verdict, str] = {
    "validated": "Validated on unseen cases",
    "not_validated": "Not validated on unseen cases",
    "fell_short": "Fell short in validation",
    "drifted": "Has drifted",
}


class ValidationStatus(Result):
    was_tested: bool  # independently, however that went
    shortfalls: tuple[str, ...]  # in any test
    drift: str  # blank unless the release's watch has found one
    findings: tuple[str, ...]  # a paragraph each

    @property
    def verdict(self) -> Verdict:
        if self.drift:
            return "drifted"
        if self.shortfalls:
            return "fell_short"
        return "validated" if self.was_tested else "not_validated"

    @property
    def validated(self) -> bool:
        return self.verdict == "validated"

    @property
    def tag(self) -> str:
        return _TAGS[self.verdict]

    @property
    def warning(self) -> str:
        """What speaks against it; blank if nothing does."""
        fell_short = [f"{_TAGS['fell_short']}.", *self.shortfalls] if self.shortfalls else []
        return " ".join([self.drift, *fell_short]).strip()

    @property
    def lead(self) -> str:
        return self.warning or f"{self.tag}."

    @property
    def words(self) -> str:
        return " ".join([self.lead, *self.findings])


class _Finding(NamedTuple):
    words: str
    is_independent_test: bool = False
    shortfalls: tuple[str, ...] = ()


def validation_status(iteration: Iteration, arm: str) -> ValidationStatus:
    """Of an arm that is yet to be released."""
    return _status(_of_model(validation, arm) for validation in iteration.validations.in_force())


def release_status(release: Release) -> ValidationStatus:
    """From what the release itself did with each validation's cases, and with the study's later ones."""
    trials = {trial.validation_id: trial for trial in release.trials.select_related("job")}
    findings: list[_Finding | None] = [*_of_recalibration(release)]
    for validation in release.iteration.validations.in_force().exclude(pk=release.recalibrated_on_id or 0):
        if validation.scores:
            finding = _of_trial(validation, trials.get(validation.pk), release.arm)
            came_first = validation.pk < (release.recalibrated_on_id or 0)
            findings.append(_Finding(f"{finding.words} {_CAME_FIRST}") if came_first else finding)
        elif not release.method:
            findings.append(_without_trial(validation, release))
    return _status(findings, _drift(release))


def reported_statuses(iteration: Iteration) -> list[tuple[Release | None, ValidationStatus]]:
    """Of each release in use. The iteration's model comes first, unless a release stands for it unchanged."""
    releases = list(iteration.releases.listed().in_use())
    statuses = [(release, release_status(release)) for release in releases]
    if all(release.method for release in releases):
        return [(None, validation_status(iteration, iteration.result.arm)), *statuses]
    return [*statuses]


def _status(findings: Iterable[_Finding | None], drift: str = "") -> ValidationStatus:
    found = list(filter(None, findings))
    return ValidationStatus(
        was_tested=any(one.is_independent_test for one in found),
        shortfalls=tuple(dict.fromkeys(words for one in found for words in one.shortfalls)),
        drift=drift,
        findings=tuple(dict.fromkeys(one.words for one in found)),
    )


def _drift(release: Release) -> str:
    """Without the watch's own sentence, which may name a rare level: reports and exports carry this."""
    watch = watch_of(release)
    if not (watch and watch.result and watch.has_drifted):
        return ""
    return f"It has drifted since {watch.result.since}, among the study's later patients."


def _finding(
    validation: Validation, sentences: Iterable[str], *, is_a_test: bool, fell_short: tuple[str, ...] = ()
) -> _Finding:
    """Cases that were used before can only flatter a model, so a shortfall on them counts all the same."""
    doubt = ["This is no independent test.", validation.doubt] if validation.doubt else []
    words = " ".join(filter(None, [f"On {validation.cases}:", *sentences, *doubt]))
    return _Finding(words, is_a_test and not doubt, fell_short if is_a_test else ())


def _of_model(validation: Validation, arm: str, *further: str) -> _Finding | None:
    summary = validation.result
    result = kind_of(validation.iteration.study).release.result(summary, arm)
    if not result:
        return None
    usual = summary.as_released if isinstance(summary, PredictionSummary) else None
    flags = validation.headline.flags if validation.headline else ()
    risks = usual.risks.sentence if usual and usual.risks and arm == summary.arm else ""
    sentences = [result.sentence, *(flag.words for flag in flags), risks, *result.caveats, *further]
    is_a_test = result.is_a_test and (not usual or usual.is_a_test)
    return _finding(validation, sentences, is_a_test=is_a_test, fell_short=result.shortfalls)


def _without_trial(validation: Validation, release: Release) -> _Finding | None:
    """For a kind that has no trials, and for a stored validation that kept no cases."""
    summary = validation.result
    if not isinstance(summary, PredictionSummary):
        return _of_model(validation, release.arm)
    finding = _of_model(validation, release.arm, _MODEL_ALONE)
    lacking = any(
        one.all.missing > one.all.known for one in summary.cohort if one.variable in release.required
    )
    return (
        _Finding(f"{finding.words} Most of the cases lack a required variable.")
        if finding and lacking
        else finding
    )


def _of_trial(validation: Validation, trial: ReleaseTrial | None, arm: str) -> _Finding:
    if trial and trial.job.error:
        return _Finding(f"It could not be tried on {validation.cases}.")
    if not (trial and trial.job.is_done):
        return _Finding(f"It has not yet been tried on {validation.cases}.")
    reused = (
        f"{trial.reused:,} cases were left out, since it was recalibrated on them." if trial.reused else ""
    )
    if not trial.result:
        return _finding(validation, [reused], is_a_test=False)
    result = kind_of(validation.iteration.study).release.result(validation.result, arm)
    sentences = [reused, trial.result.sentence, *(result.caveats if result else ())]
    fell_short = shortfalls.of_trial(trial.result)
    return _finding(validation, sentences, is_a_test=trial.result.is_a_test, fell_short=fell_short)


def _of_recalibration(release: Release) -> Iterator[_Finding]:
    if release.recalibration and release.recalibrated_on:
        made = f"It is {release.source_words}, recalibrated on {release.recalibrated_on.cases}."
        yield _Finding(f"{made} {release.recalibration.formula}")
        yield _Finding(
            "Its own estimate comes from those cases, each held out of the recalibration in turn. "
            "That says what to expect of patients like them, and is no test on others."
        )
        yield _Finding(release.recalibration.estimate.sentence)
