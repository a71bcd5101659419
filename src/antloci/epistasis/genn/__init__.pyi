from .classifier import GENNClassifier as GENNClassifier
from .language import GRAMMAR as GRAMMAR
from .network import Network as Network
from .result import GENNResult as GENNResult
from .validation import evolve_network as evolve_network
