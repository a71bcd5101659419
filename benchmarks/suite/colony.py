import numpy as np

from antloci.search import AntColony, sample_subsets


class Roulette:
    params = ([(10, 15_000), (1455, 29_101)], [1, 8])
    param_names = ("size and items", "spread of log weights")

    def setup(self, shape, spread):
        self.weights = np.random.default_rng(1).lognormal(0, spread, shape[1])

    def time_100_ants(self, shape, spread):
        sample_subsets(self.weights, shape[0], 100, seed=1, threads=1)


class Colony:
    def setup(self):
        self.value = np.random.default_rng(1).normal(size=5000)

    def search(self):
        return AntColony(5000, 10).run(lambda subsets: self.value[subsets].sum(axis=1), 300, seed=1)

    def time_additive_score(self):
        self.search()

    def track_share_of_optimum(self):
        return self.search().score / np.sort(self.value)[-10:].sum()
