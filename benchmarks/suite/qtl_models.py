"""Pareto fronts, the extinction search and multi-QTL models."""

import numpy as np

from antloci import qtl, search

LOCI = [qtl.QTL(1, 30, 0.8), qtl.QTL(1, 70, -0.8), qtl.QTL(2, 50, 0.8), qtl.QTL(3, 20)]


class Pareto:
    params = (((100_000, 2), (20_000, 4)),)
    param_names = ("points_and_objectives",)

    def setup(self, shape):
        self.points = np.random.default_rng(0).random(shape)

    def time_ranks(self, shape):
        search.pareto_ranks(self.points, threads=1)

    def time_dominance_count(self, shape):
        search.dominance_count(self.points, threads=1)


class Extinction:
    def setup(self):
        self.items = np.vstack([np.random.default_rng(0).random((1000, 2)) * [1, -1], [0, 0]])

    def time_knapsack(self):
        search.ExtinctionSearch(1000, 15).run(lambda rows: self.items[rows].sum(axis=1), seed=1)


class Models:
    params = (("backcross", "f2"),)
    param_names = ("kind",)

    def setup(self, kind):
        self.cross = qtl.simulate_cross(qtl.even_map(9), 250, kind, LOCI, seed=1)

    def search(self, **options):
        return qtl.search_models(self.cross, "trait", seed=1, threads=1, **options)

    def time_default(self, kind):
        self.search()

    def time_epistasis(self, kind):
        self.search(epistasis=True)

    def time_published(self, kind):
        self.search(method="published")

    def track_r2_of_the_largest_model(self, kind):
        return self.search().table["r2"].iloc[-1]

    track_r2_of_the_largest_model.unit = "share of variance"


class DenseMap:
    def setup(self):
        markers, pair = qtl.even_map(20, 99.6, 0.4), [qtl.Epistasis(2, 3, 2.0)]
        self.cross = qtl.simulate_cross(markers, 200, "backcross", LOCI, pair, seed=1)

    def time_5000_markers(self):
        qtl.search_models(self.cross, "trait", seed=1, threads=1)

    def peakmem_5000_markers_with_epistasis(self):
        qtl.search_models(self.cross, "trait", epistasis=True, permutations=119, seed=1, threads=1)
