"""Any input gives a result or an InputError."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from antloci import Genotypes, InputError, epistasis

JUNK = st.sampled_from([None, -1, 0, 1, 2, 1.5, np.nan, 10**30, "", "x", [], [[]], {}, {"a": 1}])
TESTS = {
    "single_marker": {"coding": ["genotype", "additive", "recessive"], "permutations": [0, 3]},
    "sliding_window": {"width": [1, 2, 4], "step": [1, 3], "permutations": [0, 3]},
    "colony_association": {
        "size": [1, 2, 3, 5],
        "coding": ["genotype", "dominant", "haplotype"],
        "permutations": [0, 2],
        "method": ["auto", "published"],
        "allele": ["minor", "other"],
        "evaluations": [1, 500],
    },
    "find_barcodes": {
        "max_length": [1, 2, 12],
        "method": ["auto", "ants", "published"],
        "permutations": [0, 2],
        "alpha": [1],
        "top": [3],
        "min_case_frequency": [0, 0.5, 1],
        "max_control_frequency": [0, 1, 1],
        "evaluations": [1, 10**4],
        "prior": [None],
    },
}


@st.composite
def studies(draw):
    samples, snps = draw(st.sampled_from([0, 1, 2, 3, 9, 9, 30, 30])), draw(st.integers(0, 6))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    alleles = random.choice([-1, 0, 1], (samples, snps, 2), p=[0.1, 0.5, 0.4])
    if draw(st.booleans()):
        genotypes = Genotypes.from_haplotypes(alleles)
    else:
        genotypes = np.where((alleles < 0).any(axis=2), np.nan, alleles.sum(axis=2))[::-1]
        genotypes.flags.writeable = False
    extras = {
        "strata": arrays(int, samples, elements=st.integers(0, 3)),
        "covariates": arrays(float, (samples, 2), elements=st.floats(-1e6, 1e6)),
    }
    return genotypes, np.arange(samples) % 2, draw(st.fixed_dictionaries({}, optional=extras))


@pytest.mark.parametrize("name", TESTS)
@given(study=studies(), data=st.data())
def test_tests_give_a_sound_result_or_an_input_error(name, study, data):
    options = {key: data.draw(st.sampled_from(values)) for key, values in TESTS[name].items()}
    if data.draw(st.integers(0, 3)) == 3:
        options[data.draw(st.sampled_from(sorted(options)))] = data.draw(JUNK)
    genotypes, status, adjustment = study
    try:
        result = getattr(epistasis, name)(genotypes, status, **options, **adjustment, seed=1)
    except InputError:
        return
    assert result.table["p_adjusted"].dropna().between(0, 1, "right").all()
    assert type(result).__name__ in repr(result)
    if name == "find_barcodes":
        assert np.isfinite(result.table.filter(like="ratio")).all(axis=None)
        assert (
            result.carriers().sum().tolist()
            == (result.table["cases"] + result.table["controls"]).tolist()
        )


@given(study=studies(), snps=st.none() | st.lists(st.integers(-1, 4), max_size=3) | JUNK)
def test_descriptions_give_a_sound_result_or_an_input_error(study, snps):
    genotypes, status, _ = study
    for function in (epistasis.haplotype_counts, epistasis.haplotype_frequencies):
        with suppress(InputError):
            assert function(genotypes, snps, status)["frequency"].sum() == pytest.approx(1)
    with suppress(InputError):
        r2 = epistasis.ld_r2(genotypes, snps).to_numpy()
        assert not ((r2 < 0) | (r2 > 1)).any()


def test_counts_beyond_65535_samples():
    data = epistasis.simulate.case_control(epistasis.simulate.xor(), 4, 70_000, 70_001, seed=1)
    calls, causal = data.genotypes.calls, data.genotypes.snps.index.get_indexer(data.causal)
    colony = epistasis.colony_association(data.genotypes, "status", permutations=0)
    assert set(colony.table["snp"][:2]) == set(data.causal)
    assert colony.table.loc[2, "score"] < 4
    assert epistasis.single_marker(data.genotypes, "status").table["samples"].eq(140_001).all()
    row = epistasis.find_barcodes(calls, data.status.to_numpy(), top=1).table.iloc[0]
    assert row["snps"] == tuple(sorted(causal))
    assert (
        row["cases"] == data.status[(calls[:, row["snps"]] == row["genotypes"]).all(axis=1)].sum()
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("single_marker", {}),
        ("sliding_window", {}),
        ("colony_association", {"permutations": 2}),
        ("find_barcodes", {"max_length": 2}),
        ("haplotype_counts", {}),
        ("haplotype_frequencies", {}),
        ("ld_r2", {}),
    ],
)
def test_junk_is_refused(name, options, refuses_junk):
    data = Genotypes.from_haplotypes(np.random.default_rng(1).integers(2, size=(24, 4, 2)))
    status = {} if name == "ld_r2" else {"status": np.arange(24) % 2}
    refuses_junk(getattr(epistasis, name), data, **status, **options)
