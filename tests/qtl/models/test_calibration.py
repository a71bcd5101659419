"""A trait without QTL must get a term in about 5% of data sets."""

import numpy as np
import pytest

from antloci import qtl

REPLICATES = 160
# A count outside this range has a chance of 0.3% at a rate of 5%.
FEWEST, MOST = 2, 17


def null_findings(make, **options):
    found = 0
    for seed in range(REPLICATES):
        cross, trait = make(seed)
        result = qtl.search_models(
            cross,
            trait,
            max_terms=4,
            permutations=79,
            bootstraps=0,
            seed=seed,
            threads=1,
            **options,
        )
        found += result.best["size"] > 0
    return found


def backcross(seed, individuals=100):
    return qtl.simulate_cross(qtl.even_map(3, 60, 15), individuals, "backcross", seed=seed)


@pytest.mark.parametrize("epistasis", [False, True])
def test_normal_null_traits(epistasis):
    assert (
        FEWEST
        <= null_findings(lambda seed: (backcross(seed), "trait"), epistasis=epistasis)
        <= MOST
    )


def test_skewed_null_traits():
    def skewed(seed):
        cross = backcross(seed)
        return cross, np.exp(cross.phenotypes["trait"])

    assert FEWEST <= null_findings(skewed) <= MOST


def test_selective_genotyping():
    def extremes_only(seed):
        cross = backcross(seed, 150)
        ranks = cross.phenotypes["trait"].rank().to_numpy()
        cross.calls[(ranks > 25) & (ranks <= 125), 5:] = -1
        return cross, "trait"

    assert FEWEST <= null_findings(extremes_only) <= MOST


def test_a_difference_between_the_sexes_is_not_a_qtl_on_the_x():
    def dimorphic(seed):
        cross = qtl.simulate_cross(qtl.even_map(2, 60, x=True), 120, reverse_share=0.5, seed=seed)
        groups = 3 * (cross.phenotypes["sex"] == "male") + cross.phenotypes["pgm"] * (
            cross.phenotypes["sex"] == "female"
        )
        return cross, cross.phenotypes["trait"] + groups

    assert FEWEST <= null_findings(dimorphic) <= MOST


def test_a_chance_pair_of_neighbours_must_earn_its_penalties_by_a_margin():
    cross = qtl.simulate_cross(qtl.even_map(5, 60), 150, "backcross", seed=500_345)
    result = qtl.search_models(cross, "trait", permutations=199, bootstraps=0, seed=345)
    scores = result.table["penalised_lod"]
    assert scores[1] < 0 < scores[2] < 1 and result.best["size"] == 0
    assert qtl.search_models(cross, "trait", penalty=result.penalty, seed=1).best["size"] == 2
