"""Simulated non-definitive breast biopsies, shaped like the ABLe paper's. No row is a real patient."""

import numpy as np
import pandas as pd

# The paper has 157 biopsies, 60 of them discordant with 10 cancers. The other two groups' sizes are made up.
GROUPS = {"discordant": (60, 10), "insufficient": (37, 3), "atypical or radial scar": (60, 10)}

# Each level's chance in a benign case, and in a cancer that imaging shows. They overlap widely,
# since every one of these masses looked suspicious enough for a biopsy.
FINDINGS = {
    "mass_margin": {
        "circumscribed": (0.35, 0.1),
        "obscured": (0.25, 0.2),
        "indistinct": (0.28, 0.35),
        "spiculated": (0.12, 0.35),
    },
    "mass_shape": {"oval": (0.45, 0.25), "round": (0.25, 0.15), "irregular": (0.3, 0.6)},
    "mass_density": {"low": (0.25, 0.15), "equal": (0.55, 0.45), "high": (0.2, 0.4)},
    "change": {"stable": (0.4, 0.2), "new": (0.4, 0.4), "increasing": (0.2, 0.4)},
    "breast_density": {
        "fatty": (0.1, 0.1),
        "scattered": (0.4, 0.35),
        "heterogeneous": (0.4, 0.4),
        "dense": (0.1, 0.15),
    },
    "family_history": {"no": (0.8, 0.65), "yes": (0.2, 0.35)},
}


def simulate_biopsies(seed: int = 0) -> pd.DataFrame:
    """Imaging points to cancer in the discordant group alone, as the paper's physicians surmised."""
    random = np.random.default_rng(seed)
    group = np.repeat(list(GROUPS), [size for size, _ in GROUPS.values()])
    cancer = np.concatenate([np.arange(size) < cancers for size, cancers in GROUPS.values()])
    order = random.permutation(len(group))
    group = group[order]
    cancer = cancer[order]
    shows = cancer & (group == "discordant")
    table = {
        "biopsy_id": [f"SIM-{number:03}" for number in range(1, len(group) + 1)],
        "subtype": group,
        "age": random.normal(54 + 7 * cancer, 12).clip(25, 83).round().astype(int),
    }
    for name, levels in FINDINGS.items():
        benign, malignant = (
            random.choice(list(levels), len(group), p=chances)
            for chances in np.array(list(levels.values())).T
        )
        table[name] = np.where(shows, malignant, benign)
    return pd.DataFrame(table | {"excision": np.where(cancer, "malignant", "benign")})
