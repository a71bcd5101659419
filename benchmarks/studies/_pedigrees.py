"""The pedigrees that the studies share."""

import antloci
from benchmarks.harness import reference_data

FILES = {
    "simulated": "simulated_5000.csv",
    "Holstein": "holstein_pedcows.csv",
    "Hinterwald": "hinterwald_with_errors.csv",
}


def reference_pedigree(name):
    return antloci.read_pedigree(reference_data() / "pedigree" / FILES[name], repair=True)
