"""The result of a scan: LOD curves, thresholds, and peaks with their intervals and effects."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_count, check_flag, check_number
from antloci.core.errors import InputError, counted, listing, suggestion
from antloci.core.parallel import map_tasks
from antloci.core.results import Result
from antloci.core.seeds import stream
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.effects import estimate_effects
from antloci.qtl.genome import Chromosome, Genome
from antloci.qtl.intervals import bayes_interval, lod_interval
from antloci.qtl.terms import Terms
from antloci.qtl.thresholds import NullMaxima

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BOOTSTRAPS_PER_TASK = 50


@dataclass(frozen=True, eq=False)
class TraitScan:
    """One trait's part of a scan. The keys of `terms` and `nulls` say whether they are the X's."""

    name: str
    rows: IntArray
    values: FloatArray
    terms: dict[bool, Terms]
    lod: FloatArray
    nulls: dict[bool, NullMaxima]

    @property
    def main_null(self) -> NullMaxima:
        """The autosomes' permutations, or the X's if it was scanned alone."""
        return next(iter(self.nulls.values()))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScanResult(Result):
    """LOD curves with their permutations. Of several traits, ``result[name]`` picks one.

    Attributes
    ----------
    table
        The ``marker``, ``chromosome``, ``position`` and ``lod`` of each position, in map order.
        Several traits follow one another, with a first column ``trait``.
    """

    genome: Genome
    scans: dict[str, TraitScan]
    seed: int

    @classmethod
    def of(cls, genome: Genome, scans: list[TraitScan], several: bool, seed: int) -> ScanResult:
        table = genome.table()
        if several:
            places = np.tile(np.arange(len(table)), len(scans))
            names = pd.Categorical(each := [scan.name for scan in scans], each).repeat(len(table))
            kinds = {
                key: pd.CategoricalDtype(table[key].unique()) for key in ("marker", "chromosome")
            }
            table = table.astype(kinds).take(places).reset_index(drop=True)
            table.insert(0, "trait", pd.Series(names))
        table["lod"] = np.concatenate([scan.lod for scan in scans])
        return cls(table=table, genome=genome, scans={s.name: s for s in scans}, seed=seed)

    def __getitem__(self, trait: str) -> ScanResult:
        return self.of(self.genome, [self.trait_scan(trait)], False, self.seed)

    @property
    def lods(self) -> pd.DataFrame:
        """The LODs with a column for each trait, indexed by marker, chromosome and position."""
        columns = {name: scan.lod for name, scan in self.scans.items()}
        return pd.DataFrame(columns, pd.MultiIndex.from_frame(self.genome.table()))

    @property
    def permutations(self) -> int:
        """The number of permutations of the autosomes."""
        return len(next(iter(self.scans.values())).main_null.maxima)

    def trait_scan(self, trait: str | None = None) -> TraitScan:
        """Return one trait's part. It need not be named if it is the only one."""
        if trait is None and len(self.scans) > 1:
            raise InputError(f"The scan has several traits. Name one of {listing(self.scans)}.")
        if trait is not None and not (isinstance(trait, str) and trait in self.scans):
            raise InputError(f"{trait!r} was not scanned. {suggestion(trait, self.scans)}")
        return self.scans[next(iter(self.scans)) if trait is None else trait]

    def threshold(
        self, alpha: float = 0.05, chromosome: object = None, trait: str | None = None
    ) -> float:
        """Return the autosomes' genome-wide LOD threshold, or that of a chromosome such as X."""
        scan = self.trait_scan(trait)
        if chromosome is None:
            return scan.main_null.threshold(alpha)
        return scan.nulls[self.genome.find(chromosome).is_x].threshold(alpha)

    def peaks(
        self,
        alpha: float = 0.05,
        *,
        min_lod: float | None = None,
        drop: float = 1.5,
        coverage: float = 0.95,
        expand_to_markers: bool = False,
        bootstraps: int = 0,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Return the highest peak of each chromosome that has a significant one, best first.

        Parameters
        ----------
        alpha
            The genome-wide error rate, for each trait. 1 lists every chromosome.
        min_lod
            A LOD to reach instead, as when there were no permutations.
        drop, coverage
            The fall in LOD that bounds ``lod_low`` to ``lod_high``, and the probability within
            ``bayes_low`` to ``bayes_high``.
        expand_to_markers
            Widen those two intervals to the nearest markers.
        bootstraps
            Resamples of the individuals, for ``bootstrap_low`` to ``bootstrap_high``.

        Returns
        -------
        DataFrame
            Also ``p_adjusted``; ``additive`` and, in an F2, ``dominance``, with standard errors;
            and for normal traits ``variance_explained``, as a share of what covariates leave.
        """
        drop, coverage = check_number("drop", drop, 0), check_number("coverage", coverage, 0, 1)
        bootstraps = check_count("bootstraps", bootstraps, 0, 1_000_000)
        expand_to_markers = check_flag("expand_to_markers", expand_to_markers)
        spans, rows = self.genome.spans(), []
        for scan, chromosome, p_value in self.significant(alpha, min_lod):
            lod, positions = scan.lod[spans[chromosome.name]], chromosome.positions
            top = int(lod.argmax())
            row: dict[str, Any] = {
                "trait": scan.name,
                "marker": chromosome.labels[top],
                "chromosome": chromosome.name,
                "position": positions[top],
                "lod": lod[top],
                "p_adjusted": p_value,
            }
            markers = np.flatnonzero(chromosome.marker_at >= 0)
            ends = {
                "lod": lod_interval(lod, drop),
                "bayes": bayes_interval(lod, positions, coverage),
            }
            for kind, (low, high) in ends.items():
                if expand_to_markers:
                    low = markers[markers <= low].max(initial=0)
                    high = markers[markers >= high].min(initial=len(lod) - 1)
                row[f"{kind}_low"], row[f"{kind}_high"] = positions[low], positions[high]
            row["variance_explained"] = 1 - 10 ** (-2 * lod[top] / len(scan.rows))
            row |= self._effects(scan, chromosome, top)
            if bootstraps:
                tails = [(1 - coverage) / 2, (1 + coverage) / 2]
                places = self._bootstrap(scan, chromosome, bootstraps, threads)
                row["bootstrap_low"], row["bootstrap_high"] = np.quantile(places, tails)
            rows.append(row)

        binary = all(t.binary for scan in self.scans.values() for t in scan.terms.values())
        columns = [
            *["trait"] * ("trait" in self.table),
            *["marker", "chromosome", "position", "lod"],
            *["p_adjusted"] * bool(self.permutations),
            *["lod_low", "lod_high", "bayes_low", "bayes_high"],
            *["bootstrap_low", "bootstrap_high"] * bool(bootstraps),
            *["additive", "additive_se"],
            *["dominance", "dominance_se"] * any(c.states == 3 for c in self.genome.chromosomes),
            *["variance_explained"] * (not binary),
        ]
        return pd.DataFrame(rows, columns=columns)

    def significant(
        self, alpha: float = 0.05, min_lod: float | None = None
    ) -> list[tuple[TraitScan, Chromosome, float]]:
        """Return the trait, chromosome and p-value of each peak, highest first."""
        alpha = check_number("alpha", alpha, 0, 1)
        if min_lod is not None:
            alpha, min_lod = 1, check_number("min_lod", min_lod)
        elif alpha < 1 and not self.permutations:
            raise InputError(
                "Significance needs permutations. Scan with permutations=1000, or give min_lod."
            )
        starts = [span.start for span in self.genome.spans().values()]
        is_x = np.array([chromosome.is_x for chromosome in self.genome.chromosomes])
        found = []
        for scan in self.scans.values():
            tops, p_values = np.maximum.reduceat(scan.lod, starts), np.ones(len(starts))
            for part, null in scan.nulls.items():
                p_values[is_x == part] = null.p_values(tops[is_x == part])
            for index in np.flatnonzero((p_values <= alpha + 1e-12) & (tops >= (min_lod or 0))):
                found.append((tops[index], scan, self.genome.chromosomes[index], p_values[index]))
        return [peak[1:] for peak in sorted(found, key=lambda peak: -peak[0])]

    def summary(self, alpha: float = 0.05) -> str:
        top = self.table.iloc[int(self.table["lod"].to_numpy().argmax())]
        highest = (
            f"The highest LOD is {top['lod']:.2f}, on chromosome {top['chromosome']} at "
            f"{top['position']:.1f} cM" + (f", for {top['trait']}." if "trait" in top else ".")
        )
        first = next(iter(self.scans.values()))
        if not self.permutations or math.isinf(first.main_null.threshold(alpha)):
            return f"{highest} There were too few permutations to say whether it is significant."
        peaks, level = self.significant(alpha), f"genome-wide {100 * alpha:g}%"
        if len(self.scans) > 1:
            return (
                f"{len({scan.name for scan, _, _ in peaks}):,} of {len(self.scans):,} traits have "
                f"a QTL at their own {level} threshold; chance alone gives about "
                f"{alpha * len(self.scans):.2g}. {highest}"
            )
        where = listing((chromosome.name for _, chromosome, _ in peaks), 12)
        found = f"a QTL on {counted(len(peaks), 'chromosome')} ({where})" if peaks else "no QTL"
        return (
            f"{first.name} has {found} above the {level} threshold of LOD "
            f"{self.threshold(alpha):.2f}. {highest}"
        )

    def plot(self, alpha: float = 0.05) -> Figure:
        """Draw the LOD curves with their thresholds; of many traits, the six highest."""
        from antloci.qtl.plots import plot_lods

        return plot_lods(self, alpha)

    def plot_effects(self, alpha: float = 0.05) -> Figure:
        """Draw the trait by likeliest genotype at the strongest peaks, or else at the highest."""
        from antloci.qtl.plots import plot_effects

        return plot_effects(self, alpha)

    def _effects(self, scan: TraitScan, chromosome: Chromosome, top: int) -> dict[str, float]:
        terms = scan.terms[chromosome.is_x]
        probabilities = self.genome.probabilities([chromosome], Context(), scan.rows)[[top]]
        codes = np.concatenate(self.genome.codings(probabilities))
        # The modifiers are centred, so the effects are those of an average individual.
        varying = (codes[:, None] * terms.modifiers).reshape(-1, len(scan.rows))
        others = np.vstack([terms.covariates, varying])
        effects, errors = estimate_effects(scan.values, codes, others, terms.binary)
        found = dict(zip(("additive", "dominance"), effects, strict=False))
        found |= zip(("additive_se", "dominance_se"), errors, strict=False)
        return found | ({"variance_explained": np.nan} if terms.binary else {})

    def _bootstrap(
        self, scan: TraitScan, chromosome: Chromosome, count: int, threads: int | None
    ) -> FloatArray:
        probabilities = self.genome.probabilities([chromosome], Context(), scan.rows)
        shared = (probabilities, scan.values, scan.terms[chromosome.is_x], self.seed, count)
        tasks = math.ceil(count / BOOTSTRAPS_PER_TASK)
        parts = map_tasks(_resampled_peaks, shared, tasks, threads=threads, threaded=False)
        return np.take(chromosome.positions, np.concatenate(list(parts)))


def _resampled_peaks(
    shared: tuple[FloatArray, FloatArray, Terms, int, int], index: int, context: Context
) -> IntArray:
    probabilities, trait, terms, seed, count = shared
    peaks = []
    for number in range(count)[index * BOOTSTRAPS_PER_TASK :][:BOOTSTRAPS_PER_TASK]:
        rows = stream(seed, number).integers(len(trait), size=len(trait))
        model = terms.take(rows).model(np.take(probabilities, rows, axis=2))
        peaks.append(kernels.scan(context, model, trait[None, rows])[0].argmax())
    return np.array(peaks)
