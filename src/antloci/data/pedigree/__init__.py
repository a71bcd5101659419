"""Pedigrees, and the files that they come in."""

from antloci.data.pedigree.pedigree import Pedigree
from antloci.data.pedigree.problems import Problem
from antloci.data.pedigree.reader import PedigreeData, as_pedigree, read_animals, read_pedigree

__all__ = ["Pedigree", "PedigreeData", "Problem", "as_pedigree", "read_animals", "read_pedigree"]
