"""The percentage of 8 data sets of 25 SNPs in which the published form chose exactly the true
pair, by generations (rows) and by the population of each of two islands (columns). The paper used
100 data sets, and does not give its grammar or its number of islands."""

import pandas as pd

from benchmarks.studies._genn import MODELS, search_power

TITLE = "GENN: the paper's Table 2"
POPULATIONS, GENERATIONS, DATA_SETS = (10, 20, 50, 100, 200, 500), (10, 20, 50, 100), 8


def measure():
    rows = [
        {"Model": model, "Generations": generations}
        | {
            size: search_power("published", model, 25, DATA_SETS, size, generations)["Exact"]
            for size in POPULATIONS
        }
        for model in MODELS
        for generations in GENERATIONS
    ]
    yield pd.DataFrame(rows)
