"""False findings and power in herds whose breeds and families are not named.

Genes are dropped through simulated pedigrees of five generations, and the youngest 1,200 animals
are tested at 600 SNPs on 20 chromosomes. Half of the liability comes from 200 other, unlinked loci,
so that it runs in families and breeds, and no tested SNP has an effect. For power, one tested SNP
then adds 0.6 standard deviations a copy. Figures are shares of 100 herds, at adjusted p < 0.05.
"Unadjusted" is `single_marker` with `ancestry=False`.
"""

import numpy as np
import pandas as pd

from antloci import Genotypes, epistasis
from antloci.pedigree import simulate
from benchmarks.harness import false_findings_target

TITLE = "Association: breeds and families"
HERDS, ANIMALS, SNPS, HIDDEN, EFFECT = 100, 1200, 600, 200, 0.6
DESIGNS = {
    "One sire in six males": (1, {}),
    "Few sires": (1, {"sire_share": 0.03}),
    "Litters of eight": (1, {"litter": 8}),
    "Three breeds": (3, {}),
}
METHODS = {
    "Unadjusted": (epistasis.single_marker, {"ancestry": False}),
    "single_marker": (epistasis.single_marker, {}),
    "Windows": (epistasis.sliding_window, {}),
    "Pairs, joint": (epistasis.find_interactions, {"test": "joint", "top": 3}),
    "Pairs, interaction": (epistasis.find_interactions, {"top": 3}),
}


def herd(random, breeds, options):
    """Return the tested SNPs, and a standardised liability."""
    kept, tested, hidden = ANIMALS // breeds, [], []
    for _ in range(breeds):
        ped = simulate.pedigree(3 * kept, 5, seed=random, **options)
        frequency = random.uniform(0.15, 0.85, SNPS + HIDDEN)
        panel = simulate.genotypes(
            ped, SNPS, frequency[:SNPS], length=100, chromosomes=20, seed=random
        )
        tested.append(panel.calls[-kept:])
        hidden.append(simulate.genotypes(ped, HIDDEN, frequency[SNPS:], seed=random).calls[-kept:])
    genetic = np.vstack(hidden) @ random.normal(size=HIDDEN)
    liability = (genetic / genetic.std() + random.normal(size=ANIMALS)) / 2**0.5
    return Genotypes.from_calls(np.vstack(tested), panel.snps), liability


def outcomes(design, seed):
    random = np.random.default_rng([seed, list(DESIGNS).index(design)])
    genotypes, liability = herd(random, *DESIGNS[design])
    found = {
        name: len(
            test(genotypes, liability > np.median(liability), **options, threads=1).significant
        )
        > 0
        for name, (test, options) in METHODS.items()
    }
    cause = random.integers(SNPS)
    liability += EFFECT * genotypes.calls[:, cause]
    hits = epistasis.single_marker(genotypes, liability > np.median(liability), threads=1)
    return found | {"Power": genotypes.snps.index[cause] in set(hits.significant["snp"])}


def measure():
    rates = pd.DataFrame(
        [pd.DataFrame([outcomes(name, seed) for seed in range(HERDS)]).mean() for name in DESIGNS],
        pd.Index(list(DESIGNS), name="Herd"),
    )
    defaults = rates.drop(columns=["Unadjusted", "Power"]).to_numpy()
    yield false_findings_target("False findings of the defaults, worst herd", defaults, HERDS)
    yield rates.reset_index()
