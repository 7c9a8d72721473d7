"""The vital signs and drugs that are known by name. Their limits are examples that no physician approved."""

import re
from collections.abc import Mapping

from kb.records.settings import DrugSettings, VitalSettings


def _vital(
    label: str, low: float, high: float, change: float, names: str, unit: str = "mmHg"
) -> VitalSettings:
    return VitalSettings.model_validate(
        {"label": label, "unit": unit, "plausible": (low, high), "min_change": change, "from": names.split()}
    )


VITALS = {
    "hr": _vital("Heart rate", 20, 250, 10, "hr heart_rate heartrate pulse hr_hourly", "/min"),
    "map": _vital(
        "Mean arterial pressure", 20, 200, 8, "map art_mean abp_mean mbp nibp_mean bp_mean mean_hourly"
    ),
    "sap": _vital(
        "Systolic arterial pressure", 30, 300, 12, "sap art_sys abp_sys sbp nibp_sys bp_sys sys_hourly"
    ),
    "dap": _vital(
        "Diastolic arterial pressure", 10, 180, 8, "dap art_dia abp_dia dbp nibp_dia bp_dia dia_hourly"
    ),
    "cvp": _vital("Central venous pressure", -5, 40, 3, "cvp"),
    "mpap": _vital("Mean pulmonary pressure", 3, 90, 4, "mpap pap_mean"),
    "spap": _vital("Systolic pulmonary pressure", 5, 140, 6, "spap pap_sys"),
    "dpap": _vital("Diastolic pulmonary pressure", 0, 70, 4, "dpap pap_dia"),
}
BY_CUFF = {"map": "nibp_mean", "sap": "nibp_sys", "dap": "nibp_dia"}

# These are read and drawn, and join the state only where the records hold them.
OTHER_MEASUREMENTS = {
    "co": VitalSettings(label="Cardiac output", unit="L/min", plausible=(0.5, 25)),
    "pcwp": VitalSettings(label="Pulmonary wedge pressure", unit="mmHg", plausible=(0, 60)),
    "svr": VitalSettings(label="Systemic vascular resistance", plausible=(50, 10_000)),
    "spo2": VitalSettings(label="Oxygen saturation (SpO2)", unit="%", plausible=(20, 100)),
    "sao2": VitalSettings(label="Oxygen saturation (SaO2)", unit="%", plausible=(20, 100)),
    "respiration": VitalSettings(label="Respiratory rate", unit="/min", plausible=(0, 120)),
    "temp": VitalSettings(label="Temperature"),
    "temperature": VitalSettings(label="Temperature"),
    "lactate": VitalSettings(label="Lactate"),
    "glucose": VitalSettings(label="Glucose"),
    "creatinine": VitalSettings(label="Creatinine"),
    "potassium": VitalSettings(label="Potassium"),
    "sodium": VitalSettings(label="Sodium"),
    "crp": VitalSettings(label="C-reactive protein"),
    "gcs": VitalSettings(label="Glasgow coma scale"),
}
TEMPERATURES = ("temp", "temperature")

BY_WEIGHT = "mcg/kg/min"
_DRUGS = {  # the unit, the highest plausible rate, and other names
    "noradrenaline": (BY_WEIGHT, 3, "noradrenalin norepinephrine levophed arterenol"),
    "adrenaline": (BY_WEIGHT, 3, "adrenalin epinephrine suprarenin"),
    "dobutamine": (BY_WEIGHT, 50, "dobutamin dobutrex"),
    "dopamine": (BY_WEIGHT, 60, "dopamin"),
    "nitroglycerin": (BY_WEIGHT, 20, "nitroglycerine glyceryl_trinitrate glyceroltrinitrat gtn"),
    "nifedipine": (BY_WEIGHT, 5, "nifedipin adalat"),
    "phenylephrine": (BY_WEIGHT, 15, "neosynephrine neo_synephrine"),
    "vasopressin": ("units/min", 1, "argipressin"),
    "milrinone": (BY_WEIGHT, 2, "primacor"),
    "esmolol": (BY_WEIGHT, 1000, "brevibloc"),
    "nitroprusside": (BY_WEIGHT, 15, "nipride"),
    "isoproterenol": (BY_WEIGHT, 2, "isoprenaline isuprel"),
    "nicardipine": ("mg/h", 40, "cardene"),
    "clevidipine": ("mg/h", 64, "cleviprex"),
    "diltiazem": ("mg/h", 60, "cardizem"),
    "labetalol": ("mg/min", 20, "trandate"),
}
DRUGS = {
    drug: DrugSettings.model_validate({"unit": unit, "highest": highest, "from": [drug, *names.split()]})
    for drug, (unit, highest, names) in _DRUGS.items()
}
FLUIDS = ("saline", "ringer_lactate", "albumin", "red_cells")
# Common infusions that are none of the drugs above, and so need no question.
OTHER_DRUGS = {
    *FLUIDS,
    *("propofol", "midazolam", "dexmedetomidine", "ketamine", "fentanyl", "sufentanil", "remifentanil"),
    *("morphine", "insulin", "heparin", "furosemide", "amiodarone", "hydrocortisone", "metoclopramide"),
}


def plain(name: object) -> str:
    """A name without its case and punctuation: "Heart Rate" is heart_rate."""
    return re.sub(r"\W+", "_", str(name).casefold()).strip("_")


def drug_label(drug: str) -> str:
    return drug.replace("_", " ").capitalize()


def vital_settings(name: str, chosen: Mapping[str, VitalSettings]) -> VitalSettings:
    """Any measurement's settings: the study's, laid over the defaults."""
    default = VITALS.get(name)
    if default is None:
        default = OTHER_MEASUREMENTS.get(name, VitalSettings(label=name))
        default = default.model_copy(update={"sources": (name,)})
    if name not in chosen:
        return default
    return default.model_copy(update={key: value for key, value in chosen[name] if value})


def complete_vitals(chosen: Mapping[str, VitalSettings]) -> dict[str, VitalSettings]:
    """The usual vital signs and the study's own, with defaults wherever the study sets nothing."""
    return {name: vital_settings(name, chosen) for name in (*VITALS, *chosen)}
