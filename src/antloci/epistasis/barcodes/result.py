"""What `find_barcodes` returns."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted
from antloci.core.plotting import GREY, label, new_figure
from antloci.core.results import SIGNIFICANCE, p_phrase
from antloci.data.genotypes import GenotypeData, Genotypes, as_genotypes
from antloci.epistasis.association import plots
from antloci.epistasis.association.alleles import snp_numbers, spell, spellings, swap_alleles
from antloci.epistasis.association.structure import AdjustedResult
from antloci.epistasis.barcodes.measures import Barcode, carrying, ratios, tabulate
from antloci.epistasis.barcodes.search import Found
from antloci.epistasis.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEASURES = [
    "cases",
    "controls",
    *(name + end for name in ("odds_ratio", "risk_ratio") for end in ("", "_low", "_high")),
]
COLUMNS = ["barcode", "snps", *MEASURES, "p_value", "p_adjusted"]
DETAILS = ["length", "genotypes", "new_cases", "typed_cases", "typed_controls", "score"]
NO_LETTER = ("", "0", ".")
MOST_DRAWN = 20


def _text(snps: pd.DataFrame, barcode: Barcode) -> str:
    numbers, copies = np.divmod(barcode, 3)
    chosen = snps.iloc[numbers]
    calls = [
        str(n) if pair == ("0", "1") else spell(sorted([pair[n > 0], pair[n > 1]]))
        for pair, n in zip(spellings(chosen), copies.tolist(), strict=True)
    ]
    return " + ".join(f"{name}={call}" for name, call in zip(chosen.index, calls, strict=True))


def _measure(study: Study, barcode: Barcode) -> dict[str, float]:
    tables = tabulate(carrying(study.genotypes, barcode), study.status, study.exchangeable)
    cases, controls, other_cases, other_controls = map(int, tables.sum(axis=1))
    typed = {"typed_cases": cases + other_cases, "typed_controls": controls + other_controls}
    return {"cases": cases, "controls": controls, **ratios(tables), **typed}


def barcode_table(study: Study, listed: Sequence[Found], adjusted: Sequence[float]) -> pd.DataFrame:
    snps = study.genotypes.snps
    rows = [
        {
            "barcode": _text(snps, found.barcode),
            "snps": tuple(snps.index[np.array(found.barcode) // 3]),
            "genotypes": tuple(item % 3 for item in found.barcode),
            "length": len(found.barcode),
            **_measure(study, found.barcode),
            "p_value": math.exp(-found.evidence),
            "p_adjusted": p_adjusted,
            "new_cases": found.new_cases,
            "score": found.score,
        }
        for found, p_adjusted in zip(listed, adjusted, strict=True)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS + DETAILS)
    return table if rows else table.astype(dict.fromkeys(COLUMNS[2:], float))


def _counting_as(known: pd.DataFrame, data: Genotypes) -> Genotypes:
    """Return the SNPs of `known` from other data, counting the same alleles."""
    data = data.take(snps=snp_numbers(data, known.index, "The barcodes"))
    swap = np.zeros(len(known), bool)
    for row, name in enumerate(known.index):
        ours, theirs = (
            (snps["counted_allele"].iloc[row], snps["other_allele"].iloc[row])
            for snps in (known, data.snps)
        )
        letters = set(theirs) - set(NO_LETTER)
        if not letters or set(ours) <= set(NO_LETTER):
            continue
        if not letters <= set(ours):
            raise InputError(
                f"{name} has the alleles {'/'.join(theirs)} here, but had {'/'.join(ours)} when "
                "the barcodes were found. Check the strand and the genome build."
            )
        swap[row] = theirs[0] == ours[1] or theirs[1] == ours[0]
    return swap_alleles(data, swap)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BarcodeResult(AdjustedResult):
    """Risky barcodes, the best first.

    Attributes
    ----------
    table
        `barcode`, `snps` and their `genotypes` (copies of the counted alleles); the `cases` and
        `controls` that carry it, among the `typed_cases` and `typed_controls` that have its calls;
        `new_cases`, which carry no earlier barcode; `odds_ratio` and `risk_ratio` with 95%
        intervals; the one-sided `p_value`, `p_adjusted`, and the `score` that the search maximised.
        `risk_ratio` is the frequency in cases over that in controls, not a risk in the population.
    exhaustive_length
        Every barcode up to this length was tried.
    """

    barcodes: tuple[Barcode, ...]
    method: str
    max_length: int
    exhaustive_length: int
    permutations: int
    seed: int

    @property
    def shared_snps(self) -> pd.DataFrame:
        """The SNPs that are in more than one barcode, with the number of `barcodes`."""
        counts = Counter(snp for snps in self.table["snps"] for snp in snps)
        shared = [(snp, count) for snp, count in counts.most_common() if count > 1]
        return pd.DataFrame(shared, columns=["snp", "barcodes"])

    def carriers(self, genotypes: GenotypeData | None = None) -> pd.DataFrame:
        """Return samples x barcodes: True for a carrier; False otherwise, or if a call is missing.

        Parameters
        ----------
        genotypes
            New samples; by default those that were tested. SNPs are matched by name, and alleles
            by letter where both data sets name them.
        """
        known = self.study.genotypes
        used = np.unique([item // 3 for barcode in self.barcodes for item in barcode]).astype(int)
        data = known if genotypes is None else as_genotypes(genotypes)
        if len(used):
            data = _counting_as(known.snps.iloc[used], data)
        carried = np.zeros((len(data), len(self.barcodes)), bool)
        for column, barcode in enumerate(self.barcodes):
            snps, copies = np.divmod(barcode, 3)
            carried[:, column] = (
                carrying(data, tuple(3 * np.searchsorted(used, snps) + copies)) == 1
            )
        return pd.DataFrame(carried, data.samples.index, pd.Index(self.table["barcode"]))

    def growth(self) -> pd.DataFrame:
        """Return each barcode's ratios by `length`, as it is shortened by its least useful SNP."""
        rows = []
        for row, barcode in enumerate(self.barcodes[:MOST_DRAWN]):
            parts = [barcode]
            while parts[0]:
                measured = {part: _measure(self.study, part) for part in parts}
                best = max(parts, key=lambda part: measured[part]["odds_ratio_low"])
                text = _text(self.study.genotypes.snps, best)
                rows.append({"row": row, "length": len(best), "barcode": text, **measured[best]})
                parts = [best[:slot] + best[slot + 1 :] for slot in range(len(best))]
        table = pd.DataFrame(rows, columns=["row", "length", "barcode", *MEASURES])
        return table.sort_values(["row", "length"], ignore_index=True)

    def summary(self) -> str:
        found = self.significant
        if self.table.empty:
            return "No risky barcode keeps the limits on frequency in cases and controls."
        best = (found if len(found) else self.table).iloc[0]
        verdict = "No barcode is"
        if len(found):
            verdict = counted(len(found), "barcode is", "barcodes are")
        text = (
            f"{verdict} significant. The best is {best['barcode']}, in "
            f"{counted(best['cases'], 'case')} and {counted(best['controls'], 'control')} (odds "
            f"ratio {best['odds_ratio']:.3g}; {p_phrase(best['p_adjusted'], self.permutations)})."
        )
        if len(found) > 1:
            share = self.carriers().to_numpy()[self.study.status == 1][:, found.index].any(axis=1)
            text += f" Together they cover {share.mean():.0%} of the cases."
        if len(found) and self.method in ("published", "iga"):
            text += " This method does not check that each SNP of a barcode adds to it."
        if not len(found) and 0 < self.permutations < 1 / SIGNIFICANCE:
            text += " So few permutations cannot give a p-value below 0.05."
        if not len(found) and self.exhaustive_length < self.max_length:
            beyond = f" beyond length {self.exhaustive_length}" if self.exhaustive_length else ""
            text += f" The search was partial{beyond}, so absence is not shown."
        return text + self.structure.note(len(found) > 0)

    def plot(self) -> Figure:
        """Draw a forest plot of the barcodes' odds ratios; significant ones are red."""
        shown = self.table.head(MOST_DRAWN)
        significant = (shown["p_adjusted"] < SIGNIFICANCE).to_numpy()
        return plots.forest(shown["barcode"].tolist(), shown, significant)

    def plot_lengths(self) -> Figure:
        """Draw the odds ratio against length, as each of the leading barcodes grows."""
        figure, (axes,) = new_figure(size=(8.5, 3.6))
        growth = self.growth()
        for _, stages in growth[growth["row"] < 6].groupby("row"):
            name = label(stages["barcode"].iloc[-1], 45)
            axes.plot(stages["length"], stages["odds_ratio"], "o-", label=name)
        axes.axhline(1, color=GREY, linewidth=1)
        longest = max(map(len, self.barcodes), default=1)
        axes.set(xlabel="SNPs in the barcode", ylabel="Odds ratio", xlim=(0.7, longest + 0.3))
        axes.set_xticks(range(1, longest + 1))
        plots.ratio_axis(axes, "y")
        if self.barcodes:
            figure.legend(frameon=False, fontsize="small", loc="outside right upper")
        return figure
