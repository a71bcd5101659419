"""Association with case status: the two-layer colony, single markers, windows and haplotypes."""

from antloci.epistasis.association.colony import colony_association
from antloci.epistasis.association.haplotypes import haplotype_counts, haplotype_frequencies
from antloci.epistasis.association.ld import ld_r2
from antloci.epistasis.association.result import AssociationResult
from antloci.epistasis.association.scans import single_marker, sliding_window

__all__ = [
    "AssociationResult",
    "colony_association",
    "haplotype_counts",
    "haplotype_frequencies",
    "ld_r2",
    "single_marker",
    "sliding_window",
]
