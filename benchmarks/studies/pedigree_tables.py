"""The paper's Tables 9, 10 and 11, with sound deduction and 5% of the animals genotyped.

Table 9 is the mean of five pedigrees of the paper's sizes. Its beef pedigrees are not public, so
Holstein and Hinterwald stand in for Tables 10 and 11. Each plan meets 256 fresh loci. The colony
runs 500 iterations, by which its ranking has settled. The paper's AKP is from its own pedigrees.
"""

import pandas as pd

from antloci import pedigree
from benchmarks.studies._pedigrees import reference_pedigree

TITLE = "Pedigrees: the paper's tables"
METHODS = ("published", "random", "a-inverse-males", "a-inverse")
COLUMNS = {
    "both_known": "2 alleles known",
    "one_known": "1 allele known",
    "benefit": "Benefit",
    "akp": "AKP",
    "akg": "AKG",
    "aptg": "APTG",
}
# By method, at the frequencies 0.3 and 0.5.
PAPERS_AKP = {
    "Table 9": ((37.89, 36.29), (10.44, 10.05), (34.40, 32.94), (36.03, 34.57)),
    "Table 10": ((25.75, 23.70), (9.48, 8.84), (25.26, 23.28), (24.99, 23.02)),
    "Table 11": ((40.58, 31.36), (10.08, 9.19), (36.84, 28.83), (39.77, 30.33)),
}


def table(title, pedigrees):
    rows = []
    for method, printed in zip(METHODS, PAPERS_AKP[title], strict=True):
        for frequency, akp in zip((0.3, 0.5), printed, strict=True):
            results = []
            for seed, ped in enumerate(pedigrees):
                options = {"frequency": frequency, "seed": seed, "threads": 1}
                plan = pedigree.plan_genotyping(ped, 0.05, method, iterations=500, **options)
                result = pedigree.evaluate_plan(ped, plan, loci=256, **options)
                results.append(result.table.set_index("measure")["value"])
            means = (sum(results) / len(results))[list(COLUMNS)]
            rows.append([method, frequency, *(f"{x:,.0f}" if x > 100 else x for x in means), akp])
    return pd.DataFrame(rows, columns=[title, "Frequency", *COLUMNS.values(), "The paper's AKP"])


def measure():
    yield table("Table 9", [pedigree.simulate.pedigree(seed=seed) for seed in range(51, 56)])
    for title, name in (("Table 10", "Holstein"), ("Table 11", "Hinterwald")):
        yield f"{name}:"
        yield table(title, [reference_pedigree(name)])
