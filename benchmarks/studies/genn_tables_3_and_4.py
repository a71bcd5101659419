"""The published form and random search on the same data sets, with two islands of the population
shown. Figures are percentages. "Exact" is the true pair and nothing else, in the network that the
folds agree on; "by test error" chooses that network as the paper does. The first rows are Table 3,
where the paper has 100% against 0 to 1%. The last are Table 4 at 100 SNPs, where it has 100%."""

import pandas as pd

from benchmarks.harness import Target
from benchmarks.studies._genn import MODELS, search_power

TITLE = "GENN: the paper's Tables 3 and 4"
BOTH = ("published", "random")
# SNPs, data sets, population, generations
DESIGNS = {(25, 30, 200, 50): BOTH, (100, 15, 200, 50): BOTH, (100, 3, 2000, 200): BOTH[:1]}


def measure():
    table = pd.DataFrame(
        dict(zip(("SNPs", "Data sets", "Population", "Generations"), design, strict=True))
        | {"Model": model, "Method": method}
        | search_power(method, model, *design)
        for design, methods in DESIGNS.items()
        for model in MODELS
        for method in methods
    )
    for n_snps, rows in table[table["Population"] == 200].groupby("SNPs"):
        ours, control = rows.groupby("Method")["Exact"].mean()[list(BOTH)]
        yield Target(
            f"Published GENN at {n_snps} SNPs: exactly the true pair",
            "clearly (20 points) above random search",
            f"{ours:.0f}% against {control:.0f}%",
            ours >= control + 20,
        )
    yield table
