"""Genotypes at two bits a call."""

from antloci.data.genotypes.calls import Calls
from antloci.data.genotypes.convert import GenotypeData, as_genotypes
from antloci.data.genotypes.packed import Genotypes, Packed, pack

__all__ = ["Calls", "GenotypeData", "Genotypes", "Packed", "as_genotypes", "pack"]
