"""Numbers that can be read, but lie so far from the others that they may be a code or in another unit."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kb.dictionary.distinct import as_text
from kb.dictionary.questions.wording import about, as_missing, counted, quoted
from kb.dictionary.variable import Variable
from kb.dictionary.words import means_unknown
from kb.doubts import Answer, Question, Settings

_MOST_CODES = 6
CODE = re.compile(r"-1|-?(?:9+[6-9]?|8{2,}|7{2,}|6{3,}|9{2,}\.9+)|-[78]|-1000*")
_EARLIEST_DATE = np.datetime64("1900-01-01", "us")
_LATEST_DATE = np.datetime64("2999-01-01", "us")
_FAR_IN_TIME = pd.Timedelta(days=3650)
_BODY_TEMPERATURES = {"°C": (30, 44), "°F": (86, 111)}


def far_value_questions(values: np.ndarray, variable: Variable, name: str) -> Iterator[Question]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    accepted = {float(text) for text in variable.accept if re.fullmatch(r"-?\d+(\.\d+)?", text)}
    doubted: list[float] = []
    for code, label in variable.labelled.items():
        present = distinct == (float(code) if re.fullmatch(r"-?\d+(\.\d+)?", code) else np.nan)
        if present.any() and float(code) not in accepted:
            doubted.append(float(code))
            yield label_question(code, label, int(counts[present][0]), name)
    if variable.plausible:
        return
    unlabelled = ~np.isin(distinct, doubted)
    distinct, counts = distinct[unlabelled], counts[unlabelled]
    is_code = _far_codes(distinct, counts)
    rest = distinct[~is_code]
    for code, count in zip(distinct[is_code], counts[is_code], strict=True):
        if code not in accepted:
            yield _code_question(_written(code), int(count), rest, name)
    if not (variable.one_unit or variable.other_unit):
        positive = ~is_code & (distinct > 0)
        yield from _other_unit_question(distinct[positive], counts[positive], variable, name)


def placeholder_date_question(
    cells: pd.Series, dates: pd.Series, variable: Variable, name: str
) -> Question | None:
    """Databases write 1900-01-01, 1970-01-01 or 9999-12-31 where they have no date."""
    is_placeholder = (dates <= _EARLIEST_DATE) | (dates >= _LATEST_DATE)
    is_placeholder |= dates.isin(_far_turns_of_the_year(dates[~is_placeholder]))
    written = as_text(cells[is_placeholder]).str.strip()
    written = written[~written.isin(variable.accept)]
    if len(written) < 2 or written.nunique() > 2:  # one is a note, and many different ones are simply old
        return None
    texts = written.unique().tolist()
    text = f'"{name}" is {quoted(texts)} in {counted(len(written))}. Is that a real date?'
    return about(name, "far_code", text, [as_missing(texts), Answer("a real date", {"accept": [*texts]})], 0)


def _far_turns_of_the_year(dates: pd.Series) -> list[pd.Timestamp]:
    """The first and the last date, if it starts or ends a year and lies far from all the others."""
    ends = [end for end in (dates.min(), dates.max()) if end.is_year_start or end.is_year_end]
    if not ends:
        return []
    rest = dates[~dates.isin(ends)]
    margin = max(_FAR_IN_TIME, (rest.max() - rest.min()) / 2)
    return [end for end in ends if end < rest.min() - margin or end > rest.max() + margin]


def _written(value: float) -> str:
    return f"{value:.10g}"


def _as_value(code: str) -> Answer:
    return Answer("a real value", {"accept": [code]})


def label_question(code: str, label: str, cases: int, name: str) -> Question:
    text = f'In "{name}", the file labels {code} as "{label}" ({counted(cases)}). What is it?'
    likely = 0 if means_unknown(label) else 1
    return about(name, "labelled", text, [as_missing([code]), _as_value(code)], likely)


def _code_question(code: str, cases: int, rest: np.ndarray, name: str) -> Question:
    text = (
        f'"{name}" is {code} in {counted(cases)}, far from all its other values '
        f"({_written(rest[0])} to {_written(rest[-1])}). What does {code} mean?"
    )
    return about(name, "far_code", text, [as_missing([code]), _as_value(code)], likely=0)


def _far_codes(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Values such as -1, 99 and 999 at either end, set apart from the others."""
    is_code = np.zeros(len(distinct), dtype=bool)
    for places in (range(len(distinct)), range(len(distinct) - 1, -1, -1)):
        for place in places[:_MOST_CODES]:
            text = _written(distinct[place])
            ends_a_scale = text in ("7", "8") and (distinct[-1] == 9 or _is_scale(distinct[:place]))
            recurs = counts[place] > 2 and len(distinct) > 10 and text.lstrip("-").isdigit()
            if not (CODE.fullmatch(text) or ends_a_scale or (recurs and _stands_alone(distinct, place))):
                break
            is_code[place] = True
    # A value that only looks like a code joins the rest, and may bring the next one near.
    while is_code.any() and not is_code.all():
        rest = distinct[~is_code]
        near = [at for at in np.flatnonzero(is_code) if not _is_far(distinct[at], counts[at], rest)]
        if not near:
            return is_code
        is_code[near] = False
    return np.zeros_like(is_code)


def _is_scale(distinct: np.ndarray) -> bool:
    """Every whole number from 0 or 1 up to some last one."""
    return len(distinct) > 1 and distinct[0] in (0, 1) and bool((np.diff(distinct) == 1).all())


def _stands_alone(distinct: np.ndarray, place: int) -> bool:
    """An end value that is the only negative one, or beyond a gap wider than the range of the others."""
    if place == 0 and distinct[0] < 0 < distinct[1]:
        return True
    rest = np.delete(distinct, place)
    return bool(max(rest[0] - distinct[place], distinct[place] - rest[-1]) > rest[-1] - rest[0])


def _is_far(code: float, cases: int, rest: np.ndarray) -> bool:
    if rest[0] < code < rest[-1] or (len(rest) < 2 and 0 <= code < 99):
        return False
    spread = rest[-1] - rest[0]
    if cases == 1 and not spread == len(rest) - 1 == 1:  # one far value is a note, unless beside 0 and 1
        return False
    if code < 0 <= rest[0]:
        return True
    gap = max(rest[0] - code, code - rest[-1])
    if cases > 2 and gap > 2 and _is_scale(rest) and code < 10:  # 9 beside a scale of 0 to 6
        return True
    return gap >= spread / (4 if abs(code) > 100 else 2 if abs(code) > 10 else 1)


def _other_unit_question(
    distinct: np.ndarray, counts: np.ndarray, variable: Variable, name: str
) -> Iterator[Question]:
    """Two groups of values, with a wider gap between them than either's own spread explains."""
    if len(distinct) < 6:
        return
    cut = int(np.diff(np.log(distinct)).argmax()) + 1
    low, high = distinct[:cut], distinct[cut:]
    is_high = counts[cut:].sum() <= counts[:cut].sum()
    usual, other = (low, high) if is_high else (high, low)
    is_temperature = _within(low, "°C") and _within(high, "°F")
    cases = int(counts[cut:].sum() if is_high else counts[:cut].sum())
    if cases < 2 or not (is_temperature or (len(usual) >= 5 and len(other) >= 2 and _lie_apart(low, high))):
        return
    side = "above" if is_high else "below"
    threshold = float(f"{np.sqrt(low[-1] * high[0]):.2g}")
    if is_temperature:
        own, foreign = ("°C", "°F") if is_high else ("°F", "°C")
        sets: Settings = {"unit": own, "other_unit": {side: threshold, "unit": foreign}}
        convert = Answer(f"they are in {foreign}", sets, f"they are converted to {own}")
    else:
        convert = Answer(
            "they are in another unit: multiply them by",
            {"other_unit": {side: threshold, "times": 0}},
            entry=("other_unit", "times"),
        )
    text = (
        f'"{name}" lies between {_written(usual[0])} and {_written(usual[-1])}, but in {counted(cases)} '
        f"it is {' to '.join(dict.fromkeys(map(_written, other[[0, -1]])))}. Is that another unit?"
    )
    answers = [convert, Answer("all are in the same unit", {"one_unit": True})]
    yield about(name, "other_unit", text, answers, 0 if is_temperature else None)


def _within(values: np.ndarray, unit: str) -> bool:
    lowest, highest = _BODY_TEMPERATURES[unit]
    return bool(((values >= lowest) & (values <= highest)).mean() > 0.9)


def _lie_apart(low: np.ndarray, high: np.ndarray) -> bool:
    spread = max(np.ptp(np.quantile(np.log(group), [0.25, 0.75])) for group in (low, high))
    gap = np.log(high[0] / low[-1])
    # The long tails of two large groups narrow the gap, but leave their middles as far apart.
    middles_apart = min(len(low), len(high)) >= 10 and np.log(np.median(high) / np.median(low)) > 4 * spread
    return bool(gap > np.log(2.5) and (gap > 2.5 * spread or middles_apart))
