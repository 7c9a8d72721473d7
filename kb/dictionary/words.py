"""Words that make a cell worth a question. None of them decides how a cell is read."""

from kb.dictionary.distinct import NO_VALUE

_REDCAP = "unk, nask, asku, nav, navu, msk, ni"
_ENGLISH = (
    "unknown, unkn, missing, not known, not recorded, not available, not applicable, not done, not asked, "
    "not assessed, not measured, not tested, not stated, not reported, not documented, not specified, "
    "no data, no answer, no information, don't know, dont know, do not know, refused, declined, "
    "prefer not to say, n/k, nk, n/d, n.d., ??, ???, #null!, #value!, #ref!, #div/0!"
)
_OTHERS = (
    "unbekannt, keine angabe, k.a., fehlt, fehlend, inconnu, manquant, non renseigné, "
    "desconocido, sin datos, sconosciuto, onbekend"
)

UNKNOWN = (*NO_VALUE, *f"{_REDCAP}, {_ENGLISH}, {_OTHERS}".split(", "))
# REDCap's other codes for a gap. Alone they may be ordinary abbreviations.
REDCAP_CODES = ("INV", "NP", "QS", "QI", "TRC", "UNC", "DER", "PINF", "NINF")
# What a laboratory writes in place of a number that is too small to measure.
NOT_FOUND = ("negative", "neg", "not detected", "undetectable", "undetected", "nil", "negativ")


def means_unknown(text: str) -> bool:
    plain = " ".join(text.casefold().replace("’", "'").replace("_", " ").split())
    return plain in UNKNOWN or plain.strip("()[]<>.") in UNKNOWN
