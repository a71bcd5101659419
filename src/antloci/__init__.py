"""Which few of very many? Searches for SNP interactions, gene panels, QTL and animals to type."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
