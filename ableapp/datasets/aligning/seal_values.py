"""If `hospital is south` seals cases, a row that says "South Clinic" must not be shown unasked."""

from collections.abc import Collection, Mapping

import pandas as pd

from kb.dictionary import Variable
from kb.dictionary.distinct import BLANKS
from kb.dictionary.inference import infer_variable
from kb.dictionary.levels import finder, fold
from kb.doubts import Answer, Question
from kb.errors import Refusal

_OFFERED = 8
_LISTED = 20
_SAMPLE = 2000


def respelt(cells: pd.Series, spellings: Mapping[str, str]) -> pd.Series:
    texts = cells.str.strip()
    return cells.mask(texts.isin(list(spellings)), texts.map(spellings))


def value_questions(
    old: pd.Series, new: pd.Series, variable: Variable, *, sealed_keys: pd.Index, settled: Collection[str]
) -> list[Question]:
    """About each value of a sealing column that the study has not had. No count is given away."""
    if infer_variable(old.iloc[:: max(1, len(old) // _SAMPLE)], variable).type in ("number", "date"):
        return []  # the rule reads them, however they are written, or refuses
    commonest = [old[old.index.isin(sealed_keys)].value_counts(), old.value_counts()]
    known = [*dict.fromkeys(text.strip() for counts in commonest for text in counts.index)]
    known = [text for text in known if text not in BLANKS]
    described = [*variable.replace, *variable.codes, *variable.missing, *(variable.levels or ())]
    find = finder([*known, *described, *settled])
    texts = new.drop_duplicates().str.strip().unique()
    unknown = [text for text in texts if text not in BLANKS and find(text) is None][:_LISTED]
    offered = {text: variable.codes.get(text, text) for text in known[:_OFFERED]}
    return [_question(str(old.name), text, offered, unknown) for text in unknown]


def _question(column: str, text: str, offered: dict[str, str], unknown: list[str]) -> Question:
    words = (
        f"Cases are sealed by “{column}”, which has the new value “{text[:60]}”. "
        "Is that another spelling of a value that the study has?"
    )
    answers = [
        Answer(f"it is “{shown}”", {"respelt": {column: {text: known}}}) for known, shown in offered.items()
    ]
    answers.append(Answer("it is a value of its own", {"respelt": {column: {text: text}}}))
    if others := [f"“{other[:60]}”" for other in unknown if other != text]:
        words += f" Also new: {', '.join(others)}."
        answers.append(
            Answer("all are values of their own", {"respelt": {column: {one: one for one in unknown}}})
        )
    return Question("sealing_value", words, tuple(answers))


def refuse_exchanged_codes(column: str, declared: Variable, stated: Variable) -> None:
    """The rule is tried before the file's codes are taken up, so it would seal the wrong cases."""
    ours = {fold(level): code for code, level in stated.codes.items()}
    for code, level in declared.codes.items():
        if code in stated.codes and ours.get(fold(level), code) != code:
            raise Refusal(
                f"Cases are sealed by “{column}”, in which this file writes “{level}” as {code}, "
                f"and the study as {ours[fold(level)]}.",
                "Export it with the same codes as before.",
            )
