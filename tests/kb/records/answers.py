"""Answering the records' questions, as an intensivist would."""

from kb.doubts import merged
from kb.records import RecordSettings, load_records, survey


def settings(**keys):
    return RecordSettings.model_validate(keys)


def open_terms(tables, **keys):
    return [term for term in survey(tables, settings(**keys)).terms if term.is_open]


def asked(tables, **keys):
    """Each open question's key, with the answer that is preselected."""
    return {".".join(term.path): term.likely for term in open_terms(tables, **keys)}


def answer(term, value):
    for key in reversed(term.path):
        value = {key: value}
    return value


def confirmed(tables, **keys):
    """The records, once each preselected answer is confirmed. Without one, the answer is unknown."""
    for term in open_terms(tables, **keys):
        keys = merged(keys, answer(term, "unknown" if term.likely is None else term.likely))
    return load_records(tables, settings(**keys))
