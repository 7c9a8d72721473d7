"""Words that make a cell worth a question. None of them decides how a cell is read."""

import re

from kb.dictionary.distinct import NO_VALUE

_REDCAP = "unk, nask, asku, nav, navu, msk, ni"
_ENGLISH = (
    "unknown, unkn, missing, not known, not recorded, not available, not applicable, not done, not asked, "
    "not assessed, not measured, not tested, not stated, not reported, not documented, not specified, "
    "no data, no answer, no information, don't know, dont know, do not know, refused, declined, "
    "not obtained, not evaluated, not evaluable, not collected, not performed, not examined, not answered, "
    "not provided, not entered, not determined, not sure, unsure, unrecorded, no info, no response, pending, "
    "unable to obtain, unable to assess, declined to answer, patient refused, patient declined, "
    "prefer not to answer, "
    "prefer not to say, n/k, nk, n/d, n.d., ??, ???, #null!, #value!, #ref!, #div/0!"
)
_OTHERS = (
    "unbekannt, nicht bekannt, nicht erhoben, weiß nicht, keine angabe, k.a., fehlt, fehlend, "
    "inconnu, manquant, non renseigné, desconocido, sin datos, sconosciuto, onbekend"
)

UNKNOWN = (*NO_VALUE, *f"{_REDCAP}, {_ENGLISH}, {_OTHERS}".split(", "))
# REDCap's other codes for a gap. Alone they may be ordinary abbreviations.
REDCAP_CODES = ("INV", "NP", "QS", "QI", "TRC", "UNC", "DER", "PINF", "NINF")
# What a laboratory writes in place of a number that is too small to measure.
NOT_FOUND = ("negative", "neg", "not detected", "undetectable", "undetected", "nil", "negativ")
_CODE_IN_FRONT = re.compile(r"^-?\d+ ?[-=:,.] ?(?=[a-z])")
_BETWEEN_WORDS = re.compile(r" ?/ ?| or |, ")


def means_unknown(text: str) -> bool:
    """Also with its code, as in `99 - Unknown`, and for several such words, as in `Unknown/Not reported`."""
    plain = " ".join(text.lower().replace("’", "'").replace("_", " ").split())
    if plain in UNKNOWN:
        return True
    words = _CODE_IN_FRONT.sub("", plain).strip("()[]<>.")
    return words in UNKNOWN or all(part in UNKNOWN for part in _BETWEEN_WORDS.split(words))
