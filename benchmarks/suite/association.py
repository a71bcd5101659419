import numpy as np

from antloci import epistasis
from antloci.epistasis import simulate


class Scans:
    params = (["plain", "strata", "covariates"],)
    param_names = ("adjustment",)

    def setup(self, adjustment):
        self.data = simulate.case_control([0.1, 0.15, 0.2], 1000, missing=0.01, seed=1).genotypes
        random = np.random.default_rng(1)
        values = {
            "strata": random.integers(5, size=1000),
            "covariates": random.normal(size=(1000, 3)),
        }
        self.options = {name: values[name] for name in values if name == adjustment}
        self.options |= {"seed": 1, "threads": 1}

    def time_single_marker(self, adjustment):
        epistasis.single_marker(self.data, "status", permutations=200, **self.options)

    def time_sliding_window(self, adjustment):
        epistasis.sliding_window(self.data, "status", **self.options)

    def time_colony(self, adjustment):
        epistasis.colony_association(self.data, "status", permutations=4, **self.options)


class Colony:
    def setup(self):
        self.data = simulate.case_control(simulate.xor(), 300, seed=1)

    def search(self, method):
        return epistasis.colony_association(
            self.data.genotypes, "status", permutations=20, method=method, seed=1, threads=1
        )

    def time_published(self):
        self.search("published")

    def peakmem_default(self):
        self.search("auto")

    def track_causal_snps_found(self):
        return int(self.search("auto").significant["snp"].isin(self.data.causal).sum())


class Barcodes:
    params = (["exhaustive", "ants", "published", "iga"],)
    param_names = ("method",)

    def setup(self, method):
        risk = np.full((3, 3, 3), 0.05)
        risk[2, 2, 2] = 0.3
        self.data = simulate.case_control(risk, 23, 2000, 2000, seed=1)

    def search(self, method):
        return epistasis.find_barcodes(self.data.genotypes, "status", 6, method, seed=1, threads=1)

    def time_search(self, method):
        self.search(method)

    def track_odds_ratio_of_first(self, method):
        return float(self.search(method).table["odds_ratio"].iloc[0])
