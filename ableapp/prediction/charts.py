"""The charts of a prediction study, drawn from its summary."""

from collections.abc import Sequence
from typing import TypeVar

from django.utils.text import capfirst

from ableapp.prediction.words import ARMS
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from ableapp.web.charts import Axis, Chart, Landmark, Line, Marker, Step, Waterfall, guide, pen
from learners.words.numbers import signed

WHOLE = (-0.02, 1.02)
Curve = TypeVar("Curve")


def _arms(curves: dict[str, Curve] | None) -> dict[str, Curve]:
    """The fullest arm first, so that it has the same solid line in every chart."""
    return {ARMS[arm]: curves[arm] for arm in reversed(ARMS) if curves and curves.get(arm)}


def _score_word(summary: Mapping) -> str:
    return "risk" if summary["is_risk"] else "score"


def threshold(summary: Mapping) -> Chart:
    curve = summary["curves"]["threshold"][summary["arm"]]
    words = summary["words"]
    found = f"Sensitivity: {words['event']} cases found"
    spared = f"Specificity: {words['non_event']} cases spared"
    return Chart(
        "What each threshold would find and spare",
        x=Axis(f"Threshold ({_score_word(summary)})", WHOLE, percent=summary["is_risk"]),
        y=Axis(range=WHOLE, percent=True),
        lines=[
            Line(found, curve["threshold"], curve["sensitivity"], pen(0)),
            Line(spared, curve["threshold"], curve["specificity"], pen(1)),
        ],
        landmarks=[Landmark(summary["threshold"], "in use")],
        caption=f"For {ARMS[summary['arm']].lower()}.",
        shares_tooltip=True,
    )


def roc(curves: dict[str, Mapping]) -> Chart:
    lines = [
        Line(name, [1 - value for value in curve["specificity"]], curve["sensitivity"], pen(position))
        for position, (name, curve) in enumerate(curves.items())
    ]
    return Chart(
        "ROC curve",
        x=Axis("1 − specificity", WHOLE, percent=True),
        y=Axis("Sensitivity", WHOLE, percent=True),
        lines=[*lines, guide("Chance", [0, 1], [0, 1])],
        caption="Nearer the top left is better.",
    )


def calibration(curves: Mapping) -> Chart | None:
    lines = [
        Line(
            name,
            x=[one["predicted"] for one in bins],
            y=[one["value"] for one in bins],
            pen=pen(position),
            marker=Marker(),
            intervals=[(one["low"], one["high"]) for one in bins] if position == 0 else (),
        )
        for position, (name, bins) in enumerate(curves.items())
    ]
    if not lines:
        return None
    top = max(one[key] for bins in curves.values() for one in bins for key in ("predicted", "high"))
    return Chart(
        "Calibration",
        x=Axis("Predicted risk", percent=True),
        y=Axis("Observed rate", percent=True),
        lines=[*lines, guide("Ideal", [0, top], [0, top])],
        caption="On the dotted line, a predicted risk can be taken at its word.",
    )


def decision(summary: Mapping) -> Chart | None:
    if not (curve := summary["curves"].get("decision")):
        return None
    arms = _arms(
        {arm: values for arm, values in curve["arms"].items() if values != curve["all"] or arm != "baseline"}
    )
    lines = [
        Line(name, curve["threshold"], values, pen(position))
        for position, (name, values) in enumerate(arms.items())
    ]
    lines += [
        guide("Act on all", curve["threshold"], curve["all"], "dash"),
        guide("Act on none", curve["threshold"], curve["none"]),
    ]
    rate = summary["events"] / summary["cases"]
    highest_risk = min(1, max(3 * rate, 2 * summary["threshold"]))
    return Chart(
        "Decision curve",
        x=Axis("Risk at which one would act", (0, highest_risk), percent=True),
        y=Axis("Net benefit", (-0.15 * rate, 1.1 * rate)),
        lines=lines,
        caption="A model is worth using where it lies above both grey lines.",
    )


def histogram(summary: Mapping) -> Chart:
    counts = summary["curves"]["histogram"][summary["arm"]]
    words = summary["words"]
    steps = [
        Line(
            capfirst(words[word]),
            x=counts["edges"],
            y=[*counts[side], counts[side][-1]],
            pen=pen(position),
            is_stepped=True,
            is_filled=True,
        )
        for position, (side, word) in enumerate((("non_events", "non_event"), ("events", "event")))
    ]
    return Chart(
        "Scores by outcome",
        x=Axis(f"Held-out {_score_word(summary)}", percent=summary["is_risk"]),
        y=Axis("Cases"),
        lines=steps,
        landmarks=[Landmark(summary["threshold"], "threshold")],
        caption="The less they overlap, the better.",
    )


def statistics(summary: Mapping) -> list[Chart]:
    curves = summary["curves"]
    drawn = [
        roc(_arms(curves["roc"])),
        calibration(_arms(curves["calibration"])),
        decision(summary),
        histogram(summary),
    ]
    return list(filter(None, drawn))


def compared(iterations: Sequence[Iteration]) -> list[Chart]:
    def curves(name: str) -> dict[str, Mapping]:
        found = {
            one.label or str(one): (one.summary["curves"][name] or {}).get(one.summary["arm"])
            for one in iterations
        }
        return {label: curve for label, curve in found.items() if curve}

    return list(filter(None, [roc(curves("roc")), calibration(curves("calibration"))]))


def _step(label: str, value: float) -> Step:
    return Step(f"{label[:44]}  {signed(value, 2)}", value)


def why(parts: Sequence[Mapping], start: float, total: float, words: Mapping) -> Waterfall:
    """`parts` are `{"label", "value"}`, the largest first."""
    caption = f"Plus and orange lead towards {words['event']}; minus and blue towards {words['non_event']}."
    return Waterfall(
        "What moved this case's score",
        start=_step("Before any finding", start),
        changes=[_step(part["label"], part["value"]) for part in parts],
        total=_step("In all", total),
        caption=caption,
    )
