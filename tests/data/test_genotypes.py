import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from antloci import Genotypes, InputError, read_genotypes
from antloci.data.genotypes import as_genotypes
from tests.oracles.genotype_files import panel

CALLS = arrays.arrays(
    np.int8,
    arrays.array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=70),
    elements=st.integers(-1, 2),
)


def tally(calls):
    return np.stack([(calls == call).sum(axis=0) for call in (0, 1, 2, -1)], axis=1)


@given(CALLS, st.data())
def test_packed_calls_behave_as_the_array(calls, data):
    calls.flags.writeable = False
    for view in (calls, np.asfortranarray(calls), calls[::-1, ::2]):
        np.testing.assert_array_equal(Genotypes.from_calls(view).calls, view)
    genotypes = pickle.loads(pickle.dumps(Genotypes.from_calls(calls)))
    np.testing.assert_array_equal(genotypes.counts(), tally(calls))
    mask = data.draw(arrays.arrays(bool, len(calls)))
    np.testing.assert_array_equal(genotypes.counts(mask), tally(calls[mask]))
    for chosen in (mask, np.flatnonzero(mask)[::-1].repeat(2)):
        np.testing.assert_array_equal(
            genotypes.take(chosen).packed, Genotypes.from_calls(calls[chosen]).packed
        )


def test_counts_hold_past_65535_samples_on_every_path(on_every_path):
    calls = np.random.default_rng(0).choice([-1, 0, 1, 2], (70_001, 3), p=[0.01, 0.97, 0.01, 0.01])
    for counts in on_every_path(lambda _: Genotypes.from_calls(calls).counts()):
        np.testing.assert_array_equal(counts, tally(calls))


def test_taking_keeps_phase_and_accepts_ids():
    study = panel()
    genotypes = Genotypes.from_haplotypes(
        study.alleles, pd.DataFrame(index=study.snps), pd.DataFrame(index=study.ids)
    )
    taken = genotypes.take(["0009", "0002"], ["rs103", "rs101"])
    expected = Genotypes.from_haplotypes(study.alleles[[8, 1]][:, [2, 0]])
    np.testing.assert_array_equal(taken.phase, expected.phase)
    np.testing.assert_array_equal(taken.calls, expected.calls)


@pytest.mark.parametrize("choice", [[5], [True], [0.5], ["ann"], [[0]], object()])
def test_a_bad_choice_of_samples_is_refused(choice):
    with pytest.raises(InputError, match="Cannot choose"):
        Genotypes.from_calls([[0], [1]]).take(choice)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"min_maf": 0.25}, "bcd"),
        ({"max_missing": 0.25}, "abc"),
        ({"region": 1}, "ab"),
        ({"region": "chr1:1,500-2000"}, "b"),
        ({"region": ["x", "1:1000"]}, "ad"),
        ({"region": "2:1-3Mb"}, "c"),
    ],
)
def test_filters_include_their_bounds(options, kept):
    snps = pd.DataFrame(
        {"chromosome": ["1", "1", "chr2", "chrX"], "position": [1000, 2000, 3_000_000, 5]},
        list("abcd"),
    )
    calls = [[2, 0, 1, -1], [2, 0, 1, -1], [2, 1, -1, 0], [1, 1, 1, 2]]
    assert "".join(Genotypes.from_calls(calls, snps).filter(**options).snps.index) == kept


@pytest.mark.parametrize(
    "options",
    [{"min_maf": 5}, {"max_missing": -1}, {"region": "1:9-2"}, {"region": "1,2"}, {"region": "9"}],
)
def test_a_bad_filter_is_refused(options):
    with pytest.raises(InputError):
        Genotypes.from_calls([[0], [1]]).filter(**options)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype("Int8"),
        lambda frame: frame.astype(object).where(frame.notna(), None),
        lambda frame: frame.astype("Int8").astype("category"),
        lambda frame: frame.astype("Int8").astype(str),
        lambda frame: frame.map({0: "GG", 1: "G/A", 2: "aa"}.get),
        lambda frame: frame.assign(age=40.5, town="Ulm", Smoker=1, asbestos=1, status=0),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: np.ma.masked_invalid(frame.to_numpy()),
        lambda frame: frame.map({0: "GG", 1: "AG", 2: "AA"}.get).fillna("--").to_numpy(str),
    ],
)
def test_frames_and_arrays_of_any_dtype_give_the_same_calls(convert):
    study = panel()
    frame = pd.DataFrame(study.calls, study.ids, study.snps).where(study.calls >= 0)
    np.testing.assert_array_equal(as_genotypes(convert(frame)).calls, study.calls)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[0, 0.4]], "sample 0 has 0.4 at SNP 1. Dosages"),
        (pd.DataFrame({"rs1": [0, 9]}, ["a", "b"]), "sample b has 9 at SNP rs1"),
        (np.array([[258]]), "has 258"),
        ([[np.inf]], "has inf"),
        ([0, 1], "samples in rows"),
        ([[0, 1], [2]], "table of numbers"),
        (pd.DataFrame({"rs1": ["AG", "oops"]}), "'oops' at SNP rs1"),
        ("study.bed", "read_genotypes"),
        (None, "samples in rows"),
        ([[1j]], "numbers"),
    ],
)
def test_what_is_not_genotypes_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        as_genotypes(data)


def test_junk_arguments(refuses_junk, tmp_path):
    genotypes = Genotypes.from_calls([[0, 1], [2, -1]])
    refuses_junk(Genotypes, genotypes.packed, genotypes.snps, genotypes.samples)
    refuses_junk(Genotypes.from_calls, genotypes.calls)
    refuses_junk(Genotypes.from_haplotypes, [[[0, 1]], [[1, 1]]])
    refuses_junk(genotypes.block, [0])
    for method in (genotypes.counts, genotypes.take, genotypes.filter):
        refuses_junk(method)
    refuses_junk(genotypes.write_bed, tmp_path / "study")
    (tmp_path / "study.csv").write_text("id,rs1\na,AG\nb,GG\n")
    refuses_junk(read_genotypes, tmp_path / "study.csv")
