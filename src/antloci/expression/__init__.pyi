from . import simulate as simulate
from .colony import AntColonyClassifier as AntColonyClassifier
from .colony import AntColonySelector as AntColonySelector
from .evaluation import choose_panel as choose_panel
from .filters import FilterSelector as FilterSelector
from .intensity import IntensityFilter as IntensityFilter
from .probit import ProbitClassifier as ProbitClassifier
from .result import PanelResult as PanelResult
