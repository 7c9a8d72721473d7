"""What a medication record's words, such as "New Bag" or "MAR Hold", do to an infusion."""

import re

import numpy as np
import pandas as pd

from kb.records import cells
from kb.records.settings import IGNORE, Action, Charting
from kb.records.terms import Choice, Interview, Term, typical_values
from kb.records.vocabulary import plain

_KNOWN_WORDS: dict[Action, str] = {
    "start": "start started infusion_started restarted resumed new_bag new_syringe",
    "rate": "rate_change rate_changed rate_verify rate_verified dose_change running infusing",
    "stop": "stop stopp stopped infusion_stopped off aus pause paused hold held end ende dc d_c discontinued",
    "bolus": "bolus",
}
_KNOWN = {word: action for action, words in _KNOWN_WORDS.items() for word in words.split()}
# Parts of words that hint at a meaning. They only choose which answer is preselected.
_HINTS: dict[Action, str] = {
    "ignore": "not_given|cancel|error|void|missed|refused|due",
    "start": "unhold|restart|resum|start|new|beg[iou]n",
    "stop": "stop|h[oe]ld|complete|finish|pause|ended|beendet|discontin|ceas|suspend|off",
    "bolus": "bolus|push",
    "rate": "rate|change|verif|titrat|increas|decreas|continu|check|hand",
}
_CHOICES = (
    Choice("rate", "The row's rate is running"),
    Choice("start", "It starts, or a new syringe takes over", "with no rate, the last one resumes"),
    Choice("stop", "The infusion stops"),
    Choice("bolus", "A single dose"),
    Choice(IGNORE, "Leave the row out"),
)


def known_action(word: str) -> Action | None:
    return _KNOWN.get(plain(word))


def likely_action(word: str) -> Action | None:
    hinted = (action for action, hints in _HINTS.items() if re.search(hints, plain(word)))
    return known_action(word) or next(hinted, None)


def read_actions(
    table: str, words: pd.Series, rates: np.ndarray, interview: Interview, *, otherwise: Action | None = None
) -> np.ndarray:
    """Each row's action, or "" where it has no word.

    `otherwise` is proposed for a word that hints at nothing.
    """
    answers = interview.settings.charting.get(table, Charting()).actions
    answers_in_any_case = {word.casefold(): action for word, action in answers.items()}
    codes, texts = cells.distinct(words)
    actions = np.full(len(texts), "", dtype=object)
    for code, rows in cells.rows_by_code(codes, len(texts)):
        if not (word := texts[code]):
            continue
        term = Term(
            "action",
            word,
            f'What does "{word}" in the table "{table}" do to an infusion?',
            ("charting", table, "actions", word),
            _CHOICES,
            len(rows),
            typical_values(rates[rows]),
            answered=answers.get(word) or answers_in_any_case.get(word.casefold()),
            known=known_action(word) or (IGNORE if interview.is_database else None),
            likely=likely_action(word) or otherwise,
        )
        actions[code] = interview.meaning(term) or "rate"
    return actions[codes]
