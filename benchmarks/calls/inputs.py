"""Reading genotypes and crosses in each format, and the methods of `Genotypes` and `Cross`."""

import gzip
import json
from pathlib import Path

import cyvcf2
import numpy as np
import pandas as pd
import pgenlib

from antloci import Cross, Genotypes, read_cross, read_genotypes
from benchmarks.calls import _data

SNPS, MARKERS = 1000, 1000
SIZE = f"{SNPS:,} SNPs x 2,000"
REPORTED = 100  # samples of a Final Report, which has a line for each call


def _lines(starts, calls, *spellings):
    """Yield lines of a start, then calls in the equally long spellings of 0, 1, 2 and missing."""
    cells = np.array(spellings, "S")
    for start, row in zip(starts, calls, strict=True):
        yield start.encode() + cells[row].tobytes() + b"\n"


def _write(path, head, lines):
    path.write_bytes(b"".join([head.encode(), *lines]))
    return path


def _text_files(folder, genotypes):
    calls, ids, snps = genotypes.calls, list(genotypes.samples.index), list(genotypes.snps.index)
    header = ",".join(["id", *snps]) + "\n"
    fam = [f"{id_} {id_} 0 0 1 1" for id_ in ids]
    places = [f"1\t{position}\t{snp}" for snp, position in genotypes.snps["position"].items()]
    (folder / "s.map").write_text("".join(f"1 {snp} 0 {n + 1}\n" for n, snp in enumerate(snps)))
    (folder / "s.pvar").write_text(
        "#CHROM\tPOS\tID\tREF\tALT\n" + "".join(f"{place}\tA\tG\n" for place in places)
    )
    (folder / "s.psam").write_text("\n".join(["#IID", *ids]))
    vcf_head = (
        "##fileformat=VCFv4.2\n##contig=<ID=1>\n"
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Call">\n'
        + "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *ids])
        + "\n"
    )
    sites = [f"{place}\tA\tG\t.\t.\t.\tGT" for place in places]
    pairs = np.array(["A\tA", "A\tB", "B\tB", "-\t-"], object)[calls[:REPORTED]]
    report = (
        "".join(f"{snp}\t{id_}\t{pair}\n" for snp, pair in zip(snps, row, strict=True)).encode()
        for id_, row in zip(ids, pairs, strict=False)
    )
    report_head = "[Header]\n[Data]\nSNP Name\tSample ID\tAllele1 - AB\tAllele2 - AB\n"
    raw_head = " ".join(["FID IID PAT MAT SEX PHENOTYPE", *(f"{snp}_G" for snp in snps)]) + "\n"
    files = {
        "ped": ("s.ped", "", _lines(fam, calls, " A A", " A G", " G G", " 0 0")),
        "raw": ("s.raw", raw_head, _lines(fam, calls, " 0", " 1", " 2", " .")),
        "VCF": ("s.vcf", vcf_head, _lines(sites, calls.T, "\t0/0", "\t0/1", "\t1/1", "\t./.")),
        "table of numbers": ("numbers.csv", header, _lines(ids, calls, ",0", ",1", ",2", ",-")),
        "table of letters": ("pairs.csv", header, _lines(ids, calls, ",AA", ",AG", ",GG", ",--")),
        "BLUPF90": ("snp.dat", "", _lines([f"{id_:8}" for id_ in ids], calls, *"0125")),
        "AlphaPeel": ("peel.txt", "", _lines(ids, calls, " 0", " 1", " 2", " 9")),
        "Final Report": ("report.txt", report_head, report),
    }
    return {form: _write(folder / name, *parts) for form, (name, *parts) in files.items()}


def _binary_files(folder, genotypes):
    with pgenlib.PgenWriter(bytes(folder / "s.pgen"), *genotypes.shape) as out:
        calls = genotypes.block(slice(None))
        out.append_biallelic_batch(np.where(calls < 0, np.int8(-9), calls))
    source = cyvcf2.VCF(str(folder / "s.vcf"))
    out = cyvcf2.Writer(str(folder / "s.bcf"), source, "wbu")
    for variant in source:
        out.write_record(variant)
    out.close()
    (folder / "s.vcf.gz").write_bytes(gzip.compress((folder / "s.vcf").read_bytes(), 1))
    return {
        "bed": genotypes.write_bed(folder / "s"),
        "pgen": folder / "s.pgen",
        "BCF": folder / "s.bcf",
        "gzipped VCF": folder / "s.vcf.gz",
    }


def _genotype_jobs(folder, genotypes):
    for form, path in (_text_files(folder, genotypes) | _binary_files(folder, genotypes)).items():
        size = f"{SNPS:,} SNPs x {REPORTED}" if form == "Final Report" else SIZE
        yield f"`read_genotypes`, {form}, {size}", lambda path=path: read_genotypes(path)
    calls, half = genotypes.calls, np.arange(0, genotypes.n_samples, 2)
    alleles = np.stack([calls > 0, calls > 1], axis=2)
    methods = {
        "from_calls": lambda: Genotypes.from_calls(calls),
        "from_haplotypes": lambda: Genotypes.from_haplotypes(alleles),
        "calls": lambda: genotypes.calls,
        "counts": genotypes.counts,
        "take": lambda: genotypes.take(half),
        "filter": lambda: genotypes.filter(min_maf=0.2),
        "write_bed": lambda: genotypes.write_bed(folder / "written"),
    }
    for name, work in methods.items():
        yield f"`Genotypes.{name}`, {SIZE}", work


def _control_file(folder, cross):
    """Write a cross for R/qtl2, with its genotypes in two files."""
    letters = pd.DataFrame(np.array(list("AHB-"), object)[cross.calls], columns=cross.map.index)
    for part in range(2):
        letters.iloc[:, part::2].to_csv(folder / f"geno{part}.csv", index_label="id")
    cross.map.set_axis(["chr", "pos"], axis=1).to_csv(folder / "gmap.csv")
    cross.phenotypes.to_csv(folder / "pheno.csv", index_label="id")
    control = {"geno": ["geno0.csv", "geno1.csv"], "gmap": "gmap.csv", "pheno": "pheno.csv"}
    (folder / "cross.json").write_text(json.dumps({"crosstype": "f2", **control}))
    return folder / "cross.json"


def _cross_jobs(folder, cross):
    size = f"{MARKERS:,} markers x 400"
    cross.to_csv(folder / "cross.csv")
    control, summary = _control_file(folder, cross), cross.summary()
    yield f"`read_cross`, csv, {size}", lambda: read_cross(folder / "cross.csv")
    yield f"`read_cross`, R/qtl2, {size}", lambda: read_cross(control)
    yield f"`Cross`, {size}", lambda: Cross("f2", cross.calls, cross.map, cross.phenotypes)
    yield f"`Cross.to_csv`, {size}", lambda: cross.to_csv(folder / "written.csv")
    yield f"`Cross.summary`, {size}", cross.summary
    yield f"`CrossSummary.plot`, {size}", summary.plot


def jobs(folder: Path, scale: float):
    """Yield each call's name and work. `scale` multiplies the SNPs and the markers."""
    yield from _genotype_jobs(folder, _data.case_control(round(SNPS * scale)))
    yield from _cross_jobs(folder, _data.cross(round(MARKERS * scale)))
