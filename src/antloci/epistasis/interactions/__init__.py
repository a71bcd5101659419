"""The search for sets of SNPs that interact."""

from antloci.epistasis.interactions.find import find_interactions
from antloci.epistasis.interactions.result import InteractionResult

__all__ = ["InteractionResult", "find_interactions"]
