"""Finding marks, and how often physicians agreed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.db.models import QuerySet

from ableapp.bedside.models import Mark
from kb.frozen import Frozen
from learners.metrics.patients import Patients
from learners.metrics.rates import Rate, rate


class MarkFilter(Frozen):
    """What is None lets every mark through."""

    ward: int | None = None  # its number
    release: int | None = None
    drug: str | None = None
    author: str | None = None  # a name
    agrees: bool | None = None

    def applied_to(self, marks: QuerySet[Mark]) -> QuerySet[Mark]:
        asked = {
            "ward__number": self.ward,
            "ward__release__number": self.release,
            "drug": self.drug,
            "author__name": self.author,
            "agrees": self.agrees,
        }
        return marks.filter(**{field: value for field, value in asked.items() if value is not None})


@dataclass(frozen=True)
class Agreement:
    overall: Rate
    by_drug: dict[str, Rate]


def agreement(marks: QuerySet[Mark]) -> Agreement:
    """The intervals allow for several marks on one stay."""
    rows = pd.DataFrame(
        marks.values_list("drug", "agrees", "recommendation__stay"), columns=["drug", "agrees", "stay"]
    )
    agrees = rows["agrees"].to_numpy(bool)
    stays = Patients(rows["stay"], len(rows))
    by_drug = {
        drug: rate(agrees, (rows["drug"] == drug).to_numpy(), stays) for drug in sorted(set(rows["drug"]))
    }
    return Agreement(rate(agrees, np.ones(len(rows), bool), stays), by_drug)
