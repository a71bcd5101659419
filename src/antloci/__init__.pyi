from . import epistasis as epistasis
from . import expression as expression
from . import pedigree as pedigree
from . import qtl as qtl
from . import search as search
from .core.errors import InputError as InputError
from .data.cross import Cross as Cross
from .data.cross import read_cross as read_cross
from .data.expression import read_expression as read_expression
from .data.genotype_files import read_genotypes as read_genotypes
from .data.genotypes import Genotypes as Genotypes
from .data.pedigree import Pedigree as Pedigree
from .data.pedigree import read_pedigree as read_pedigree

__version__: str
