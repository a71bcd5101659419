"""Every estimator joins its target to its samples by id, and can be cross-validated."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from antloci import InputError, epistasis, expression, qtl

STUDY = epistasis.simulate.case_control(epistasis.simulate.xor(), n_snps=6, seed=1).genotypes
STATUS = STUDY.samples["status"]
TRAIT = STATUS + 4.0 * STUDY.calls[:, 0]
TUMOURS = expression.simulate.tumours(samples=40, genes=30, classes=2, effect=4, seed=1)
GENN = epistasis.GENNClassifier(folds=2, generations=2, random_state=1)
CASES = [
    (GENN, STUDY, STATUS),
    (qtl.QTLModelRegressor(size=1, random_state=1), STUDY, TRAIT),
    (expression.ProbitClassifier(), TUMOURS.expression, TUMOURS.labels),
    (expression.AntColonyClassifier(3, random_state=1), TUMOURS.expression, TUMOURS.labels),
]


@pytest.mark.parametrize(("model", "X", "y"), CASES)
def test_a_target_in_another_order_is_joined_by_id(model, X, y):
    shuffled = y.sample(frac=1, random_state=1)
    expected = clone(model).fit(X, y.to_numpy()).score(X, y.to_numpy())
    assert expected > 0.7
    assert clone(model).fit(X, shuffled).score(X, shuffled) == expected


@pytest.mark.parametrize(("model", "X", "y"), CASES[:2])
def test_genotypes_are_split_as_their_calls_are(model, X, y):
    expected = cross_val_score(model, X.calls, y.to_numpy(), cv=2)
    np.testing.assert_allclose(cross_val_score(model, X, y, cv=2), expected)


def test_labels_of_other_samples_are_refused():
    with pytest.raises(InputError, match="by id"):
        expression.FilterSelector().fit(TUMOURS.expression[:20], TUMOURS.labels[20:])


def test_a_network_is_scored_on_a_named_status_or_on_one_class():
    model = clone(GENN).fit(STUDY, STATUS + 1)
    is_right = model.predict(STUDY) == STATUS + 1
    controls = STUDY[(STATUS == 0).to_numpy()]
    assert model.score(controls, np.ones(len(controls))) == is_right[STATUS == 0].mean()
    assert clone(GENN).fit(STUDY).score(STUDY, "status") == is_right.mean()
