from dataclasses import replace

import numpy as np
import pytest

from antloci import Genotypes
from antloci.epistasis.genn import evolve_network
from antloci.epistasis.genn.agreement import agreement_table


@pytest.fixture(scope="module")
def genotypes():
    """SNPs 0, 1 and 2 differ in a few calls or in the allele counted; SNP 3 is unlinked."""
    calls = np.random.default_rng(1).binomial(2, 0.5, (400, 4))
    calls[10:, 1], calls[10:, 2] = calls[10:, 0], 2 - calls[10:, 0]
    return Genotypes.from_calls(calls)


def test_linked_snps_count_for_each_other_once_a_fold(genotypes):
    a, b, c, apart = genotypes.snps.index
    table = agreement_table(genotypes, [b], [(a,), (b, c), (c,), (apart,), ()]).set_index("snp")
    assert table["in_network"].to_dict() == {a: False, b: True, c: False, apart: False}
    assert table["folds"].to_dict() == {a: 1, b: 1, c: 2, apart: 1}
    assert table["with_proxies"].to_dict() == {a: 0.6, b: 0.6, c: 0.6, apart: 0.2}


def test_no_snps_give_no_rows(genotypes):
    assert agreement_table(genotypes, [], [(), ()]).empty


def test_folds_agree_through_proxies_only(genotypes):
    a, b, c, apart = genotypes.snps.index
    result = evolve_network(genotypes, genotypes.calls[:, 0] > 0, folds=3, generations=2, seed=1)
    linked, unlinked = (
        replace(result, table=agreement_table(genotypes, [a], by_fold))
        for by_fold in ([(a,), (b,), (c,)], [(a,), (apart,), (apart,)])
    )
    assert linked.found and "linked to them" in linked.summary()
    assert not unlinked.found and "folds disagree" in unlinked.summary()
