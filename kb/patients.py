"""The one meaning of "the same patient", for seals, folds, intervals and validations alike."""

import numpy as np
import pandas as pd

from kb.dictionary.distinct import BLANKS


def recognisable(ids: pd.Series) -> pd.Series:
    """Ids in a form that survives a spreadsheet, which makes 7 or 7.0 of 007. Blank where there is none.

    It is for keeping patients apart from a model, where to take two for one is the safe mistake.

    >>> recognisable(pd.Series(["007", "7.0", " A1", None])).tolist()
    ['7', '7', 'a1', '']
    """
    text = ids.astype("str").fillna("").str.strip().str.lower()
    without_zeros = text.str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)
    return without_zeros.mask(text.isin(BLANKS), "")


def is_among(ids: pd.Series, others: pd.Series) -> pd.Series:
    """As `ids.isin(others)`, but quick for many texts, which pandas converts one by one.

    >>> is_among(pd.Series(["7", "12", None]), pd.Series(["12", "9"])).tolist()
    [False, True, False]
    """
    codes, _ = pd.factorize(pd.concat([ids, others], ignore_index=True))
    return pd.Series(np.isin(codes[: len(ids)], codes[len(ids) :]), ids.index)


def patient_codes(ids: pd.Series) -> np.ndarray:
    """A number from 0 for each patient, however the id is spelt; -1 where it is missing.

    Patients are numbered in the order of their ids, so that the order of the rows does not affect the folds.

    >>> patient_codes(pd.Series(["7", "12", "007"])).tolist()
    [0, 1, 0]
    """
    spelling_of_case, spellings = pd.factorize(ids, sort=True)
    patient_of_spelling, _ = pd.factorize(recognisable(pd.Series(spellings)))
    return np.append(patient_of_spelling, -1)[spelling_of_case]
