"""A vital sign's last hours, as the coordinates of a small drawing."""

import numpy as np

from ableapp.studies.kinds import Mapping
from learners.definition.monitoring import Target
from learners.monitoring.bedside.recent import TREND_MINUTES

_HEIGHT = 100  # of the drawing, which is a unit wide for each minute
_MARGIN = 8


def drawn(trend: Mapping, target: Target, minute: int, relevant: float | None) -> Mapping:
    """`relevant` is the smallest change that matters: the scale never makes less than that look large."""
    time, value = np.array(trend["points"]).reshape(-1, 2).T
    ends = [end for end in (target.low, target.high) if end is not None]
    shown = [*value, *ends] or [trend["value"]]
    middle, span = (max(shown) + min(shown)) / 2, max(max(shown) - min(shown), 3 * (relevant or 0), 1e-9)
    first = minute - TREND_MINUTES

    def height(values: np.ndarray | float) -> np.ndarray:
        return np.clip(_HEIGHT / 2 - (values - middle) / span * (_HEIGHT - 2 * _MARGIN), 0, _HEIGHT).round()

    # The line breaks where readings are missing; a lone reading is a dot.
    joined = np.diff(time, prepend=-np.inf) <= 2 * trend["patience"]
    steps = zip(joined.tolist(), (time - first).tolist(), height(value).tolist(), strict=True)
    top = 0 if target.high is None else int(height(target.high))
    bottom = _HEIGHT if target.low is None else int(height(target.low))
    return {key: trend[key] for key in ("name", "minute", "value", "patience")} | {
        "low": target.low,
        "high": target.high,
        "extremes": [float(f"{end:.3g}") for end in (value.min(), value.max())] if len(value) else None,
        "outside": _outside(trend["value"], target),
        "path": "".join(f"L{x:.0f} {y:.0f}" if on else f"M{x:.0f} {y:.0f}h0" for on, x, y in steps),
        "band": {"y": top, "height": bottom - top} if ends else None,
        "changes": [change | {"x": change["end"] - first} for change in trend["changes"]],
    }


def _outside(value: float, target: Target) -> str:
    if target.low is not None and value < target.low:
        return "low"
    return "high" if target.high is not None and value > target.high else ""
