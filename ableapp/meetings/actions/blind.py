from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.meetings import blind
from ableapp.meetings.models import Answer, Reading
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration
from ableapp.studies.permissions import Can, begin_change, require
from ableapp.studies.results import open_results, withheld
from kb.errors import Refusal


def draw(*, iteration: Iteration, question: str, expert: str, size: int, seed: int, by: User) -> Reading:
    """Draw up to `size` held-out cases. The same seed draws the same ones, for a second expert."""
    study = iteration.study
    require(by, Can.EDIT, study)
    held_out = open_results(iteration, by=by).require_held_out("blind sample")
    drawn = blind.sample(kind_of(study).blind.answers(held_out, question), size, seed)
    if drawn.empty:
        raise Refusal("This iteration has no held-out case for that question.", where="question")
    with transaction.atomic():
        begin_change(by, Can.EDIT, study)
        reading = study.readings.create(
            number=study.readings.count() + 1,
            iteration=iteration,
            question=question,
            expert=expert,
            seed=seed,
            author=by,
        )
        Answer.objects.bulk_create(
            Answer(reading=reading, position=position, key=key, case=case)
            for position, (key, case) in enumerate(drawn["case"].items(), start=1)
        )
        audit.record("drew a blind sample", by=by, study=study, target=reading)
    return reading


def _begin(reading: Reading, by: User) -> None:
    begin_change(by, Can.EDIT, reading.study)
    if Reading.objects.filter(pk=reading.pk).exclude(closed_at=None).exists():
        raise Refusal("The results have been shown, so the answers can no longer change.")
    if explanation := withheld(reading.iteration):
        raise explanation


@transaction.atomic
def give_answer(*, answer: Answer, label: str, by: User) -> None:
    reading = answer.reading
    _begin(reading, by)
    if label not in blind.question(reading, by).labels:
        raise Refusal("Choose one of the answers.")
    answer.label = label
    answer.save(update_fields=["label"])
    audit.record("answered blind", by=by, study=reading.study, target=f"{reading}, answer {answer.position}")


@transaction.atomic
def finish(*, reading: Reading, by: User) -> None:
    _begin(reading, by)
    if not any(answer.label for answer in reading.answers.all()):
        raise Refusal("No case has been answered, so there is nothing to compare.")
    reading.close(by)
    audit.record("finished a blind comparison", by=by, study=reading.study, target=reading)
