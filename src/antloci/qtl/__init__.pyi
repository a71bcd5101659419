from .models import QTLModelRegressor as QTLModelRegressor
from .models import search_models as search_models
from .probabilities import GenotypeProbabilities as GenotypeProbabilities
from .probabilities import genotype_probabilities as genotype_probabilities
from .simulate import QTL as QTL
from .simulate import Epistasis as Epistasis
from .simulate import even_map as even_map
from .simulate import simulate_cross as simulate_cross
