"""Experimental crosses of two inbred parents, and their files."""

from antloci.data.cross.cross import Cross
from antloci.data.cross.reader import read_cross

__all__ = ["Cross", "read_cross"]
