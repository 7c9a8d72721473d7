"""Recognising a trend that was typed as a sentence, such as "risk falls with weight"."""

import re
from dataclasses import dataclass

from kb.conditions.tokens import quote, tokenize
from kb.errors import Refusal

_LONGEST_SENTENCE = 200
_UP = (
    "rises?|rising|raises?|increases?|increased|increasing|grows?|climbs?|go(?:es)? up|worsens?"
    "|high|higher|more|greater|larger|bigger|longer|older|worse|riskier|bad"
)
_DOWN = (
    "falls?|falling|lowers?|decreases?|decreased|decreasing|drops?|declines?|reduces?|reduced|go(?:es)? down"
    "|low|less|fewer|smaller|shorter|younger|better|safer|protects?|protective|good"
)
_WAY = f"(?:{_UP}|{_DOWN})"
_RISK = r"(?:the )?(?:risk|odds|chances?|probability|likelihood|mortality)(?: of [\w ]+?)?"
_MEANS = "(?:means?|gives?|brings?|carries|predicts?|is|are|=|->|=>)"
_SENTENCES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # risk falls with (higher) weight
        rf"(?:.*? )??(?P<effect>{_WAY})(?: risk)? with (?:(?P<cause>{_WAY}) )?(?P<subject>.+)",
        # risk rises as albumin falls
        rf"{_RISK} (?:is )?(?P<effect>{_WAY}) (?:as|when) (?P<subject>.+?) (?:is |gets )?(?P<cause>{_WAY})",
        # the higher the bilirubin, the higher the risk
        rf"the (?P<cause>{_WAY}) (?P<subject>.+?),? the (?P<effect>{_WAY})(?: .*)?",
        # (low) albumin raises the risk; higher age means higher risk
        rf"(?:(?P<cause>{_WAY}) )?(?P<subject>.+?),? (?:{_MEANS} )?(?:an? )?(?P<effect>{_WAY}) {_RISK}",
        # higher bilirubin is worse
        rf"(?P<cause>{_WAY}) (?P<subject>.+?) (?:is|are) (?P<effect>{_WAY})",
    )
]
_OF_CONDITIONS = {"COMPARE", "IS", "NOT", "MISSING", "AT_LEAST", "_IN", "_BETWEEN", "_AND", "_OR", "OTHER"}


@dataclass(frozen=True)
class Trend:
    calculation: str
    raises: bool  # whether the risk rises with it

    def refusal(self, sentence: str) -> Refusal:
        """For the sentence that it was read from, where a condition or a calculation was wanted."""
        quoted = f"'{self.calculation}'" if '"' in self.calculation else f'"{self.calculation}"'
        moves, risk = ("rises", "raises") if self.raises else ("falls", "lowers")
        return Refusal(
            f"This describes a trend: the risk {moves} with {self.calculation}.",
            f'Give it as one, with no condition: trend = {quoted}, risk = "{risk}"',
            span=(0, len(sentence)),
        )


def trend_in(text: str) -> Trend | None:
    """The trend that a sentence describes, if it describes one.

    >>> trend_in("The lower the albumin, the higher the risk")
    Trend(calculation='albumin', raises=False)
    """
    sentence = " ".join(text.split()).rstrip(".!")
    if len(sentence) > _LONGEST_SENTENCE:
        return None
    for pattern in _SENTENCES:
        found = pattern.fullmatch(sentence)
        if found and (calculation := _calculation(found["subject"])):
            return Trend(calculation, raises=_is_up(found["effect"]) == _is_up(found["cause"] or "higher"))
    return None


def _is_up(word: str) -> bool:
    return re.fullmatch(_UP, word, re.IGNORECASE) is not None


def _calculation(subject: str) -> str | None:
    """Several words are taken for one name. None if the subject is a condition."""
    subject = re.sub(r"^(the|an?) ", "", subject, flags=re.IGNORECASE)
    kinds = {token.type for token in tokenize(subject)}
    if kinds & _OF_CONDITIONS:
        return None
    return quote(subject) if kinds == {"WORD"} else subject
