"""Percent correct over 20 random stratified splits that hold out 46 samples of gcm_1363, and a
quarter of Nakayama's five largest classes. Every method gets the same splits, the `IntensityFilter`
of the training samples, and scikit-learn's default logistic regression on its standardised panel.
RFE is logistic, on standardised genes; it drops 1% of them a step down to twice the largest panel,
and then 5% of those left. The last row gives the default standardised genes too, which hides from
it how much each varies. One split varies by about 5 points, so a difference of means has a standard
error of about 1.

The defaults were tuned on simulated data and on random splits of lymphoma and prostate (R's spls),
NCI60 (ISLR), bladder (Bioconductor's bladderbatch), Khan, Golub and gcm_1363. The splits below were
run only after that, but gcm_1363's share their samples with tuning. Nakayama had no part in it.
"""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from antloci.expression import AntColonySelector, FilterSelector, IntensityFilter
from benchmarks.harness import Target
from benchmarks.studies._expression_data import load

TITLE = "Gene selection: accuracy"
GENES_PER_CLASS = (2, 5, 10)
HELD_OUT = {"gcm_1363": 46, "nakayama_sarcoma": 0.25}
OURS, PEERS = "default", ["RFE", "t filter"]


class WideLogistic(BaseEstimator):
    """Logistic regression on the principal components: the same fit, sooner with many genes."""

    def fit(self, X, y):
        strengths, axes = np.linalg.eigh(X @ X.T)
        real = strengths > 1e-9 * strengths[-1]
        lengths, axes = np.sqrt(strengths[real]), axes[:, real]
        model = LogisticRegression(max_iter=1_000).fit(axes * lengths, y)
        self.coef_ = model.coef_ @ (axes / lengths).T @ X
        return self


def eliminated(values, labels, sizes):
    stages = [(2 * sizes[-1], 0.01), *((size, 0.05) for size in reversed(sizes))]
    genes, panels = np.arange(values.shape[1]), {}
    for size, step in stages:
        peer = RFE(WideLogistic(), n_features_to_select=size, step=step)
        genes = panels[size] = genes[peer.fit(values[:, genes], labels).support_]
    return [panels[size] for size in sizes]


def panels_by_method(logged, standardised, labels, sizes, seed):
    def default(values):
        selectors = (AntColonySelector(size, random_state=seed, n_jobs=1) for size in sizes)
        return [selector.fit(values, labels).genes_ for selector in selectors]

    def leading(selector):
        genes = selector.fit(logged, labels).genes_
        return [genes[:size] for size in sizes]

    return {
        "t filter": leading(FilterSelector(sizes[-1])),
        "RFE": eliminated(standardised, labels, sizes),
        "published": leading(
            AntColonySelector(sizes[-1], "published", random_state=seed, n_jobs=1)
        ),
        OURS: default(logged),
        "default, standardised": default(standardised),
    }


def accuracies(name, splits):
    raw, labels, _ = load(name)
    sizes = [count * len(set(labels)) for count in GENES_PER_CLASS]
    splitter = StratifiedShuffleSplit(splits, test_size=HELD_OUT[name], random_state=0)
    for seed, (train, test) in enumerate(splitter.split(raw, labels)):
        logged = IntensityFilter().fit(raw[train]).transform(raw)
        values = StandardScaler().fit(logged[train]).transform(logged)
        found = panels_by_method(logged[train], values[train], labels[train], sizes, seed)
        for method, panels in found.items():
            for genes in panels:
                model = LogisticRegression(max_iter=1_000)
                model.fit(values[train][:, genes], labels[train])
                percent = 100 * model.score(values[test][:, genes], labels[test])
                yield method, f"{name.split('_')[0]} {len(genes)}", percent


def measure(splits=20):
    rows = [row for name in HELD_OUT for row in accuracies(name, splits)]
    table = pd.DataFrame(rows, columns=["Method", "panel", "percent"]).pivot_table(
        "percent", "Method", "panel", sort=False
    )
    means, lead = table.mean(axis=1), table.loc[OURS] - table.loc[PEERS].max()
    yield Target(
        "Accuracy at 2, 5 and 10 genes a class, on average",
        "ahead of RFE and the t filter",
        f"{means[OURS]:.1f} against {means['RFE']:.1f} and {means['t filter']:.1f}",
        means[OURS] > means[PEERS].max(),
    )
    yield Target(
        "The same, at the worst size",
        "at most 1 point behind the better",
        f"{lead.min():+.1f} ({lead.idxmin()} genes)",
        lead.min() >= -1,
    )
    ours, theirs = table.loc[OURS, "gcm 70"], table.loc[PEERS, "gcm 140"]
    yield Target(
        "gcm_1363 with 70 genes",
        "as accurate as either peer with 140",
        f"{ours:.1f} against {theirs['RFE']:.1f} (RFE) and {theirs['t filter']:.1f} (t filter)",
        ours >= theirs.max(),
    )
    yield table.assign(mean=means).map("{:.1f}".format).reset_index()
