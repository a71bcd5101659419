"""Reading tables and genotypes, and preparing a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from antloci import read_genotypes
from antloci.data.table import read_table
from antloci.epistasis import simulate
from antloci.epistasis.study import prepare_study


def _genotypes(n_snps):
    return simulate.case_control(simulate.xor(), n_snps=n_snps, seed=0).genotypes


def _write(path, header, rows, separator=",", head=""):
    Path(path).write_text(head + "".join(separator.join(row) + "\n" for row in [header, *rows]))


class ReadGenotypes:
    params = ("study.bed", "numbers.csv", "letters.csv", "study.vcf", "report.txt")
    param_names = ("file",)

    def setup_cache(self):
        genotypes = _genotypes(500)
        genotypes.write_bed("study")
        ids, snps, calls = (
            list(genotypes.samples.index),
            list(genotypes.snps.index),
            genotypes.calls,
        )

        def spelled(*texts):
            return np.array(texts, object)[calls]

        for name, texts in (("numbers.csv", "012"), ("letters.csv", ("AA", "AG", "GG"))):
            _write(name, ["id", *snps], np.column_stack([ids, spelled(*texts)]))
        fields = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        sites = [
            ["1", str(number + 1), snps[number], "A", "G", ".", ".", ".", "GT", *row]
            for number, row in enumerate(spelled("0/0", "0/1", "1/1").T)
        ]
        head = '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="Call">\n'
        _write("study.vcf", fields + ids, sites, "\t", head)
        rows = (
            [snp, id_, *pair]
            for id_, row in zip(ids[:200], spelled("AA", "AB", "BB"), strict=False)
            for snp, pair in zip(snps, row, strict=True)
        )
        header = ["SNP Name", "Sample ID", "Allele1 - AB", "Allele2 - AB"]
        _write("report.txt", header, rows, "\t", "[Header]\n[Data]\n")

    def time_read(self, file):
        read_genotypes(file)

    def peakmem_read(self, file):
        read_genotypes(file)


class ReadTable:
    params = ("wide.csv", "long.csv")
    param_names = ("file",)

    def setup_cache(self):
        levels = np.random.default_rng(0).lognormal(size=(50, 5000))
        pd.DataFrame(levels).add_prefix("gene").to_csv("wide.csv", float_format="%.7g")
        rows = ([f"DE{n}", f"DE{n // 50}", f"DE{n // 2}"] for n in range(1, 100_000))
        _write("long.csv", ["id", "sire", "dam"], rows)

    def time_read(self, file):
        read_table(file).with_header().frame()


class PackedGenotypes:
    def setup(self):
        self.genotypes = _genotypes(5000)

    def time_counts(self):
        self.genotypes.counts()

    def time_take_samples(self):
        self.genotypes.take(np.arange(0, self.genotypes.n_samples, 2))

    def time_prepare_study(self):
        prepare_study(self.genotypes, "status")
