import gzip
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antloci import Genotypes, InputError, read_genotypes, read_pedigree
from antloci.pedigree import herd, peel, peeling, read_map, simulate
from tests.oracles import pedigree as oracle


def r2(a, b):
    return np.corrcoef(np.ravel(a), np.ravel(b))[0, 1] ** 2


def reference_case(folder):
    ped = read_pedigree(folder / "ped.txt")
    return ped, read_genotypes(folder / "geno.txt"), np.loadtxt(folder / "freq.txt", skiprows=1)


def by_id(path, ped):
    return pd.read_csv(path, sep=" ", header=None, index_col=0).loc[ped.ids].to_numpy()


@pytest.fixture(scope="module")
def chip():
    """Parents on a dense chip and the others on every tenth SNP, over an autosome and X."""
    ped = simulate.pedigree(400, seed=1)
    true = simulate.genotypes(ped, 600, 0.4, length=50, chromosomes=2, x_linked=True, seed=2)
    hidden = (ped.offspring == 0)[:, None] & (np.arange(600) % 10 != 0)
    calls = Genotypes.from_calls(np.where(hidden, -1, true.calls), true.snps, true.samples)
    return ped, calls, true.calls, hidden


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 1e-4, 0.05]))
def test_peeling_is_exact_without_loops(seed, x_linked, error_rate):
    random = np.random.default_rng(seed)
    ped = oracle.random_tree(random, 8)
    true = simulate.genotypes(ped, 4, 0.3, x_linked=x_linked, seed=seed)
    calls = np.where(random.random(true.shape) < 0.4, true.calls, -1)
    result = peel(ped, Genotypes.from_calls(calls, true.snps), 0.3, error_rate)
    exact = oracle.posteriors(ped, calls, 0.3, error_rate=error_rate, x_linked=x_linked)
    assert result.converged
    assert np.abs(result.probabilities - exact).max() < 1e-5


def test_selfing_is_exact():
    ped = oracle.build([(-1, -1), (0, 0), (0, 0), (1, 1), (2, 2), (4, 4)])
    calls = np.array([[-1, -1, -1, 1, -1, -1], [-1, 2, -1, -1, 0, -1]]).T
    exact = oracle.posteriors(ped, calls, 0.3, error_rate=1e-4)
    assert np.abs(peel(ped, calls, 0.3).probabilities - exact).max() < 1e-5


def test_peeling_agrees_with_alphapeel(reference_data):
    folder = reference_data / "pedigree/alphapeel_golden"
    ped, calls, frequency = reference_case(folder)
    theirs = by_id(folder / "cycles30.geno_prob.txt", ped).reshape(len(ped), 3, -1)
    assert np.abs(peel(ped, calls, frequency).probabilities - theirs.swapaxes(1, 2)).max() < 1e-4


def test_peeling_converges_where_undamped_peeling_oscillates(reference_data):
    folder = reference_data / "pedigree/peeling_oscillation"
    ped, calls, frequency = reference_case(folder)
    hidden, truth = ~ped.ids.isin(calls.samples.index), by_id(folder / "truth.txt", ped)
    for known in (frequency, None):
        result = peel(ped, calls, known)
        assert result.converged
        assert r2(result.dosage[hidden], truth[hidden]) >= 0.115


@pytest.mark.parametrize("dam", [-1, 1])
@pytest.mark.parametrize("linked", [False, True])
def test_a_sire_with_50000_offspring_does_not_underflow(dam, linked):
    ped = oracle.build([(-1, -1), (-1, -1), *[(0, dam)] * 50_000])
    random, sire = np.random.default_rng(1), np.array([0, 1, 2])
    offspring = (random.random((50_000, 3)) < sire / 2) + 1 * (random.random((50_000, 3)) < 0.5)
    calls = np.vstack([[-1] * 3, [1] * 3, np.sort(offspring, axis=0)])  # the hardest order
    places = pd.DataFrame({"chromosome": 1, "position": [0, 300, 600]}) if linked else None
    result = peel(ped, calls, 0.5, map=places, max_iterations=10)
    np.testing.assert_allclose(result.probabilities[0], np.eye(3), atol=1e-4)


def test_frequency_is_that_of_the_founders_not_of_the_calls():
    """One homozygous sire has 1,000 offspring; their dams, which are the founders, are at 0.2."""
    ped = oracle.build([(-1, -1), *[(0, -1)] * 1000])
    calls = np.array([[2], *[[2]] * 200, *[[1]] * 800])
    assert peel(ped, calls).frequency[0] == pytest.approx(202 / 1002, abs=0.01)


def test_a_wrong_call_is_listed_and_overruled():
    ped = oracle.build([(-1, -1), *[(0, -1)] * 6])
    result = peel(ped, np.array([[0], [2], [2], [2], [0], [0], [1]]), 0.5)
    assert result.conflicts["id"].tolist() == ["a1", "a2", "a3"]
    assert result.calls()[0, 0] == 1


def test_a_gamete_follows_the_haplotypes_of_its_flanking_loci():
    """The sire's phase is known, so the chain's answer is Haldane's arithmetic."""
    ped, loci = oracle.build([(-1, -1), (-1, -1), (0, 1), (-1, -1), (2, 3)]), 21
    calls = np.repeat([[2], [0], [1], [0], [-1]], loci, axis=1)
    calls[4, [0, -1]] = 1, 0
    position = np.arange(loci) ** 1.5
    dosage = peel(ped, calls, 0.5, 0, pd.DataFrame({"chromosome": 1, "position": position})).dosage
    left, right = ((1 - np.exp(-gap / 50)) / 2 for gap in (position, position[-1] - position))
    expected = (1 - left) * right / ((1 - left) * right + left * (1 - right))
    np.testing.assert_allclose(dosage[4], expected, atol=0.003)


def test_a_map_imputes_a_sparse_chip(chip, on_every_path):
    ped, calls, truth, hidden = chip
    result, *others = on_every_path(lambda threads: peel(ped, calls, threads=threads))
    assert all((other.probabilities == result.probabilities).all() for other in others)
    assert result.converged
    unlinked = peel(ped, calls, map=False).dosage
    for on_it in (slice(300), slice(300, None)):
        wanted, true = hidden[:, on_it], truth[:, on_it]
        assert r2(result.dosage[:, on_it][wanted], true[wanted]) > 0.88
        assert r2(unlinked[:, on_it][wanted], true[wanted]) < 0.7
    assert result.probabilities[ped.sex == 1, 300:, 1].max() < 1e-6


def test_a_false_map_is_not_followed(chip):
    ped, _, _, hidden = chip
    calls = np.where(hidden[:, :200], -1, simulate.genotypes(ped, 200, seed=1).calls)
    result = peel(ped, calls, map=pd.DataFrame({"chromosome": 1, "position": np.arange(200) / 100}))
    assert not result.loci["linked"].any()
    assert (result.dosage == peel(ped, calls).dosage).all()


def test_unlinked_loci_give_one_result_on_every_path(chip, on_every_path):
    first, *others = on_every_path(lambda threads: peel(*chip[:2], map=False, threads=threads))
    assert all((other.probabilities == first.probabilities).all() for other in others)


def test_a_sire_of_ungenotyped_parents_is_phased_by_his_offspring():
    ped = oracle.build([(-1, -1), (-1, -1), (0, 1), *[(2, -1)] * 60])
    true = simulate.genotypes(ped, 300, 0.5, length=50, seed=1)
    hidden = (np.arange(63) >= 33)[:, None] & (np.arange(300) % 5 != 0)
    calls = np.where(hidden | (np.arange(63) < 2)[:, None], -1, true.calls)
    result = peel(ped, Genotypes.from_calls(calls, true.snps), 0.5)
    assert r2(result.dosage[hidden], true.calls[hidden]) > 0.42  # his gametes are half of it
    np.testing.assert_allclose(result.dosage[0], result.dosage[1], atol=0.05)


def test_large_families_of_ungenotyped_parents_are_imputed(on_every_path):
    ped = simulate.pedigree(320, 1, founders=20, litter=150, seed=1)
    true = simulate.genotypes(ped, 200, 0.4, length=100, seed=1)
    hidden = (np.arange(320) % 3 != 0)[:, None] & (np.arange(200) % 5 != 0)
    calls = Genotypes.from_calls(np.where(hidden, -1, true.calls), true.snps, true.samples)
    calls, hidden[:20] = calls.take(ped.generation > 0), False
    result, *others = on_every_path(lambda threads: peel(ped, calls, 0.4, threads=threads))
    assert all((other.probabilities == result.probabilities).all() for other in others)
    assert result.converged
    assert r2(result.dosage[hidden], true.calls[hidden]) > 0.8


def test_the_order_of_animals_loci_and_map_does_not_matter(chip):
    ped, calls, _, _ = chip
    random = np.random.default_rng(1)
    frame = pd.DataFrame(calls.calls, ped.ids, calls.snps.index)
    frame = frame.iloc[random.permutation(400), random.permutation(600)]
    places = calls.snps[["chromosome", "centimorgans"]].rename(columns={"centimorgans": "position"})
    shuffled = peel(ped, frame, map=places.sample(frac=1, random_state=1))
    back = shuffled.loci.index.get_indexer(calls.snps.index)
    assert (shuffled.dosage[:, back] == peel(ped, calls).dosage).all()


def test_windows_of_a_large_chromosome_join_up(chip, monkeypatch):
    ped, calls, truth, hidden = chip
    monkeypatch.setattr(herd, "BYTES_PER_WINDOW", 0)
    monkeypatch.setattr(herd, "SHORTEST_WINDOW", 200)
    assert r2(peel(ped, calls).dosage[hidden], truth[hidden]) > 0.88


def test_a_numbered_x_is_told_by_its_males_and_an_autosome_23_is_not(chip):
    ped, calls, _, _ = chip
    places = pd.DataFrame({"chromosome": [23] * 300 + [30] * 300, "position": np.nan})
    assert peel(ped, calls, map=places).loci["on_x"].tolist() == [False] * 300 + [True] * 300


def test_males_may_be_coded_0_and_1_on_x(chip):
    ped, calls, _, _ = chip
    on_x = calls.take(snps=np.arange(300, 600))
    halved = np.where((ped.sex == 1)[:, None], on_x.calls // 2, on_x.calls)
    recoded = Genotypes.from_calls(halved, on_x.snps, on_x.samples)
    assert (peel(ped, recoded).dosage == peel(ped, on_x).dosage).all()


def test_a_hen_has_her_z_from_her_sire():
    ped = oracle.build([(-1, -1), (-1, -1), (0, 1), (0, 1)], ["M", "F", "M", "F"])
    places = pd.DataFrame({"chromosome": ["Z"], "position": [1.0]})
    dosage = peel(ped, np.array([[2], [0], [-1], [-1]]), 0.5, map=places).dosage
    np.testing.assert_allclose(dosage[2:, 0], [1, 2], atol=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "1 rs1 1000000\n1 rs2 3500000\n",
        "1\trs1\t1\t900000\n1\trs2\t3.5\t4000000\n",
        "1 rs1 1\n1 rs2 3.5\n",
        "SNP;Chr;Position\nrs1;1;1,0\nrs2;1;3,5\n",
        "marker,chromosome,bp\nrs1,1,1000000\nrs2,1,3500000\n",
    ],
)
def test_maps_are_read_as_centimorgans(tmp_path, text):
    (tmp_path / "map.txt").write_text(text)
    assert read_map(tmp_path / "map.txt")["position"].to_dict() == {"rs1": 1, "rs2": 3.5}


@pytest.mark.parametrize("name", ["d.csv", "d.csv.gz", "d.vcf", "d.vcf.gz"])
def test_streamed_files_hold_the_dosages(chip, tmp_path, name):
    ped, calls, _, _ = chip
    kept = peel(ped, calls, map=False)
    streamed = pickle.loads(pickle.dumps(peel(ped, calls, map=False, out=tmp_path / name)))
    pd.testing.assert_frame_equal(streamed.table, kept.table)
    if "csv" in name:
        dosage = pd.read_csv(tmp_path / name)[ped.ids].to_numpy().T
    else:
        with (gzip.open if name.endswith("gz") else open)(tmp_path / name, "rt") as file:
            cells = [line.split("\t")[9:] for line in file if line[0] != "#"]
        dosage = np.array([[float(cell.split(":")[1]) for cell in row] for row in cells]).T
        dosage[ped.sex == 1, 300:] *= 2  # haploid
        called, is_sure = read_genotypes(tmp_path / name).calls, kept.calls() >= 0
        assert (called == kept.calls())[is_sure].all()
    assert np.abs(dosage - kept.dosage).max() < 1.1e-3


def test_an_interrupted_stream_leaves_the_earlier_file(chip, tmp_path, monkeypatch):
    (tmp_path / "d.csv").write_text("earlier")
    add, count = peeling.Gathering.add, itertools.count()

    def interrupt_second(*arguments):
        if next(count):
            raise KeyboardInterrupt
        add(*arguments)

    monkeypatch.setattr(peeling.Gathering, "add", interrupt_second)
    with pytest.raises(KeyboardInterrupt):
        peel(*chip[:2], out=tmp_path / "d.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_unfinished_iteration_says_so(chip):
    result = peel(*chip[:2], max_iterations=2)
    assert not result.converged
    assert "did not converge" in result.summary()


def test_row_numbers_are_never_taken_for_ids():
    ped = read_pedigree(pd.DataFrame({"id": [1, 2, 3], "sire": 0, "dam": 0}))
    assert peel(ped, pd.DataFrame([2, 1, 0])).calls().ravel().tolist() == [2, 1, 0]
    with pytest.raises(InputError, match="no ids"):
        peel(ped, pd.DataFrame([2, 1]))
