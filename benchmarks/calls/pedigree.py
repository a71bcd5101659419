"""Pedigrees: the scale multiplies the animals."""

from dataclasses import replace

import numpy as np

import antloci
from antloci import pedigree
from benchmarks.calls._data import herd


def jobs(folder, scale):
    animals = int(5000 * scale)
    ped, typed = herd(animals)
    few = typed.take(snps=np.arange(0, 500, 32))
    ped.to_frame().sample(frac=1, random_state=21).to_csv(folder / "herd.csv", index=False)
    places = typed.snps.sample(10 * animals, replace=True, random_state=21).sort_values("position")
    places[["chromosome", "centimorgans"]].to_csv(folder / "map.csv", index=False)
    plan = pedigree.plan_genotyping(ped, 0.05)
    vectors = np.ones((animals, 100))

    yield "`read_pedigree`, 5,000 animals", lambda: antloci.read_pedigree(folder / "herd.csv")
    yield "`pedigree.read_map`, 50,000 loci", lambda: pedigree.read_map(folder / "map.csv")
    # A copy of the pedigree has no inbreeding cached.
    yield "`Pedigree.inbreeding`, 5,000 animals", lambda: replace(ped).inbreeding()
    yield (
        "`Pedigree.inverse_relationship`, 5,000 animals",
        lambda: replace(ped).inverse_relationship(),
    )
    yield (
        "`Pedigree.relationship_product`, 5,000 animals x 100",
        lambda: ped.relationship_product(vectors),
    )
    yield (
        "`pedigree.simulate.pedigree`, 5,000 animals",
        lambda: pedigree.simulate.pedigree(animals, seed=1),
    )
    yield (
        "`pedigree.simulate.genotypes`, 5,000 animals x 100",
        lambda: pedigree.simulate.genotypes(ped, seed=1),
    )
    for method in ("variance", "alleles", "a-inverse"):
        yield (
            f'`pedigree.plan_genotyping`, "{method}", 5% of 5,000 animals',
            lambda method=method: pedigree.plan_genotyping(ped, 0.05, method, seed=1),
        )
    yield (
        '`pedigree.plan_genotyping`, "published", 5% of 5,000 animals, 50 of the 5,000 iterations',
        lambda: pedigree.plan_genotyping(ped, 0.05, "published", iterations=50, seed=1),
    )
    yield "`GenotypingPlan.plot`, 5% of 5,000 animals", plan.plot
    yield (
        "`pedigree.evaluate_plan`, 5,000 animals",
        lambda: pedigree.evaluate_plan(ped, plan, seed=1),
    )
    yield "`pedigree.compare_plans`, 5,000 animals", lambda: pedigree.compare_plans(plan, seed=1)
    yield (
        "`pedigree.mendelian_conflicts`, 5,000 animals x 500",
        lambda: pedigree.mendelian_conflicts(ped, typed),
    )
    yield (
        "`pedigree.deduce_alleles`, 5,000 animals x 500",
        lambda: pedigree.deduce_alleles(ped, typed),
    )
    yield "`pedigree.peel`, 5,000 animals x 500 linked loci", lambda: pedigree.peel(ped, typed)
    yield (
        "`pedigree.peel`, 5,000 animals x 500 unlinked loci",
        lambda: pedigree.peel(ped, typed, map=False),
    )
    yield "`PeelResult.plot`, 5,000 animals", pedigree.peel(ped, few).plot
    for method in ("gibbs", "published"):
        yield (
            f'`pedigree.sample_alleles`, "{method}", 5,000 animals x 16',
            lambda method=method: pedigree.sample_alleles(ped, few, method, seed=1),
        )
