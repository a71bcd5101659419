"""Simulate a small cross of each kind, and have R/qtl scan it. Needs Rscript with qtl."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from antloci import Cross, qtl

HERE = Path(__file__).parent
MARKERS = pd.DataFrame(
    {
        "chromosome": list("111122XXX"),
        "position": [0, 7.5, 21, 33.3, 4, 26, 2, 14.5, 31],
    },
    index=[f"m{number}" for number in range(9)],
)
LOCI = [qtl.QTL(1, 15, 0.6, 0.3), qtl.QTL("X", 20, 0.7)]
KINDS = {"backcross": "bc", "f2": "f2", "ril-self": "riself", "ril-sib": "risib", "dh": "dh"}

for seed, (kind, their_kind) in enumerate(KINDS.items()):
    options = {"missing_rate": 0.15, "error_rate": 0.01, "reverse_share": 0.4, "seed": seed}
    cross = qtl.simulate_cross(MARKERS, 120, kind, LOCI, **options)
    random = np.random.default_rng(seed)
    calls, traits = cross.calls, cross.phenotypes
    if kind == "f2":  # Two dominant markers.
        calls[np.isin(calls[:, 1], (0, 1)), 1] = 3
        calls[np.isin(calls[:, 4], (1, 2)), 4] = 4
    traits["age"] = random.normal(size=len(traits)).round(2)
    traits["trait"] = (traits["trait"] + 0.5 * traits["age"]).round(3)
    traits["sick"] = (traits["trait"] + random.normal(size=len(traits)) > 0.3).astype(int)
    Cross(kind, calls, MARKERS, traits).to_csv(HERE / f"{kind}.csv")
    subprocess.run(["Rscript", "scan.R", kind, their_kind], cwd=HERE, check=True)
