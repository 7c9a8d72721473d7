"""The sentence and the few figures that open every account of a result."""

from collections.abc import Callable, Mapping
from typing import Any

from learners.metrics.estimates import Report
from learners.monitoring.learning.training import BASELINE

Summary = Mapping[str, Any]


def headline(summary: Summary) -> str:
    """Such as: Gives the doctor's direction for 972 of 1,357 dose changes (72%; mean pressure alone, 70%),
    and the records contradict 310 of 3,100 expected effects (10%)."""
    direction, effects = _pooled(summary["direction"]), _contradicted(summary)
    learned = "No drug has enough changes to learn their direction"
    if direction["of"]:
        learned = (
            f"Gives the doctor's direction for {direction['count']:,} of {direction['of']:,} dose changes "
            f"({direction['value']:.0%}; mean pressure alone, {direction[BASELINE]:.0%})"
        )
    if not effects["of"]:
        return f"{learned}, and no expected effect could be assessed."
    share = "<1%" if 0 < effects["value"] < 0.01 else f"{effects['value']:.0%}"
    found = f"{effects['count']:,} of {effects['of']:,} expected effects ({share})"
    return f"{learned}, and the records contradict {found}."


def key_figures(summary: Summary) -> list[Report]:
    """Four shares, each with its counts, the baseline to hold it against, and which way is `better`."""
    direction, timing = _pooled(summary["direction"]), _pooled(summary["intervention"])
    bedside, chance = summary["bedside"] or {}, summary["conflicts"]["total"]["chance"] or {}
    foreseen = bedside.get("foreseen", {"value": None, "count": 0, "of": 0})
    baselines = (timing["commonest"], "the commonest answer"), (timing[BASELINE], "mean pressure alone")
    stronger = max(baselines, key=lambda baseline: baseline[0] or 0)
    rows = [
        ("direction", "Right direction", direction, direction[BASELINE], "mean pressure alone", "higher"),
        ("intervention", "Same as the doctor", timing, *stronger, "higher"),
        ("foreseen", "Changes foreseen", foreseen, bedside.get("chance"), "chance", "higher"),
        (
            "contradicted",
            "Effects contradicted",
            _contradicted(summary),
            chance.get("contradictory"),
            "chance",
            "lower",
        ),
    ]
    return [
        {"key": key, "label": label, "baseline": baseline, "baseline_label": words, "better": better}
        | {name: found[name] for name in ("value", "count", "of")}
        for key, label, found, baseline, words, better in rows
    ]


def _contradicted(summary: Summary) -> Report:
    return summary["conflicts"]["total"]["rates"]["contradictory"]


def _pooled(by_drug: Summary) -> Report:
    learned = [figures for figures in by_drug.values() if not figures["too_few"]]
    of = sum(figures["n"] for figures in learned)

    def share(count: Callable[[Report], int]) -> float | None:
        return sum(map(count, learned)) / of if of else None

    return {
        "of": of,
        "count": sum(figures["interval"]["count"] for figures in learned),
        "value": share(lambda figures: figures["interval"]["count"]),
        BASELINE: share(lambda figures: figures[BASELINE]["interval"]["count"]),
        "commonest": share(lambda figures: figures["commonest"]["count"]),
    }
