from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from antloci import Genotypes, InputError, read_genotypes
from antloci.epistasis import colony_association, haplotype_counts, haplotype_frequencies, ld_r2

HAPLO_STATS = Path(__file__).parent / "haplo_stats"


def tally(alleles):
    return Counter("".join(map(str, sample[:, side])) for sample in alleles for side in (0, 1))


@pytest.mark.parametrize("snps", [[4], [7, 2, 90], list(range(100))])
def test_counts_of_any_set_equal_a_plain_tally(snps):
    random = np.random.default_rng(1)
    alleles = (random.random((101, 100, 2)) < 0.05).astype(int)
    alleles[random.random(alleles.shape) < 0.001] = -1
    status = random.integers(2, size=101)
    complete = (alleles[:, snps] >= 0).all(axis=(1, 2))
    table = haplotype_counts(alleles, snps, status).set_index("haplotype")
    assert table["count"].to_dict() == tally(alleles[complete][:, snps])
    assert +Counter(table["cases"].to_dict()) == tally(alleles[complete & (status == 1)][:, snps])
    assert table["count"].is_monotonic_decreasing


def test_a_phased_vcf_gives_letters(tmp_path):
    header = "##fileformat=VCFv4.2\n##contig=<ID=1>\n##FORMAT=<ID=GT,Number=1,Type=String,"
    header += 'Description="">\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT s1 s2\n'.replace(
        " ", "\t"
    )
    rows = "1 10 a A G . . . GT 0|1 1|1\n1 20 b C T . . . GT 1|0 0|0\n".replace(" ", "\t")
    (tmp_path / "phased.vcf").write_text(header + rows)
    table = haplotype_counts(read_genotypes(tmp_path / "phased.vcf"), ["a", "b"])
    assert table[["haplotype", "count"]].to_numpy().tolist() == [["GC", 3], ["AT", 1]]

    (tmp_path / "mixed.vcf").write_text(header + rows.replace("1|0", "1/0"))
    with pytest.raises(InputError, match="not phased"):
        haplotype_counts(read_genotypes(tmp_path / "mixed.vcf"))


def test_unphased_calls_are_never_taken_as_phased():
    calls = np.random.default_rng(2).integers(3, size=(40, 3))
    with pytest.raises(InputError, match="need phased"):
        colony_association(calls, np.arange(40) % 2, coding="haplotype")
    with pytest.raises(InputError, match="need phased"):
        ld_r2(calls, phased=True)


def test_em_agrees_with_haplo_stats():
    theirs = pd.read_csv(HAPLO_STATS / "frequencies.csv", dtype={"haplotype": str}, index_col=0)
    ours = haplotype_frequencies(pd.read_csv(HAPLO_STATS / "calls.csv").filter(like="snp"))
    difference = ours.set_index("haplotype")["frequency"].sub(theirs["frequency"], fill_value=0)
    assert difference.abs().max() < 1e-4
    assert ours.attrs["log_likelihood"] == pytest.approx(theirs["log_likelihood"].iloc[0], abs=1e-3)
    assert ours.attrs["converged"]


def test_em_recovers_long_real_haplotypes(reference_data):
    data = read_genotypes(reference_data / "epistasis/phased/kg_chr20_2x500kb.vcf.gz")
    data = data.take(snps=np.arange(300, 330))
    known = haplotype_counts(data).set_index("haplotype")["frequency"]
    estimated = haplotype_frequencies(Genotypes.from_calls(data.calls, data.snps))
    assert estimated.set_index("haplotype")["frequency"].sub(known, fill_value=0).abs().max() < 0.01


def test_r2_is_the_squared_correlation():
    random = np.random.default_rng(3)
    alleles = np.logical_xor.accumulate(random.random((90, 6, 2)) < 0.2, axis=1).astype(int)
    by_haplotype = np.corrcoef(alleles.transpose(1, 0, 2).reshape(6, -1)) ** 2
    assert_allclose(ld_r2(Genotypes.from_haplotypes(alleles), phased=True), by_haplotype)

    calls = pd.DataFrame(alleles.sum(axis=2), columns=[f"rs{n}" for n in range(6)])
    calls = calls.mask(random.random(calls.shape) < 0.1)
    expected = (calls.corr() ** 2).loc[["rs4", "rs1"], ["rs0", "rs5", "rs4"]]
    assert_allclose(ld_r2(calls, expected.index, expected.columns), expected)
    with pytest.raises(InputError, match="no SNP rs44. Did you mean 'rs4'"):  # noqa: RUF043
        ld_r2(calls, "rs44")
