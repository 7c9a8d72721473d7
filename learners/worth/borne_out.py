"""Do the cases bear the advice out? One answer for the whole of it."""

from collections import Counter
from collections.abc import Sequence
from math import exp, log
from typing import Literal

from kb.frozen import Result
from learners.worth.verdicts import FairVerdict, Standing

CONVINCING = log(5)
OVERWHELMING = log(1000)
NAMED_PIECES = 3

Answer = Literal["yes", "partly", "no", "too_few"]
_LEADS: dict[Answer, str] = {
    "yes": "The cases bear the advice out.",
    "partly": "The cases bear the advice out in part.",
    "no": "The cases do not bear the advice out.",
    "too_few": "These cases are too few to bear the advice out, or to refute it.",
}


class BorneOut(Result):
    answer: Answer
    sentence: str
    pieces_sentence: str  # the verdicts, counted
    evidence_sentence: str  # the Bayes factor in words
    log_bayes_factor: float  # natural; above 0, the outcomes are likelier with the advice believed


def borne_out(log_bayes_factor: float, verdicts: Sequence[FairVerdict]) -> BorneOut:
    answer = _answer(log_bayes_factor, Counter(verdict.standing for verdict in verdicts))
    sentence = _LEADS[answer]
    if answer == "yes" and any(verdict.standing == "contradicted" for verdict in verdicts):
        sentence = "The cases bear the advice out on the whole."
    elif answer == "partly" and all(verdict.standing == "supported" for verdict in verdicts):
        sentence = "The cases bear out the direction of the advice, if not its stated strength."
    return BorneOut(
        answer=answer,
        sentence=sentence,
        pieces_sentence=count_verdicts(verdicts),
        evidence_sentence=_evidence_sentence(log_bayes_factor, answer),
        log_bayes_factor=log_bayes_factor,
    )


def _answer(log_bayes_factor: float, counts: Counter[Standing]) -> Answer:
    """Many cases can refute advice as a whole for one wrong piece, so the verdicts have a say too."""
    if log_bayes_factor > CONVINCING:
        return "yes"
    supported = counts["supported"]
    is_more_than_chance = supported >= 2 or 2 * supported >= counts.total()
    if is_more_than_chance and supported >= counts["contradicted"]:
        return "partly"
    is_refuted = counts["contradicted"] > supported or not counts["too_few"]
    return "no" if is_refuted or log_bayes_factor < -CONVINCING else "too_few"


def count_verdicts(verdicts: Sequence[FairVerdict]) -> str:
    """Such as: Of its 8 pieces, 7 are supported and 1 is contradicted (“Age”)."""
    counts = Counter(verdict.standing for verdict in verdicts)
    pieces = "its one piece" if len(verdicts) == 1 else f"its {len(verdicts):,} pieces"
    if counts["too_few"] == len(verdicts):
        return f"There are too few cases to judge {'' if len(verdicts) == 1 else 'any of '}{pieces} singly."
    if counts["supported"] == len(verdicts) > 1:
        return f"Each of {pieces} is supported."
    parts = []
    if supported := counts["supported"]:
        parts.append(f"{supported:,} {_is_or_are(supported)} supported")
    if contradicted := counts["contradicted"]:
        names = [f"“{verdict.name}”" for verdict in verdicts if verdict.standing == "contradicted"]
        named = f" ({', '.join(names)})" if contradicted <= NAMED_PIECES else ""
        parts.append(f"{contradicted:,} {_is_or_are(contradicted)} contradicted{named}")
    if little := counts["little_effect"]:
        parts.append(f"{little:,} {'has' if little == 1 else 'have'} little or no effect")
    if too_few := counts["too_few"]:
        parts.append(f"{too_few:,} would need more cases to tell")
    if len(verdicts) == 1:
        return f"Its one piece {parts[0].removeprefix('1 ')}."
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"Of {pieces}, {listed}."


def _is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def _evidence_sentence(log_bayes_factor: float, answer: Answer) -> str:
    size = abs(log_bayes_factor)
    if size < log(1.5):
        sentence = "The outcomes are about as likely whether the advice as a whole is believed or ignored."
    else:
        times = "over 1,000" if size > OVERWHELMING else f"about {float(f'{exp(size):.2g}'):,g}"
        likelier, other = ("believed", "ignored") if log_bayes_factor > 0 else ("ignored", "believed")
        sentence = (
            f"The outcomes are {times} times likelier if the advice as a whole is {likelier} "
            f"than if it is {other}."
        )
    if answer == "partly":
        return f"{sentence} One wrong piece, or a misjudged strength, counts against the whole."
    return sentence
