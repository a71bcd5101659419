"""What GENN found."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from antloci.core.errors import listing
from antloci.core.results import Result
from antloci.epistasis.association.structure import allowances
from antloci.epistasis.genn.network import Network
from antloci.epistasis.genn.plots import evolution_history

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEVEL = 0.05


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GENNResult(Result):
    """A network, and how far it can be trusted.

    Attributes
    ----------
    table
        A row for each SNP that any fold chose: `snp`, whether it is `in_network`, and the number
        (`folds`) and share (`agreement`) of the folds that chose it, and the share that chose it
        or a SNP in r2 of 0.5 or more (`with_proxies`).
    accuracy, standard_error
        Of calling each sample by the network of the fold that held it out. If `balanced`, cases and
        controls count equally, so that chance is 0.5.
    p_value
        Of those held-out predictions against status, beyond what covariates and ancestry explain.
    folds
        A row a fold: its `snps`, `training_accuracy`, `held_out_accuracy` and `formula`.
    held_out
        A row for each sample with a status: its `fold`, `status` and held-out `risk`.
    history
        A row a generation, averaged over the folds: `best_fitness` so far, `mean_fitness`, the
        `total_size` and `effective_size` of the chromosomes in codons, and the `valid` share.
    occurrences
        Generations x SNPs: how often the population used each SNP, averaged over the folds.
    evaluations
        How many networks were scored; one remembered from an earlier generation is not counted.
    ancestry_axes, genomic_control
        How many principal components went with the status, so that SNPs were tested beyond them;
        and the factor by which those tests were divided, for relatives.
    """

    network: Network
    accuracy: float
    standard_error: float
    balanced: bool
    p_value: float
    folds: pd.DataFrame
    held_out: pd.DataFrame
    history: pd.DataFrame
    occurrences: pd.DataFrame
    evaluations: int
    seed: int
    ancestry_axes: int = 0
    genomic_control: float = 1.0

    @property
    def snps(self) -> list[Hashable]:
        """The network's SNPs, in the order of the genotypes."""
        return self.network.snps

    @property
    def agreement(self) -> float:
        """The share of folds that chose exactly the network's SNPs."""
        return sum(snps == tuple(self.snps) for snps in self.folds["snps"]) / len(self.folds)

    @property
    def found(self) -> bool:
        """Whether held-out samples were predicted, by a locus that most folds agree on."""
        # A result stored by the first release has no count of proxies.
        share = self.table.get("with_proxies", self.table["agreement"])
        agreed = self.table["in_network"] & (share > 0.5)
        return bool(self.p_value < LEVEL and agreed.any())

    @property
    def _has_proxies(self) -> bool:
        own = self.table[self.table["in_network"]]
        return "with_proxies" in own and any(own["with_proxies"] > own["agreement"])

    def summary(self) -> str:
        allowed = allowances(self.ancestry_axes, self.genomic_control)
        return self._finding() + f" The tests of SNPs allow for {allowed}." * bool(allowed)

    def _finding(self) -> str:
        measure = "Balanced accuracy" if self.balanced else "Accuracy"
        accuracy = (
            f"{measure} on held-out samples is {self.accuracy:.1%} "
            f"(standard error {self.standard_error:.1%})"
        )
        if self.network.covariates:
            accuracy += f", with the help of {listing(self.network.covariates)}"
        if self.found:
            agreeing = round(self.agreement * len(self.folds))
            return (
                f"A network of {listing(self.snps, 10)} predicts status. {accuracy}, and "
                f"{agreeing} of {len(self.folds)} folds chose exactly these SNPs."
            ) + " Other folds chose SNPs linked to them." * self._has_proxies
        if not self.snps:
            return f"Nothing was found: no SNP or set of SNPs stands out from chance. {accuracy}."
        reason = "the folds disagree on the SNPs"
        if self.p_value >= LEVEL:
            rival = "ancestry does" if self.ancestry_axes else "chance"
            reason = f"the SNPs predict held-out samples no better than {rival}"
        return (
            f"Nothing was found: {reason}. {accuracy}. "
            f"The network of {listing(self.snps, 10)} is only the best guess."
        )

    def plot(self) -> Figure:
        """Draw the network."""
        return self.network.plot()

    def plot_history(self) -> Figure:
        """Draw fitness, chromosome size and the use of SNPs by generation."""
        return evolution_history(self.history, self.occurrences, self.snps)
