"""Every kind of cross, with both sexes and both directions, against tables from R/qtl 1.58."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antloci
from antloci import qtl

TABLES = Path(__file__).parent / "rqtl"
SETTINGS = {"step": 6, "error_rate": 0.01, "map_function": "kosambi"}


@pytest.fixture(scope="module", params=["backcross", "f2", "ril-self", "ril-sib", "dh"])
def cross(request):
    return antloci.read_cross(TABLES / f"{request.param}.csv", request.param)


def test_probabilities(cross):
    found = qtl.genotype_probabilities(cross, **SETTINGS)
    # For a female of the reverse cross, R/qtl's first state on the X is BB, which is our second.
    states = {name: int(name == "X" and cross.x_groups[0] == 1) for name in cross.chromosomes}
    ours = np.concatenate([found[name][0, :, state] for name, state in states.items()])
    theirs = pd.read_csv(TABLES / f"{cross.kind}_probabilities.csv")["first_state"]
    np.testing.assert_allclose(ours, theirs, atol=1e-8)


@pytest.mark.parametrize("role", ["none", "covariates", "interacting"])
@pytest.mark.parametrize("method", ["hk", "em"])
@pytest.mark.parametrize("trait", ["trait", "sick"])
def test_lods(cross, trait, method, role):
    options = {} if role == "none" else {role: "age"}
    ours = qtl.scan(cross, trait, method, permutations=0, **options, **SETTINGS).table["lod"]
    theirs = pd.read_csv(TABLES / f"{cross.kind}_lods.csv")[f"{trait}_{method}_{role}"]
    np.testing.assert_allclose(ours, theirs, atol=1e-6 if method == "hk" else 1e-4, rtol=0)


def test_all_pairs(cross):
    result = qtl.scan_pairs(cross, "trait", 11, error_rate=0.01, covariates="age")
    theirs = pd.read_csv(TABLES / f"{cross.kind}_pairs.csv")
    below = np.tril_indices(len(result.full), -1)
    np.testing.assert_allclose(result.additive[below], theirs["additive"], atol=1e-6)
    np.testing.assert_allclose(result.full[below], theirs["full"], atol=1e-6)
