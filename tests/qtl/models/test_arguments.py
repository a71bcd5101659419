import numpy as np
import pytest

from antloci import qtl
from antloci.qtl.models import fit_model

CROSS = qtl.simulate_cross(qtl.even_map(1, 20), 30, "f2", seed=1)
TRAIT = CROSS.phenotypes["trait"].to_numpy()
QUICK = {"max_terms": 1, "permutations": 19, "bootstraps": 0}


@pytest.mark.parametrize("markers", [CROSS, CROSS.calls], ids=["cross", "matrix"])
def test_the_functions_refuse_junk(refuses_junk, markers):
    refuses_junk(qtl.search_models, markers, TRAIT, **QUICK, seed=1, threads=1)
    refuses_junk(fit_model, markers, TRAIT, ["D1M1"] if markers is CROSS else [0])


def test_the_regressor_refuses_junk(refuses_junk):
    markers = CROSS.calls.astype(np.float64)
    refuses_junk(qtl.QTLModelRegressor, **QUICK, then=lambda model: model.fit(markers, TRAIT))
