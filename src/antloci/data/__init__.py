"""Genotypes, pedigrees, crosses and expression, and the files that they come in."""
