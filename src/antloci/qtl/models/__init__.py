"""Multi-QTL models: the best set of markers, and pairs of markers, of each size."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
