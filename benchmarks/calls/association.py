"""Association tests, haplotypes, LD and barcodes."""

from io import BytesIO

import numpy as np

from antloci import Genotypes, epistasis
from benchmarks.calls._data import case_control


def _phased(data):
    calls = data.calls
    first = np.where(
        calls == 1, np.random.default_rng(21).integers(2, size=calls.shape), calls // 2
    )
    return Genotypes.from_haplotypes(np.stack([first, np.where(calls < 0, -1, calls - first)], 2))


def _drawn(plot):
    return lambda: plot().savefig(BytesIO(), format="svg")


def jobs(folder, scale):
    data, few = case_control(int(1000 * scale)), case_control(int(200 * scale))
    covariates = np.random.default_rng(21).normal(size=(len(data), 4))
    markers = epistasis.single_marker(data, "status")
    barcodes = epistasis.find_barcodes(few, "status", 2, seed=1)
    region = few.take(np.arange(len(few)) < 200 * scale, np.arange(10))
    phased = _phased(few.take(snps=np.arange(20)).take(np.arange(len(few)) < 200 * scale))
    yield from {
        "`epistasis.colony_association`, 200 SNPs x 2,000": lambda: epistasis.colony_association(
            few, "status", seed=1
        ),
        "`epistasis.single_marker`, 1,000 SNPs x 2,000": lambda: epistasis.single_marker(
            data, "status"
        ),
        "`epistasis.single_marker`, the same with 4 covariates": lambda: epistasis.single_marker(
            data, "status", covariates=covariates
        ),
        "`epistasis.sliding_window`, 1,000 SNPs x 2,000": lambda: epistasis.sliding_window(
            data, "status"
        ),
        "`AssociationResult.plot`, 1,000 SNPs": _drawn(markers.plot),
        "`AssociationResult.plot_ld`, 1,000 SNPs": _drawn(markers.plot_ld),
        "`epistasis.ld_r2`, 200 SNPs x 2,000": lambda: epistasis.ld_r2(few),
        "`epistasis.haplotype_counts`, 200 samples x 20 SNPs": lambda: epistasis.haplotype_counts(
            phased
        ),
        "`epistasis.haplotype_frequencies`, 200 samples x 10 SNPs": lambda: (
            epistasis.haplotype_frequencies(region)
        ),
        "`epistasis.find_barcodes`, 200 SNPs x 2,000": lambda: epistasis.find_barcodes(
            few, "status", seed=1
        ),
        "`BarcodeResult.plot_lengths`, 200 SNPs": _drawn(barcodes.plot_lengths),
    }.items()
