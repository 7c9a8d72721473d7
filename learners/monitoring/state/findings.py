"""A variable of the state and its value, as a physician reads them."""

from kb.dictionary import Dictionary
from learners.monitoring.state.variables import DRUG_COLUMNS, GENERAL, Wording


def plain_label(name: str, dictionary: Dictionary) -> str:
    """Its label, without the key to any codes."""
    coded = _coded(name, dictionary)
    return coded.label if coded else dictionary[name].label or name


def meaning(name: str, value: float | str | None, dictionary: Dictionary) -> str | None:
    """What a coded value stands for, such as "yes". None for a measured value, or an unknown one."""
    coded = _coded(name, dictionary)
    return coded.codes.get(value) if coded and isinstance(value, float) else None


def _coded(name: str, dictionary: Dictionary) -> Wording | None:
    """A study's own variable may have a like name, so the whole entry must be the state's."""
    candidates = [GENERAL[name]] if name in GENERAL else []
    for ending, wording in DRUG_COLUMNS.items():
        if wording.codes and name.endswith(ending):
            candidates.append(wording.of(name.removesuffix(ending).capitalize()))
    return next((one for one in candidates if one.codes and one.variable == dictionary[name]), None)
