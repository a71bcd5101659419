import gzip
import logging
import sys

import bed_reader
import cyvcf2
import numpy as np
import pgenlib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antloci import InputError, read_genotypes
from antloci.data.genotype_files import bcf as bcf_reader
from antloci.data.table import files
from tests.oracles.genotype_files import (
    beside,
    panel,
    report_head,
    report_rows,
    turned,
    vcf_sites,
    write,
    write_vcf,
)

STUDY = panel()
FAM_HEADER = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
OTHER, COUNTED = turned(STUDY.letters)


def bed(folder):
    family, ids, _, _, sex, status = turned(STUDY.fam())
    chromosome, snps, distance, position = turned(STUDY.map())
    properties = {
        "fid": family,
        "iid": ids,
        "sex": sex,
        "pheno": list(map(str, status)),
        "chromosome": list(map(str, chromosome)),
        "sid": snps,
        "cm_position": distance,
        "bp_position": position,
        "allele_1": COUNTED,
        "allele_2": OTHER,
    }
    calls = np.where(STUDY.calls < 0, np.nan, STUDY.calls)
    bed_reader.to_bed(folder / "v1.2.bed", calls, properties, num_threads=1)
    return folder / "v1.2.bed"


def ped(folder, joiner=" ", separator=" "):
    write(folder / "s.map", STUDY.map(), "\t")
    return write(
        folder / "s.ped", beside(STUDY.fam(), STUDY.spelled(joiner, f"0{joiner}0")), separator
    )


def tped(folder):
    write(folder / "s.tfam", STUDY.fam(), " ")
    return write(folder / "s.tped", beside(STUDY.map(), turned(STUDY.spelled(" ", "0 0"))), " ")


def raw(folder):
    names = [f"{snp}_{allele}" for snp, allele in zip(STUDY.snps, COUNTED, strict=True)]
    return write(folder / "s.raw", [FAM_HEADER + names, *beside(STUDY.fam(), STUDY.numbers())], " ")


def traw(folder):
    header = ["CHR", "SNP", "(C)M", "POS", "COUNTED", "ALT", *STUDY.ids]
    rows = beside(STUDY.map(), COUNTED, OTHER, turned(STUDY.numbers()))
    return write(folder / "s.traw", [header, *rows], "\t")


def pgen(folder, phased=False):
    shape = len(STUDY.ids), len(STUDY.snps)
    with pgenlib.PgenWriter(bytes(folder / "s.pgen"), *shape, hardcall_phase_present=phased) as out:
        for alleles in np.where(STUDY.alleles < 0, -9, STUDY.alleles).transpose(1, 0, 2):
            out.append_alleles(alleles.ravel().astype(np.int32), phased)
    rows = [[c, bp, id_, *STUDY.letters[n], cm] for n, (c, id_, cm, bp) in enumerate(STUDY.map())]
    head = '##INFO=<ID=A,Description="a "b">\n#CHROM\tPOS\tID\tREF\tALT\tCM\n'
    write(folder / "s.pvar", rows, "\t", head)
    write(
        folder / "s.psam",
        beside(STUDY.ids, STUDY.sex, STUDY.status + 1),
        "\t",
        "#IID\tSEX\tPHENO1\n",
    )
    return folder / "s.pgen"


def plain_vcf(folder, mark="/"):
    return write_vcf(folder / "s.vcf", STUDY.ids, vcf_sites(STUDY, mark))


def bcf(folder, vcf=None):
    source = cyvcf2.VCF(str(vcf or plain_vcf(folder)))
    out = cyvcf2.Writer(str(folder / "b.bcf"), source, "wb")
    for variant in source:
        out.write_record(variant)
    out.close()
    return folder / "b.bcf"


def gzipped(path):
    packed = path.with_name(path.name + ".gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    return packed


def report(folder):
    return write(folder / "FinalReport.txt", report_rows(STUDY), "\t", report_head(STUDY))


def matrix_report(folder):
    rows = [[f"{call}|0.81" for call in row] for row in turned(STUDY.spelled(missing="--"))]
    return write(
        folder / "m.txt", [["", *STUDY.ids], *beside(STUDY.snps, rows)], "\t", report_head(STUDY)
    )


def blupf90(folder):
    rows = beside([id_.rjust(9) for id_ in STUDY.ids], list(map("".join, STUDY.numbers("5"))))
    return write(folder / "snp.dat", rows, "  ")


def alphapeel(folder):
    return write(folder / "geno.txt", beside(STUDY.ids, STUDY.numbers("9")), " ")


# Each writer, and what its format says besides the calls.
FORMATS = {
    "bed": (bed, "alleles map status"),
    "prefix": (lambda folder: bed(folder).with_suffix(""), "alleles map status"),
    "ped": (ped, "alleles map status"),
    "ped with tabs": (lambda folder: ped(folder, " ", "\t"), "alleles map status"),
    "compound ped": (lambda folder: gzipped(ped(folder, "")), "alleles map status"),
    "tped": (tped, "alleles map status"),
    "raw": (raw, "alleles status"),
    "traw": (traw, "alleles map"),
    "pgen": (pgen, "alleles map status"),
    "vcf": (plain_vcf, "alleles map"),
    "vcf.gz": (lambda folder: gzipped(plain_vcf(folder)), "alleles map"),
    "bcf": (bcf, "alleles map"),
    "report": (report, "alleles"),
    "report without its head": (lambda f: write(f / "r.csv", report_rows(STUDY)), "alleles"),
    "matrix report": (matrix_report, "alleles"),
    "blupf90": (blupf90, ""),
    "alphapeel": (alphapeel, ""),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_study(tmp_path, name):
    writer, known = FORMATS[name]
    genotypes = read_genotypes(writer(tmp_path))
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.samples.index.tolist() == STUDY.ids
    assert genotypes.phase is None
    assert all(source.is_file() for source in genotypes.sources)
    if "alleles" in known:
        assert genotypes.snps["counted_allele"].to_dict() == dict(
            zip(STUDY.snps, COUNTED, strict=True)
        )
    if "map" in known:
        places = genotypes.snps[["chromosome", "centimorgans", "position"]].to_numpy().tolist()
        assert places == [["7", distance, position] for _, _, distance, position in STUDY.map()]
    if "status" in known:
        assert genotypes.samples["status"].tolist() == STUDY.status.tolist()
        assert genotypes.samples["sex"].tolist() == STUDY.sex.tolist()


@pytest.mark.parametrize("name", ["bed", "pgen", "vcf", "ped"])
def test_filters_apply_as_a_file_is_read(tmp_path, name):
    calls = np.ma.masked_less(STUDY.calls, 0)
    wanted = (calls.mean(axis=0) / 2 >= 0.25) & (calls.mask.mean(axis=0) <= 0.09)
    wanted[[0, 8]] = False
    assert 0 < wanted.sum() < 7
    genotypes = read_genotypes(
        FORMATS[name][0](tmp_path), min_maf=0.25, max_missing=0.09, region="chr7:2,000-8000"
    )
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls[:, wanted])


def test_files_read_alike_in_small_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(bcf_reader, "MOST_SITES_PER_BLOCK", 3)
    monkeypatch.setattr(files, "BYTES_PER_READ", 700)
    for writer in (plain_vcf, bcf, report, raw):
        np.testing.assert_array_equal(read_genotypes(writer(tmp_path)).calls, STUDY.calls)
    rows = report_rows(STUDY)
    rows[400][2] = "Q"
    with pytest.raises(InputError, match="line 408"):
        read_genotypes(write(tmp_path / "bad.txt", rows, "\t", report_head(STUDY)))


def test_the_asthma_table_and_bed_agree(reference_data):
    table, plink = (
        read_genotypes(reference_data / f"epistasis/asthma/asthma.{end}") for end in ("csv", "bed")
    )
    np.testing.assert_array_equal(table.calls, plink.calls)
    assert table.snps.equals(plink.snps)
    assert table.samples["status"].equals(plink.samples["status"])
    assert table.samples["status"].sum() == 340
    assert list(table.samples)[:6] == ["country", "gender", "age", "bmi", "smoke", "casecontrol"]


@pytest.mark.parametrize("writer", [lambda f: plain_vcf(f, "|"), lambda f: pgen(f, phased=True)])
def test_phase_is_kept(tmp_path, writer):
    phase = read_genotypes(writer(tmp_path)).phase
    bits = np.unpackbits(phase, axis=1, count=len(STUDY.ids), bitorder="little")
    np.testing.assert_array_equal(bits.T, STUDY.alleles[..., 0] == 1)


def test_one_unphased_heterozygote_drops_the_phase(tmp_path):
    path = plain_vcf(tmp_path, "|")
    path.write_text(path.read_text().replace("0|0", "0/0"))
    assert read_genotypes(path).phase is not None
    path.write_text(path.read_text().replace("0|1", "0/1", 1))
    assert read_genotypes(path).phase is None


def test_an_empty_line_loses_no_site_of_a_vcf(tmp_path):
    path = plain_vcf(tmp_path)
    path.write_text(path.read_text().replace("\n7\t4000", "\n\n7\t4000"))
    np.testing.assert_array_equal(read_genotypes(path).calls, STUDY.calls)


@pytest.mark.parametrize("is_binary", [False, True])
def test_odd_sites_follow_the_stated_rules(tmp_path, caplog, is_binary):
    sites = [
        ("1", 10, ".", "A", "G", ".", ["0/1", "./1", "1/1"]),
        ("1", 20, "rs1", "A", "G,T", ".", ["0/1", "1/2", "0/0"]),
        ("1", 30, "rs2", "A", ".", ".", ["0/0", "0/0", "."]),
        ("1", 40, "rs2", "A", "C", ".", ["0/0", "0/1", "0/0"]),
        ("1", 40, "rs2", "A", "T", ".", ["0/1", "0/0", "0/0"]),
        ("X", 50, "rs3", "A", "G", ".", ["1", "0/1", "0"]),
        ("Y", 60, "rs4", "A", "G", ".", ["1", ".", "0"]),
    ]
    path = write_vcf(tmp_path / "s.vcf", "abc", sites)
    with caplog.at_level(logging.INFO):
        genotypes = read_genotypes(bcf(tmp_path, path) if is_binary else path)
    assert list(genotypes.snps.index) == [
        "1:10",
        "rs2@1:30",
        "rs2@1:40",
        "rs2@1:40#2",
        "rs3",
        "rs4",
    ]
    assert genotypes.calls.tolist() == [
        [1, 0, 0, 1, 2, 2],
        [-1, 0, 1, 0, 1, -1],
        [2, -1, 0, 0, 0, 0],
    ]
    assert genotypes.samples["sex"].tolist() == [1, 2, 1]
    for count in ("1 multiallelic SNP", "1 monomorphic SNP", "4 haploid calls", "4 SNPs whose id"):
        assert count in caplog.text


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("1 2 0 -9", [0, 1, np.nan, np.nan]),
        ("0 1 1 0", [0, 1, 1, 0]),
        ("2 2 0 NA", [1, 1, np.nan, np.nan]),
        ("1.5 0 -9 3", [1.5, 0, np.nan, 3]),
    ],
)
def test_a_plink_phenotype_has_its_own_missing_codes(tmp_path, typed, status):
    write(tmp_path / "s.map", [[1, "rs1", 0, 5]], " ")
    rows = [[f"f{n}", 1, 0, 0, 1, value, "A", "G"] for n, value in enumerate(typed.split())]
    samples = read_genotypes(write(tmp_path / "s.ped", rows, " ")).samples
    np.testing.assert_array_equal(samples["status"], status)
    assert samples.index.tolist() == ["f0_1", "f1_1", "f2_1", "f3_1"]


def test_a_raw_file_may_have_nameless_snps_and_dominance_columns(tmp_path):
    rows = [
        [*FAM_HEADER, "._A", "._HET", "APOE_G(/T)", "APOE_HET"],
        ["f", "a", 0, 0, 1, 2, 2, 0, 1, 1],
    ]
    genotypes = read_genotypes(write(tmp_path / "s.raw", rows, " "), status="PHENOTYPE")
    assert genotypes.snps["counted_allele"].to_dict() == {"snp1": "A", "APOE": "G"}
    assert genotypes.calls.tolist() == [[2, 1]]


def test_a_ped_may_have_alleles_0_and_1(tmp_path):
    write(tmp_path / "s.map", STUDY.map(), "\t")
    alleles = np.where(STUDY.alleles < 0, 9, STUDY.alleles).reshape(len(STUDY.ids), -1)
    path = write(tmp_path / "s.ped", beside(STUDY.fam(), alleles.tolist()), " ")
    np.testing.assert_array_equal(read_genotypes(path).calls, STUDY.calls)


def test_a_comma_at_the_end_of_each_line_of_a_ped_loses_no_snp(tmp_path):
    (tmp_path / "s.map").write_text("1 a 0 1,\n1 b 0 2,\n")
    (tmp_path / "s.ped").write_text("f x 0 0 1 1 A A C T,\nf y 0 0 1 2 A G C C,\n")
    assert read_genotypes(tmp_path / "s.ped").calls.tolist() == [[0, 1], [1, 0]]


def test_a_report_with_a_sample_twice_keeps_the_calls_that_agree(tmp_path):
    rows = [["SNP Name", "Sample ID", "Allele1 - AB", "Allele2 - AB"]]
    for alleles in (["BB", "AB", "--"], ["BB", "AA", "AB"]):
        rows += [[f"m{snp}", "cow", *pair] for snp, pair in enumerate(alleles)]
    assert read_genotypes(write(tmp_path / "r.txt", rows, "\t")).calls.tolist() == [[2, -1, 1]]


@pytest.mark.parametrize(
    "name",
    ["bed", "ped", "tped", "raw", "pgen", "vcf", "vcf.gz", "bcf", "report", "blupf90", "alphapeel"],
)
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = FORMATS[name][0](tmp_path)
    path.write_bytes(path.read_bytes()[: -19 if name == "report" else -6])
    with pytest.raises(InputError, match=path.name):
        read_genotypes(path)


def test_a_report_that_ends_within_a_sample_is_refused(tmp_path):
    path = write(tmp_path / "r.txt", report_rows(STUDY)[:-4], "\t", report_head(STUDY))
    with pytest.raises(InputError, match="cut short, by 4 rows"):
        read_genotypes(path)


@pytest.mark.parametrize(("writer", "lost"), [(report, len(STUDY.snps)), (matrix_report, 1)])
def test_a_report_with_fewer_calls_than_its_header_says_is_refused(tmp_path, writer, lost):
    path = writer(tmp_path)
    text = "".join(path.read_text().splitlines(keepends=True)[:-lost])
    path.write_text(text)
    with pytest.raises(InputError, match=r"cut short.*9 SNPs for 61 samples"):
        read_genotypes(path)
    for whole in (text.replace("Num ", "Total "), text.replace("[Data]", "File \t1 of 2\n[Data]")):
        path.write_text(whole)
        assert read_genotypes(path).shape in ((60, 9), (61, 8))


def test_companions_must_exist_and_match(tmp_path):
    path = bed(tmp_path)
    path.with_suffix(".fam").unlink()
    with pytest.raises(InputError, match=r"without v1\.2\.fam"):
        read_genotypes(path)
    written = read_genotypes(raw(tmp_path)).take(samples=range(60)).write_bed(tmp_path / "w")
    write(written.with_suffix(".fam"), STUDY.fam()[:58], " ")
    with pytest.raises(InputError, match="more samples than the 58"):
        read_genotypes(written)


SAVED_VCFS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "padding": lambda text: text.replace("\t", " \t ").encode(),
    "quotes": lambda text: ('"' + text.replace("\t", '"\t"').replace("\n", '"\n"')[:-1]).encode(),
    "no last line end": lambda text: text[:-1].encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("block", [150, 2**20])
@pytest.mark.parametrize("form", SAVED_VCFS)
def test_a_vcf_reads_alike_however_it_was_saved(tmp_path, monkeypatch, form, block):
    monkeypatch.setattr(files, "BYTES_PER_READ", block)
    path = plain_vcf(tmp_path)
    text = path.read_text().replace("0001", "Zoë")
    path.write_bytes(SAVED_VCFS[form](text))
    genotypes = read_genotypes(path)
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.samples.index.tolist() == ["Zoë", *STUDY.ids[1:]]
    assert genotypes.snps["centimorgans"].tolist() == [row[2] for row in STUDY.map()]
    path.write_bytes(SAVED_VCFS[form](text.replace("\trs107", "")))
    with pytest.raises(InputError, match="line 12 has 69 cells"):
        read_genotypes(path)


ALLELES = st.sampled_from("01.")
GTS = ALLELES | st.tuples(ALLELES, st.sampled_from("/|"), ALLELES).map("".join)


@settings(max_examples=40)
@given(
    st.lists(st.lists(GTS, min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from([("GT", "{}"), ("GT:DP", "{}:12"), ("GT:DP", "{}")]),
)
def test_our_reading_of_a_vcf_is_that_of_htslib(tmp_path_factory, rows, form):
    folder = tmp_path_factory.mktemp("htslib")
    sites = [("X", n + 1, ".", "A", "G", ".", map(form[1].format, r)) for n, r in enumerate(rows)]
    path = write_vcf(folder / "s.vcf", "abc", sites)
    depth = '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">\n#CHROM'
    path.write_text(path.read_text().replace("\tGT", f"\t{form[0]}").replace("#CHROM", depth))
    ours, theirs = read_genotypes(path), read_genotypes(bcf(folder, path))
    copies = [[-1 if "." in gt else int(gt[0]) + int(gt[-1]) for gt in row] for row in rows]
    assert ours.calls.T.tolist() == theirs.calls.T.tolist() == copies
    np.testing.assert_array_equal(ours.phase, theirs.phase)
    assert ours.samples.equals(theirs.samples)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("01-Jan", "sample b has a GT that is no genotype"),
        ("0/", "sample b has a GT that is no genotype"),
        ("0/1/1", "sample b has a polyploid call"),
        ("0/2", "sample b has an allele that ALT does not list"),
        ("10/0", "sample b has an allele that ALT does not list"),
    ],
)
def test_a_bad_call_in_a_vcf_is_named(tmp_path, call, message):
    path = write_vcf(tmp_path / "s.vcf", "abc", [(1, 5, ".", "A", "G", ".", ["0/1", call, "0/0"])])
    with pytest.raises(InputError, match=f"at 1:5, {message}"):
        read_genotypes(path)


def test_a_vcf_cut_within_its_last_call_is_not_read_as_haploid(tmp_path):
    path = write_vcf(tmp_path / "s.vcf", "ab", [(1, 5, ".", "A", "G", ".", ["0/1", "0/1"])])
    path.write_text(path.read_text()[:-3])
    with pytest.raises(InputError, match="cut short"):
        read_genotypes(path)


def test_a_pgen_may_have_a_bim_and_a_fam(tmp_path):
    path = pgen(tmp_path)
    path.with_suffix(".pvar").unlink()
    write(path.with_suffix(".bim"), beside(STUDY.map(), COUNTED, OTHER), "\t")
    write(path.with_suffix(".fam"), STUDY.fam(), "\t")
    genotypes = read_genotypes(path)
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.snps["counted_allele"].tolist() == COUNTED


def test_dosages_in_a_vcf_are_refused(tmp_path):
    path = write_vcf(tmp_path / "s.vcf", "ab", [("1", 5, ".", "A", "G", ".", ["0.1", "1.9"])])
    path.write_text(path.read_text().replace("GT", "DS"))
    with pytest.raises(InputError, match="Dosages"):
        read_genotypes(path)


def test_pgen_without_its_library_says_what_to_install(tmp_path, monkeypatch):
    path = pgen(tmp_path)
    monkeypatch.setitem(sys.modules, "pgenlib", None)
    with pytest.raises(InputError, match="pip install pgenlib"):
        read_genotypes(path)


def test_a_written_bed_opens_in_bed_reader(tmp_path):
    genotypes = read_genotypes(ped(tmp_path))
    with bed_reader.open_bed(genotypes.write_bed(tmp_path / "out"), num_threads=1) as theirs:
        np.testing.assert_array_equal(theirs.read(dtype="int8").clip(-1), STUDY.calls)
        assert theirs.iid.tolist() == STUDY.ids
        assert theirs.allele_1.tolist() == COUNTED
        assert theirs.pheno.tolist() == [str(status + 1) for status in STUDY.status]
        assert theirs.sex.tolist() == STUDY.sex.tolist()
    with pytest.raises(InputError, match="came from"):
        read_genotypes(tmp_path / "out").write_bed(tmp_path / "out.bed")


EDITS = st.tuples(
    st.integers(0, 400) | st.integers(0, 5000),
    st.integers(0, 3) | st.integers(0, 3000),
    st.sampled_from(
        [b"", b" ", b"\t", b"\n", b",", b"0", b"9", b"-1", b"A", b".", b'"', b"#", b"\xff", b"1e99"]
    ),
)


@settings(max_examples=200)
@given(
    st.sampled_from(sorted(set(FORMATS) - {"prefix"})),
    st.integers(0, 2),
    st.lists(EDITS, min_size=1, max_size=3),
)
def test_a_damaged_file_gives_genotypes_or_an_input_error(tmp_path_factory, name, which, edits):
    folder = tmp_path_factory.mktemp("damaged")
    path = FORMATS[name][0](folder)
    victims = sorted(folder.iterdir())
    victim = victims[which % len(victims)]
    data = bytearray(victim.read_bytes())
    for start, length, text in edits:
        start %= len(data) + 1
        data[start : start + length] = text
    victim.write_bytes(data)
    try:
        genotypes = read_genotypes(path)
    except InputError as error:
        assert path.stem.split(".")[0] in str(error) or "status" in str(error)
    else:
        assert genotypes.snps.index.is_unique and genotypes.samples.index.is_unique
        assert set(np.unique(genotypes.calls)) <= {-1, 0, 1, 2}


@pytest.mark.parametrize("suffix", ["lgen", "bgen"])
def test_a_format_that_is_not_read_is_named_with_its_converter(tmp_path, suffix):
    (tmp_path / f"study.{suffix}").write_text("f1 ann rs1 A G\nf2 bob rs1 G G\n")
    with pytest.raises(InputError, match=f"{suffix} format.*plink.*--make-bed"):
        read_genotypes(tmp_path / f"study.{suffix}")
