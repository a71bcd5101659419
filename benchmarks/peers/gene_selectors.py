"""Subsets: 10 of 1,363 simulated genes, fitted to 108 samples and scored on 36. Ours is the whole
published colony for 14 classes, with its roulette and pheromone; scikit-learn's is a bare loop of
`LogisticRegression.fit` and `predict_proba`; sklearn-genetic-opt is `GAFeatureSelectionCV` with
that model, one split and a limit of 10 genes, counting the subsets that it fits.

Whole fits: `AntColonyClassifier(70)`, inner cross-validation and final model included, against
`RFE(LogisticRegression(), n_features_to_select=70, step=0.01)`, on all samples of gcm_1363 and of
Nakayama's five largest classes, with every gene clipped, logged and standardised. CPU time on one
thread.
"""

import random
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from antloci.expression import AntColonyClassifier, AntColonySelector
from antloci.expression.simulate import tumours
from benchmarks.harness import Target, best_seconds, speed_target
from benchmarks.studies._expression_data import load

TITLE = "Gene selection: speed"
TRAINING, CLASSES, GENES_PER_SUBSET = 108, 14, 10


def colony_rate(values, labels):
    selector = AntColonySelector(method="published", ants=50, iterations=100, n_jobs=1)
    return CLASSES * 50 * 100 / best_seconds(lambda: selector.fit(values, labels))


def loop_rate(values, in_class, count=300):
    generator = np.random.default_rng(1)
    subsets = [generator.choice(values.shape[1], GENES_PER_SUBSET, False) for _ in range(count)]

    def score_all():
        for genes in subsets:
            model = LogisticRegression().fit(values[:TRAINING, genes], in_class[:TRAINING])
            model.predict_proba(values[TRAINING:, genes])

    return count / best_seconds(score_all)


class CountedRegression(LogisticRegression):
    fits = 0

    def fit(self, X, y):
        CountedRegression.fits += 1
        return super().fit(X, y)


def genetic_rate(values, in_class):
    from sklearn_genetic import GAFeatureSelectionCV

    random.seed(1)
    search = GAFeatureSelectionCV(
        CountedRegression(),
        cv=[(np.arange(TRAINING), np.arange(TRAINING, len(values)))],
        population_size=50,
        generations=5,
        max_features=GENES_PER_SUBSET,
        verbose=False,
    )
    CountedRegression.fits = 0
    seconds = best_seconds(lambda: search.fit(values, in_class), repeats=1)
    return CountedRegression.fits / seconds


def whole_fit(name):
    raw, labels, _ = load(name)
    values = scale(np.log2(raw.clip(20, 16_000)))
    ours = AntColonyClassifier(70, random_state=1, n_jobs=1)
    theirs = RFE(LogisticRegression(max_iter=1_000), n_features_to_select=70, step=0.01)
    return speed_target(
        f"A default fit of 70 genes: {name}, {len(values)} x {values.shape[1]:,}",
        best_seconds(lambda: ours.fit(values, labels)),
        best_seconds(lambda: theirs.fit(values, labels), repeats=1),
        2,
        "logistic RFE",
    )


def measure():
    data = tumours(samples=144, genes=1_363, classes=CLASSES, seed=1)
    values, in_class = scale(data.expression), (data.labels == "type1").to_numpy()
    ours, loop = colony_rate(values, data.labels), loop_rate(values, in_class)
    yield Target(
        "Subsets scored a second, 108 samples x 10 genes",
        "100x a scikit-learn loop",
        f"{ours / loop:,.0f}x",
        ours / loop >= 100,
    )
    yield whole_fit("gcm_1363")
    yield whole_fit("nakayama_sarcoma")
    rates = {"antloci, published colony": ours, "scikit-learn loop": loop}
    if find_spec("sklearn_genetic"):
        rates["sklearn-genetic-opt"] = genetic_rate(values, in_class)
    else:
        yield "sklearn-genetic-opt is not installed, and was not timed."
    yield pd.DataFrame(
        {"Tool": list(rates), "Subsets a second": [f"{rate:,.0f}" for rate in rates.values()]}
    )
