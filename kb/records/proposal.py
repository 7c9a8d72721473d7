"""The mapping that loading would use, written out."""

from collections import defaultdict

from kb.records import native
from kb.records.columns import Tables, propose_columns
from kb.records.load import survey
from kb.records.settings import IGNORE, DrugSettings, RecordSettings
from kb.records.vital_names import source_of
from kb.records.vocabulary import vital_settings

_DEFAULTS = RecordSettings()


def propose_mapping(tables: Tables, settings: RecordSettings = _DEFAULTS) -> RecordSettings:
    """The settings with every table's columns, and with each name whose meaning is settled in some `from`.

    A column that could not be told is None. MIMIC-IV's and eICU's own files have no columns to map.
    """
    ranks: defaultdict[str, dict[str, int]] = defaultdict(dict)
    products: defaultdict[str, set[str]] = defaultdict(set)
    for term in survey(tables, settings).terms:
        if term.is_open or term.settled == IGNORE:
            continue
        if term.topic == "measurement":
            source = source_of(term.written, str(term.settled), settings)
            ranks[source.vital][term.written] = source.rank
        elif term.topic == "drug":
            products[str(term.settled)].add(term.written)
    vitals = dict(settings.vitals)
    for vital, rank_of in ranks.items():
        sources = tuple(sorted(rank_of, key=rank_of.__getitem__))
        vitals[vital] = vital_settings(vital, settings.vitals).model_copy(update={"sources": sources})
    drugs = dict(settings.drugs)
    for drug, names in sorted(products.items()):
        own = drugs.get(drug, DrugSettings())
        drugs[drug] = own.model_copy(update={"sources": tuple(sorted({*own.sources, *names}))})
    columns = {} if native.recognise(tables) else propose_columns(tables, settings.columns)
    return settings.model_copy(update={"vitals": vitals, "drugs": drugs, "columns": columns})
