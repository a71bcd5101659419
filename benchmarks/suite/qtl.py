"""QTL scans and experiment design."""

import tempfile
from pathlib import Path

import numpy as np

import antloci
from antloci import qtl

LOCI = [qtl.QTL(2, 33, 0.5, 0.2)]
SERIAL = {"seed": 1, "threads": 1}


class Scans:
    def setup(self):
        markers = qtl.even_map(10, 100, 5, x=True)
        self.cross = qtl.simulate_cross(markers, 300, "f2", LOCI, missing_rate=0.05, seed=1)
        self.traits = np.random.default_rng(1).normal(size=(300, 500))

    def time_probabilities(self):
        qtl.genotype_probabilities(self.cross, threads=1)

    def time_haley_knott(self):
        qtl.scan(self.cross, "trait", **SERIAL)

    def time_em(self):
        qtl.scan(self.cross, "trait", "em", permutations=10, **SERIAL)

    def time_binary(self):
        qtl.scan(self.cross, self.traits[:, 0] > 0, permutations=10, **SERIAL)

    def time_many_traits(self):
        qtl.scan(self.cross, self.traits, permutations=0, **SERIAL)

    def time_pairs(self):
        qtl.scan_pairs(self.cross, "trait", step=4, permutations=32, **SERIAL)

    def peakmem_haley_knott(self):
        qtl.scan(self.cross, "trait", **SERIAL)

    def track_position_error(self):
        return abs(qtl.scan(self.cross, "trait", **SERIAL).peaks()["position"][0] - 33)

    track_position_error.unit = "cM"


class Reading:
    def setup(self):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "cross.csv")
        qtl.simulate_cross(qtl.even_map(20, 100, 1), 500, seed=1).to_csv(self.path)

    def teardown(self):
        self.folder.cleanup()

    def time_read_cross(self):
        antloci.read_cross(self.path)


class Design:
    def time_simulate_design(self):
        qtl.simulate_design(300, 10, 0.2, 0.5, 0.25, replicates=50, **SERIAL)

    def time_plan_experiment(self):
        qtl.plan_experiment(0.1, chromosomes=10, spacing=10, replicates=200, **SERIAL)
