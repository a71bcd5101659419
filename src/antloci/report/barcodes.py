"""The report of a search for barcodes."""

import pandas as pd

from antloci.data.genotypes import Genotypes
from antloci.epistasis.barcodes import BarcodeResult
from antloci.report.content import Report, Section


def _carrier_table(result: BarcodeResult, genotypes: Genotypes) -> pd.DataFrame:
    carriers = result.carriers(genotypes).astype(int)
    ids = carriers.index.to_flat_index()
    return carriers.set_axis(ids.rename("id")).reset_index()


def barcode_report(
    result: BarcodeResult, samples: Genotypes, new_samples: Genotypes | None = None
) -> Report:
    sections = []
    if len(result.table):
        text = (
            "Red barcodes are significant. The intervals are not adjusted for the search, and the "
            "best of many odds ratios is too large on average, so go by the adjusted p-value. "
            "carriers.csv tells who carries which."
        )
        brief = result.table[["barcode", "cases", "controls", "odds_ratio", "p_adjusted"]]
        sections.append(Section("Odds ratios", text, result.plot(), brief))
        text = (
            "Each line builds a barcode up, one SNP at a time. A SNP that leaves the odds ratio "
            "flat adds nothing."
        )
        sections.append(Section("Odds ratio against length", text, result.plot_lengths()))
    if len(shared := result.shared_snps):
        text = "A SNP in several barcodes may be common to several subtypes."
        sections.append(Section("Shared SNPs", text, table=shared))
    tables = {"carriers.csv": _carrier_table(result, samples), "shared_snps.csv": shared}
    if new_samples is not None:
        tables["new_carriers.csv"] = _carrier_table(result, new_samples)
    names = (
        "method",
        "max_length",
        "exhaustive_length",
        "inflation",
        "ancestry_axes",
        "genomic_control",
    )
    return Report(
        "Risky barcodes",
        result.summary(),
        result.table,
        sections,
        tables=tables,
        measures={name: getattr(result, name) for name in names},
    )
