from .fit import FittedModel as FittedModel
from .fit import fit_model as fit_model
from .regressor import QTLModelRegressor as QTLModelRegressor
from .result import ModelsResult as ModelsResult
from .search import search_models as search_models
