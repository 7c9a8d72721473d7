"""What is unusual in the records, in sentences for the results to carry."""

from collections.abc import Iterator

from kb.records.model import Records
from kb.records.rates import IMPLAUSIBLE
from kb.records.settings import IGNORE

_STAYS_NAMED = 8


def _implausible_doses(records: Records) -> Iterator[str]:
    doses = records.doses[records.doses["unit"].str.endswith(IMPLAUSIBLE)]
    for drug, own in doses.groupby("drug", observed=True):
        keys = own["stay"].unique()
        ids = keys if records.hides_ids else records.stays.loc[keys, "stay_id"].to_numpy()
        stays = ", ".join(f"stay {one}" for one in ids[:_STAYS_NAMED])
        if len(ids) > _STAYS_NAMED:
            stays += f" and {len(ids) - _STAYS_NAMED:,} more"
        unit = own["unit"].iloc[0].removesuffix(IMPLAUSIBLE)
        yield (
            f"The rate of {drug} is implausibly high in {stays}: up to {own['rate'].max():.3g} {unit}. "
            "There the drug counts as running, but its dose is not used. Check the unit."
        )


def _left_out(records: Records) -> Iterator[str]:
    unasked = [term for term in records.terms if term.topic == "drug" and term.answered is None]
    left_out = sorted((term for term in unasked if term.known == IGNORE), key=lambda term: -term.count)
    if left_out:
        listed = "; ".join(f"{term.written} ({term.count:,})" for term in left_out)
        yield f"These infusions are not among the study's drugs, and their entries are left out: {listed}."


def notes_on(records: Records) -> list[str]:
    return [*_implausible_doses(records), *_left_out(records)]
