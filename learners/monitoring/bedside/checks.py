"""The model's suggestion for one drug, held against the vital signs and their targets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from kb.effects.coverage import unmoved_by
from kb.frozen import Result
from learners.definition.monitoring import Target
from learners.monitoring.bedside.decisions import CAUSES, Move
from learners.monitoring.bedside.effects import CheckedEffect, Effect, Supposition
from learners.monitoring.bedside.opinions import Infusion, Suggestion
from learners.monitoring.bedside.reasons import Reason
from learners.monitoring.bedside.signs import Sign
from learners.monitoring.learning.policy import Policy

Check = Literal["checked", "not_checked", "conflict"]
_NO_COMFORT = ("at_maximum", "awaited")  # the causes of "keep" whose own words reassure nobody
_NO_REASSURANCE = "The model proposes no change, which is no reassurance while a vital sign is off target."
_CHECKED = "Checked: no expected effect pushes a vital sign further outside its target."
_UNKNOWN_DOSE = "the dose cannot be converted, so it cannot be held against the maximum"
_UNREAD_SIGN = "a vital sign that it affects has no recent reading"


class Answer(Result):
    """What is shown for one drug."""

    drug: str
    answer: Move
    cause: str
    words: str
    before: float | None
    after: float | None
    unit: str
    check: Check | None
    check_words: str
    is_advice: bool
    reasons: tuple[Reason, ...]
    effects: tuple[CheckedEffect, ...]

    @property
    def is_change(self) -> bool:
        return self.answer not in ("keep", "none")

    def supposed(self, stay: int, minute: int) -> Supposition:
        """What its effects are those of."""
        if not self.is_change:
            return Supposition(stay, minute, self.drug, "keep", self.before, self.before, self.unit)
        return Supposition(stay, minute, self.drug, self.answer, self.before, self.after, self.unit)


def withheld(suggestion: Suggestion, cause: str, words: str) -> Answer:
    """No recommendation. Nothing of what the model said is left in it."""
    changes = {"answer": "none", "cause": cause, "words": words, "after": None, "reasons": ()}
    return _unchecked(suggestion).model_copy(update=changes)


def _unchecked(suggestion: Suggestion) -> Answer:
    return Answer(
        drug=suggestion.drug,
        answer=suggestion.answer,
        cause=suggestion.cause,
        words=CAUSES[suggestion.cause][1],
        before=suggestion.before,
        after=suggestion.after,
        unit=suggestion.unit,
        check=None,
        check_words="",
        is_advice=False,
        reasons=suggestion.reasons,
        effects=(),
    )


def _with_check(answer: Answer, check: Check, words: str, effects: tuple[CheckedEffect, ...]) -> Answer:
    is_advice = check != "conflict" and answer.is_change
    return answer.model_copy(
        update={"check": check, "check_words": words, "is_advice": is_advice, "effects": effects}
    )


def worsening(sign: Sign, running: Iterable[Infusion]) -> tuple[str, ...]:
    """The running drugs that are expected to push the sign further off target."""
    return tuple(
        infusion.drug
        for infusion in running
        if any(one.vital == sign.name and sign.is_worsened_by(one.direction) for one in infusion.effects)
    )


def _named(things: Iterable[Sign | Effect]) -> str:
    return " and ".join(dict.fromkeys(thing.label.lower() for thing in things))


@dataclass(frozen=True)
class Checker:
    """For one bed whose data are trusted."""

    policy: Policy
    signs: Mapping[str, Sign]
    targets: Mapping[str, Target]
    running: tuple[Infusion, ...]
    is_approved: bool

    def answer(self, suggestion: Suggestion) -> Answer:
        if suggestion.answer == "none":
            return _unchecked(suggestion)
        effects = tuple(map(self._beside_its_sign, suggestion.effects))
        pushed = _named(effect for effect in effects if effect.conflict)
        if suggestion.answer == "keep":
            return self._keep(suggestion, effects, pushed)
        answer = _unchecked(suggestion)
        if pushed:
            words = f"Conflict: it is expected to push {pushed} further outside the target."
            return _with_check(answer, "conflict", words, effects)
        if obstacle := self._obstacle(suggestion):
            return _with_check(answer, "not_checked", f"Not checked: {obstacle}.", effects)
        return _with_check(answer, "checked", _CHECKED, effects)

    def _keep(self, suggestion: Suggestion, effects: tuple[CheckedEffect, ...], pushed: str) -> Answer:
        """Only a bed with no alarm is told to keep a dose."""
        answer = _unchecked(suggestion)
        if any(sign.outside for sign in self.signs.values()):
            words = answer.words if suggestion.cause in _NO_COMFORT else _NO_REASSURANCE
            answer = withheld(suggestion, suggestion.cause, words)
            if pushed:
                words = (
                    f"Conflict: it is running, and is expected to push {pushed} further outside the target."
                )
                return _with_check(answer, "conflict", words, effects)
        elif self._lacks_a_reading(suggestion):
            return _with_check(answer, "not_checked", f"Not checked: {_UNREAD_SIGN}.", effects)
        elif suggestion.before is None:
            return _with_check(answer, "not_checked", f"Not checked: {_UNKNOWN_DOSE}.", effects)
        return answer

    def _beside_its_sign(self, effect: Effect) -> CheckedEffect:
        sign = self.signs.get(effect.vital)
        target = self.targets.get(effect.vital, Target())
        return CheckedEffect(
            **dict(effect),
            conflict=sign is not None and sign.is_worsened_by(effect.direction),
            value=sign.value if sign and (sign.outside or not sign.is_silent) else None,
            low=target.low,
            high=target.high,
        )

    def _aimed_at(self, suggestion: Suggestion) -> set[str]:
        """The vital signs that it affects and that have a target."""
        return {one.vital for one in suggestion.effects if self.targets.get(one.vital, Target()) != Target()}

    def _lacks_a_reading(self, suggestion: Suggestion) -> bool:
        return any(
            name not in self.signs or self.signs[name].is_silent for name in self._aimed_at(suggestion)
        )

    def _passed_over(self, suggestion: Suggestion) -> list[Sign]:
        """The signs off target of which the knowledge base says nothing for this change."""
        spoken_of = {effect.vital for effect in suggestion.effects}
        return [
            sign
            for sign in self.signs.values()
            if sign.outside
            and sign.name not in spoken_of
            and not unmoved_by(self.policy.definition.knowledge, suggestion.drug, sign.name)
        ]

    def _opposed(self, suggestion: Suggestion) -> list[str]:
        """The running drugs that worsen an alarm which more of this drug is to mend."""
        if suggestion.answer == "down":
            return []
        affected = [self.signs[one.vital] for one in suggestion.effects if one.vital in self.signs]
        return sorted({drug for sign in affected for drug in worsening(sign, self.running)})

    def _obstacle(self, suggestion: Suggestion) -> str:
        """The first thing that stands in the way of calling a change checked."""
        if not suggestion.effects:
            return "the knowledge base derives no effect of this change"
        if passed_over := _named(self._passed_over(suggestion)):
            return (
                f"the knowledge base does not say what this change does to {passed_over}, which is off target"
            )
        if opposed := " and ".join(self._opposed(suggestion)):
            return f"it would work against {opposed}, which is running and may be the cause"
        if not self._aimed_at(suggestion):
            return "no vital sign that it affects has a target"
        if self._lacks_a_reading(suggestion):
            return _UNREAD_SIGN
        if suggestion.after is None:
            return _UNKNOWN_DOSE
        if suggestion.is_unread:
            return "the pressure has not been read since the dose was last changed"
        if suggestion.answer == "start" and any(
            one.drug not in self.policy.spec.drugs for one in self.running
        ):
            return "an infusion runs that the study does not know, and it may be this drug"
        return "" if self.is_approved else "nobody has approved the knowledge base"
