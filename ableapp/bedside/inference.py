"""One inference for all beds that have news. It runs in the request, never in the queue with training."""

import logging

import pandas as pd
from django.db import transaction
from django.utils import timezone

from ableapp.bedside.charted import Charted, as_records, charted
from ableapp.bedside.models import Recommendation, Stay, Ward
from ableapp.bedside.pictures import FORMAT, Basis, Picture, Treatment
from ableapp.bedside.states import OVERDUE, WardStates, own_targets
from ableapp.bedside.trends import drawn
from ableapp.releases.models import Release
from ableapp.releases.queries import require_in_use
from ableapp.studies.models import Study
from kb.errors import Refusal
from kb.levels import abstract
from kb.records import interventions
from learners.definition.monitoring import Target
from learners.monitoring.bedside.beds import Slips
from learners.monitoring.bedside.contradictions import contradictions, expectations
from learners.monitoring.bedside.opinions import form_opinions
from learners.monitoring.bedside.recommendations import JustifiedState
from learners.monitoring.bedside.state import BedState
from learners.monitoring.bedside.trends import minutes_read, trends

log = logging.getLogger(__name__)
Pictures = dict[Stay, Picture]
_BODY = ("age", "weight_kg", "height_cm")


def infer(ward: Ward) -> int:
    """Bring every bed up to date, also one that an earlier post left behind. Returns how many there were."""
    require_in_use(ward.release)
    stays = list(ward.stays.waiting())
    if stays:
        ward.refresh_from_db(fields=["interval", "sign_intervals"])
        states = WardStates(ward)
        save(ward, states, _each_if_need_be(states, stays))
    return len(stays)


def heal() -> None:
    """Finish what a server that died between storing and inferring left undone."""
    overdue = Stay.objects.waiting().filter(waiting_since__lt=timezone.now() - OVERDUE)
    wards = Ward.objects.filter(pk__in=overdue.values("ward"), release__in=Release.objects.in_use())
    for ward in wards.select_related("study", "release"):
        infer(ward)


def _each_if_need_be(states: WardStates, stays: list[Stay]) -> Pictures:
    """One bed's unusable data must not silence the ward."""
    try:
        return pictures_of(states, stays)
    except Refusal as refusal:
        if len(stays) == 1:
            log.warning("Stay %s at the bedside could not be read.", stays[0].pk)
            return {stays[0]: Picture(origin=stays[0].origin, unreadable=refusal.problems[0].what)}
    found: Pictures = {}
    for stay in stays:
        found |= _each_if_need_be(states, [stay])
    return found


def pictures_of(states: WardStates, stays: list[Stay]) -> Pictures:
    watch = states.watch
    policy = watch.policy
    reach = minutes_read(policy)
    moments = {stay.pk: (stay.latest or stay.origin) - stay.origin + 1 for stay in stays}
    charts = {stay.pk: charted(stay, policy, moments[stay.pk] - reach, moments[stay.pk]) for stay in stays}
    records = as_records(policy, charts)
    opinions = form_opinions(watch, records, moments)

    earlier = {stay.pk: Picture.model_validate(stay.picture) for stay in stays}
    still_expected = {
        key: picture.expected
        for key, picture in earlier.items()
        if _treated_alike(picture.treatment, charts[key].treatment, moments[key] - reach)
    }
    abstraction = abstract(records, policy.definition)
    changes = interventions(records)
    expected = expectations(policy, records, abstraction, changes, moments, still_expected)
    against = contradictions(policy, abstraction, changes, expected)
    lately = trends(abstraction, records.implausible, moments)
    bodies = records.stays[list(_BODY)].to_dict("index")

    pictures = {}
    for stay in stays:
        targets = policy.definition.all_targets | own_targets(stay)
        drawings = (
            drawn(watch, one, targets.get(one.name, Target()), moments[stay.pk]) for one in lately[stay.pk]
        )
        pictures[stay] = Picture(
            origin=stay.origin,
            opinion=opinions[stay.pk],
            slips=_slips(charts[stay.pk], [name for name in _BODY if pd.isna(bodies[stay.pk][name])]),
            was_approved=states.is_approved,
            drawings=tuple(drawings),
            contradictions=tuple(against[stay.pk]),
            treatment=charts[stay.pk].treatment,
            expected=tuple(expected[stay.pk]),
            gist=earlier[stay.pk].gist,
        )
    return pictures


def _slips(chart: Charted, blank: list[str]) -> Slips:
    """A finding that was given and that the records leave `blank` is implausible, except a size of 0."""
    given = chart.treatment.findings
    implausible = {name: float(given[name]) for name in blank if given.get(name)}
    return Slips(findings=implausible, amounts=chart.amounts, inherited=chart.inherited)


def _treated_alike(before: Treatment, now: Treatment, first: int) -> bool:
    """Whether nothing has happened to the findings and the medication, except that old entries fell away."""
    given = [*now.doses, *now.boluses]
    still = [entry for entry in (*before.doses, *before.boluses) if entry[0] >= first or entry in given]
    return before.findings == now.findings and still == given


def _gist(state: BedState) -> str:
    alarms = [(alarm.name, alarm.outside, alarm.is_extreme) for alarm in state.alarms]
    causes = [hindrance.cause for hindrance in state.hindrances[:1]]
    answers = [(one.answer, one.check, one.after if one.is_advice else None) for one in state.drugs]
    return repr([alarms, causes, answers])


@transaction.atomic
def save(ward: Ward, states: WardStates, pictures: Pictures) -> None:
    """A picture that a later post has overtaken is dropped, and that post's inference takes its place."""
    Study.objects.select_for_update(no_key=True).only("pk").get(pk=ward.study_id)
    waiting = ward.stays.waiting().filter(pk__in=[stay.pk for stay in pictures])
    revisions = dict(waiting.values_list("pk", "revision"))
    for stay, picture in pictures.items():
        if revisions.get(stay.pk) == stay.revision:
            stay.inferred = stay.revision
            stay.waiting_since = timezone.now()
            stay.picture = _with_recommendation(stay, picture, states.of(stay, picture)).to_data()
            stay.save(update_fields=["inferred", "waiting_since", "picture"])


def _with_recommendation(stay: Stay, picture: Picture, shown: BedState) -> Picture:
    """Keeps what the board now shows."""
    if picture.opinion is None:
        return picture
    justified = JustifiedState.of(shown, picture.opinion, stay.pk)
    basis = Basis(**dict(justified), **dict(picture.treatment), format=FORMAT)
    gist = _gist(shown)
    kept = Recommendation.objects.create(
        stay=stay, origin=stay.origin, is_news=gist != picture.gist, packed=basis.packed()
    )
    return picture.model_copy(update={"recommendation": kept.pk, "gist": gist})
