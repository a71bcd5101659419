"""The published form and random search on the same data sets, with two islands of the population
shown. Figures are percentages. "Exact" is the true pair and nothing else, in the network that the
folds agree on; "by test error" chooses that network as the paper does. The first rows are Table 3,
where the paper has 100% against 0 to 1%. The next show how much of that gap comes from starting
with large networks only. The last are Table 4 at 100 SNPs, where the paper has 100%."""

import pandas as pd

from benchmarks.harness import Target
from benchmarks.studies._genn import MODELS, search_power

TITLE = "GENN: the paper's Tables 3 and 4"
BOTH = ("published", "random")
COLUMNS = ("SNPs", "Data sets", "Population", "Generations", "Full trees")
DESIGNS = {
    (25, 20, 200, 50, True): BOTH,
    (25, 10, 200, 50, False): BOTH,
    (100, 3, 2000, 200, True): ("published",),
}


def measure():
    table = pd.DataFrame(
        dict(zip(COLUMNS, design, strict=True))
        | {"Model": model, "Method": method}
        | search_power(method, model, *design)
        for design, methods in DESIGNS.items()
        for model in MODELS
        for method in methods
    )
    power = table.groupby(["SNPs", "Full trees", "Method"])["Exact"].mean()
    ours, control = (power[25, True, method] for method in BOTH)
    yield Target(
        "GENN's Table 3: exactly the true pair, with full first trees only",
        "clearly (20 points) above random search",
        f"{ours:.0f}% against {control:.0f}%",
        ours >= control + 20,
    )
    yield table
