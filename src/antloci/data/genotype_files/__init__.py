"""Genotype files."""

from antloci.data.genotype_files.reader import read_genotypes

__all__ = ["read_genotypes"]
