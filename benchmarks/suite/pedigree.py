"""Pedigrees: reading, relationships, plans and inference, on one thread."""

import tempfile
from pathlib import Path

import numpy as np

import antloci
from antloci import pedigree


class Records:
    number = 1  # a pedigree keeps its inbreeding

    def setup(self):
        self.ped = pedigree.simulate.pedigree(50_000, 10, seed=1)
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "herd.csv")
        self.ped.to_frame().sample(frac=1, random_state=1).to_csv(self.path, index=False)

    def teardown(self):
        self.folder.cleanup()

    def time_read_pedigree(self):
        antloci.read_pedigree(self.path)

    def time_inbreeding(self):
        self.ped.inbreeding(threads=1)


class Plans:
    params = ("variance", "alleles", "published", "a-inverse")
    param_names = ("method",)

    def setup(self, method):
        self.ped = pedigree.simulate.pedigree(seed=1)

    def plan(self, method):
        return pedigree.plan_genotyping(self.ped, 0.05, method, iterations=30, seed=1, threads=1)

    def time_plan_genotyping(self, method):
        self.plan(method)

    def track_dosage_r2(self, method):
        return pedigree.evaluate_plan(
            self.ped, self.plan(method), loci=256, seed=2, threads=1
        ).dosage_r2


class SparseGenotyping:
    def setup(self):
        self.ped = pedigree.simulate.pedigree(seed=1)
        self.calls = pedigree.simulate.genotypes(self.ped, 1000, seed=2).take(
            np.arange(0, 5000, 20)
        )
        self.few = self.calls.take(snps=np.arange(32))

    def time_peel(self):
        pedigree.peel(self.ped, self.calls, threads=1)

    def peakmem_peel(self):
        pedigree.peel(self.ped, self.calls, threads=1)

    def time_deduce_alleles(self):
        pedigree.deduce_alleles(self.ped, self.calls, threads=1)

    def time_gibbs_sampler(self):
        pedigree.sample_alleles(self.ped, self.few, draws=500, seed=3, threads=1)

    def time_published_sampler(self):
        pedigree.sample_alleles(self.ped, self.few, "published", seed=3, threads=1)

    def time_evaluate_plan(self):
        pedigree.evaluate_plan(self.ped, self.calls.samples.index, seed=3, threads=1)


class SparseChip:
    def setup(self):
        self.ped = pedigree.simulate.pedigree(1000, seed=1)
        true = pedigree.simulate.genotypes(self.ped, 1000, length=100, seed=2)
        self.hidden = (self.ped.offspring == 0)[:, None] & (np.arange(1000) % 10 != 0)
        self.truth = true.calls[self.hidden]
        self.calls = antloci.Genotypes.from_calls(np.where(self.hidden, -1, true.calls), true.snps)

    def time_peel(self):
        pedigree.peel(self.ped, self.calls, threads=1)

    def track_dosage_r2(self):
        dosage = pedigree.peel(self.ped, self.calls, threads=1).dosage
        return float(np.corrcoef(dosage[self.hidden], self.truth)[0, 1] ** 2)
