"""One small study, and plain writers of it that follow each format's specification."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Panel:
    alleles: np.ndarray  # samples x SNPs x 2: 1 for the rarer allele, -1 where missing
    ids: list
    snps: list
    letters: list  # each SNP's common and rarer allele
    status: np.ndarray
    sex: np.ndarray

    @property
    def calls(self):
        return np.where(self.alleles[..., 0] < 0, -1, self.alleles.sum(axis=2))

    def position(self, snp):
        return 1000 * (snp + 1)

    def spelled(self, joiner="", missing="NA"):
        return [
            [
                missing if a < 0 else self.letters[snp][a] + joiner + self.letters[snp][b]
                for snp, (a, b) in enumerate(sample)
            ]
            for sample in self.alleles
        ]

    def numbers(self, missing="NA"):
        return [[missing if call < 0 else str(call) for call in row] for row in self.calls]

    def fam(self):
        return [
            [f"f{row // 3}", id_, 0, 0, self.sex[row], self.status[row] + 1]
            for row, id_ in enumerate(self.ids)
        ]

    def map(self):
        return [[7, name, snp / 4, self.position(snp)] for snp, name in enumerate(self.snps)]


def panel(n_samples=61, n_snps=9, seed=0):
    random = np.random.default_rng(seed)
    alleles = (random.random((n_samples, n_snps, 2)) < 0.3).astype(int)
    alleles[random.random((n_samples, n_snps)) < 0.05] = -1
    return Panel(
        alleles,
        [f"{row + 1:04}" for row in range(n_samples)],
        [f"rs{snp + 101}" for snp in range(n_snps)],
        [random.choice(list("ACGT"), 2, replace=False).tolist() for _ in range(n_snps)],
        random.integers(0, 2, n_samples),
        random.integers(1, 3, n_samples),
    )


def write(path, rows, separator=",", head=""):
    path.write_text(head + "".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def beside(*parts):
    """Join lists of rows side by side; a flat list is one column."""
    return [
        [cell for part in row for cell in (part if isinstance(part, list) else [part])]
        for row in zip(*parts, strict=True)
    ]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def write_vcf(path, ids, sites):
    """Each site is chromosome, position, id, REF, ALT, INFO and a list of GT fields."""
    head = (
        "##fileformat=VCFv4.2\n"
        + "".join(f"##contig=<ID={name}>\n" for name in dict.fromkeys(site[0] for site in sites))
        + '##INFO=<ID=CM,Number=1,Type=Float,Description="Map">\n'
        + '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    )
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *ids]
    rows = [[*site[:5], ".", ".", site[5], "GT", *site[6]] for site in sites]
    return write(path, [header, *rows], "\t", head)


def vcf_sites(study, mark="/"):
    return [
        (
            *(7, study.position(snp), name, *study.letters[snp], f"CM={snp / 4}"),
            [f".{mark}." if a < 0 else f"{a}{mark}{b}" for a, b in study.alleles[:, snp]],
        )
        for snp, name in enumerate(study.snps)
    ]


def report_head(study):
    return (
        "[Header]\nGSGT Version\t2.0.4\nProcessing Date\t1/2/2020 9:30 AM\nContent\t\tchip.bpm\n"
        f"Num SNPs\t{len(study.snps)}\nNum Samples\t{len(study.ids)}\n[Data]\n"
    )


def report_rows(study):
    header = [
        "SNP Name",
        "Sample ID",
        "Allele1 - Top",
        "Allele2 - Top",
        "GC Score",
        "Chr",
        "Position",
    ]
    return [header] + [
        [name, id_, *pair, 0.8123, 7, study.position(snp)]
        for id_, row in zip(study.ids, study.spelled(missing="--"), strict=True)
        for snp, (name, pair) in enumerate(zip(study.snps, row, strict=True))
    ]
