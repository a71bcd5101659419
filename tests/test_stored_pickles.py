"""Objects pickled by version 0.1.0 lack some of today's attributes, and must still work."""

import copy
import pickle

import numpy as np
import pytest

from antloci import epistasis, qtl


def reopened_without(stored, name):
    stored = copy.copy(stored)
    del vars(stored)[name]
    return pickle.loads(pickle.dumps(stored))


@pytest.mark.parametrize("function", [epistasis.single_marker, epistasis.find_barcodes])
def test_a_result_without_its_structure_gives_the_same_summary(function):
    data = epistasis.simulate.case_control(epistasis.simulate.xor(), 12, 100, 100, seed=1)
    result = function(data.genotypes, "status", ancestry=False, seed=1)
    opened = reopened_without(result, "structure")
    assert opened.summary() == result.summary()
    assert opened.inflation == pytest.approx(result.inflation)


def test_a_regressor_without_its_alleles_predicts_the_same():
    random = np.random.default_rng(1)
    markers = random.integers(3, size=(60, 5))
    model = qtl.QTLModelRegressor(size=1).fit(markers, markers[:, 2] + random.normal(size=60))
    opened = reopened_without(model, "_alleles")
    np.testing.assert_array_equal(opened.predict(markers), model.predict(markers))
