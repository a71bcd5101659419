"""Simulated inputs with the awkward features of real ones."""

import numpy as np
import pandas as pd

from antloci import Genotypes, expression, pedigree, qtl
from antloci.epistasis import simulate


def case_control(snps):
    """Return 2,000 samples with a "status", a quarter of them cases, and SNPs linked in tens."""
    random = np.random.default_rng(21)
    alleles = (
        random.random((snps, 2, 2000))
        < random.uniform(0.1, 0.5, snps // 10).repeat(10)[:, None, None]
    )
    for snp in np.flatnonzero(np.arange(snps) % 10):
        np.copyto(alleles[snp], alleles[snp - 1], where=random.random((2, 2000)) < 0.8)
    calls = np.where(random.random((snps, 2000)) < 0.01, -1, alleles.sum(axis=1)).T
    names = pd.DataFrame(
        {"chromosome": "1", "position": 1 + 200_000 * np.arange(snps)},
        [f"rs{n}" for n in range(snps)],
    )
    genotypes = Genotypes.from_calls(
        calls, names, pd.DataFrame(index=[f"id{n}" for n in range(2000)])
    )
    causal = ["rs3", f"rs{snps - 4}"]
    return simulate.trait_on(genotypes, causal, 0.17 + simulate.xor(0.2), seed=21).genotypes


def tumours(genes):
    """Return the counts and labels of about 140 samples in five classes, one of them small."""
    data = expression.simulate.tumours(samples=160, genes=genes, classes=5, scale="counts", seed=21)
    kept = (data.labels != data.labels.iloc[0]) | (np.arange(160) < 50)
    return data.expression[kept], data.labels[kept]


def herd(animals):
    """Return 15 inbred generations, and a fifth of the animals' calls at 500 linked loci."""
    ped = pedigree.simulate.pedigree(animals, 15, founders=animals // 50, sire_share=0.04, seed=21)
    true = pedigree.simulate.genotypes(ped, 500, length=100, seed=21)
    return ped, true.take(np.random.default_rng(21).random(len(ped)) < 0.2)


def cross(markers):
    """Return an F2 of 400 on an uneven map: two QTL act on "trait", none on "trait0" to 19."""
    random = np.random.default_rng(21)
    places = pd.DataFrame(
        {
            "chromosome": np.arange(markers) * 10 // markers + 1,
            "position": 100 * random.beta(0.7, 0.7, markers),
        },
        [f"m{n}" for n in range(markers)],
    ).sort_values(["chromosome", "position"])
    loci = [
        qtl.QTL(chromosome, places.query("chromosome == @chromosome")["position"].median(), 0.5)
        for chromosome in (2, 7)
    ]
    simulated = qtl.simulate_cross(places, 400, "f2", loci, missing_rate=0.05, seed=21)
    for number in range(20):
        simulated.phenotypes[f"trait{number}"] = random.normal(size=400)
    return simulated
