"""The charts of a prediction study, drawn from its summary."""

from collections.abc import Sequence

from django.utils.text import capfirst

from ableapp.prediction.words import ARMS
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from ableapp.web import charts
from ableapp.web.charts import Chart, axis, guide, line
from learners.words.numbers import signed

WHOLE = [-0.02, 1.02]


def _arms(curves: Mapping | None) -> dict[str, Mapping]:
    """The fullest arm first, so that it has the same solid line in every chart."""
    return {ARMS[arm]: curves[arm] for arm in reversed(ARMS) if curves and curves.get(arm)}


def _score_axis(summary: Mapping, title: str, **more: object) -> Mapping:
    return axis(
        title.format("risk" if summary["is_risk"] else "score").capitalize(),
        percent=summary["is_risk"],
        **more,
    )


def _mark(threshold: float) -> Mapping:
    look = {"color": charts.GREY, "width": 1.5, "dash": "dot"}
    label = {"text": "in use", "textposition": "middle", "textangle": 0, "xanchor": "left"}
    return {
        "type": "line",
        "x0": threshold,
        "x1": threshold,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": look,
        "label": label,
    }


def threshold(summary: Mapping) -> Chart:
    curve, words = summary["curves"]["threshold"][summary["arm"]], summary["words"]
    lines = [
        line(f"Sensitivity: {words['event']} cases found", curve["threshold"], curve["sensitivity"], 0),
        line(f"Specificity: {words['non_event']} cases spared", curve["threshold"], curve["specificity"], 1),
    ]
    layout = {
        "xaxis": _score_axis(summary, "Threshold ({})", range=WHOLE),
        "yaxis": axis("", percent=True, range=WHOLE),
        "shapes": [_mark(summary["threshold"])],
        "hovermode": "x unified",
    }
    return Chart(
        "What each threshold would find and spare", lines, layout, f"For {ARMS[summary['arm']].lower()}."
    )


def roc(curves: dict[str, Mapping]) -> Chart:
    lines = [
        line(name, [1 - value for value in curve["specificity"]], curve["sensitivity"], style)
        for style, (name, curve) in enumerate(curves.items())
    ]
    layout = {
        "xaxis": axis("1 − specificity", percent=True, range=WHOLE),
        "yaxis": axis("Sensitivity", percent=True, range=WHOLE),
    }
    return Chart(
        "ROC curve", [*lines, guide("Chance", [0, 1], [0, 1])], layout, "Nearer the top left is better."
    )


def calibration(curves: Mapping) -> Chart | None:
    lines = []
    for style, (name, bins) in enumerate(curves.items()):
        x, y = [one["predicted"] for one in bins], [one["value"] for one in bins]
        errors = {
            "array": [one["high"] - one["value"] for one in bins],
            "arrayminus": [one["value"] - one["low"] for one in bins],
            "thickness": 1,
            "color": charts.BLUE,
            "visible": style == 0,
        }
        lines.append(line(name, x, y, style, mode="lines+markers", error_y=errors))
    if not lines:
        return None
    top = max(one[key] for bins in curves.values() for one in bins for key in ("predicted", "high"))
    layout = {"xaxis": axis("Predicted risk", percent=True), "yaxis": axis("Observed rate", percent=True)}
    caption = "On the dotted line, a predicted risk can be taken at its word."
    return Chart("Calibration", [*lines, guide("Ideal", [0, top], [0, top])], layout, caption)


def decision(summary: Mapping) -> Chart | None:
    if not (curve := summary["curves"].get("decision")):
        return None
    arms = _arms(
        {arm: values for arm, values in curve["arms"].items() if values != curve["all"] or arm != "baseline"}
    )
    lines = [
        line(name, curve["threshold"], values, style) for style, (name, values) in enumerate(arms.items())
    ]
    lines += [
        guide("Act on all", curve["threshold"], curve["all"], "dash"),
        guide("Act on none", curve["threshold"], curve["none"]),
    ]
    rate = summary["events"] / summary["cases"]
    layout = {
        "xaxis": axis(
            "Risk at which one would act",
            percent=True,
            range=[0, min(1, max(3 * rate, 2 * summary["threshold"]))],
        ),
        "yaxis": axis("Net benefit", range=[-0.15 * rate, 1.1 * rate]),
    }
    return Chart(
        "Decision curve", lines, layout, "A model is worth using where it lies above both grey lines."
    )


def histogram(summary: Mapping) -> Chart:
    counts, words = summary["curves"]["histogram"][summary["arm"]], summary["words"]
    steps = [
        line(
            capfirst(words[word]),
            counts["edges"],
            [*counts[side], counts[side][-1]],
            style,
            fill="tozeroy",
            line={"shape": "hv"},
        )
        for style, (side, word) in enumerate((("non_events", "non_event"), ("events", "event")))
    ]
    layout = {
        "xaxis": _score_axis(summary, "Held-out {}"),
        "yaxis": axis("Cases"),
        "shapes": [_mark(summary["threshold"])],
    }
    return Chart("Scores by outcome", steps, layout, "The less they overlap, the better.")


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


def why(parts: Sequence[Mapping], start: float, total: float, words: Mapping) -> Chart:
    """`parts` are `{"label", "value"}`, the largest first. Each bar begins where the one above it ended."""
    steps = [{"label": "Before any finding", "value": start}, *parts, {"label": "In all", "value": total}]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": list(range(len(steps))),
        "x": [step["value"] for step in steps],
        "measure": ["absolute", *["relative"] * len(parts), "total"],
        "increasing": {"marker": {"color": charts.ORANGE}},
        "decreasing": {"marker": {"color": charts.BLUE}},
        "totals": {"marker": {"color": charts.GREY}},
        "connector": {"line": {"width": 1, "color": charts.GREY}},
        "hoverinfo": "skip",
    }
    labels = [charts.text(f"{step['label'][:44]}  {signed(step['value'], 2)}") for step in steps]
    layout = {
        "yaxis": {
            "tickvals": bars["y"],
            "ticktext": labels,
            "autorange": "reversed",
            "zeroline": False,
            "showgrid": False,
        },
        "height": max(320, 60 + 26 * len(steps)),
    }
    caption = f"Plus and orange lead towards {words['event']}; minus and blue towards {words['non_event']}."
    return Chart("What moved this case's score", [bars], layout, caption)
