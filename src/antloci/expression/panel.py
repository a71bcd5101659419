"""A chosen panel and its final model: what the selectors learn, without scikit-learn."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import softmax

from antloci.core.checks import check_choice, check_count
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context, resolve_threads
from antloci.core.types import FloatArray, IntArray, Seed
from antloci.expression import joint, published
from antloci.expression.multinomial import fit_multinomial
from antloci.expression.search import Effort, Found
from antloci.expression.statistics import class_differences
from antloci.expression.training import MAX_PANEL, TrainingSet, centred

METHODS = {
    "auto": (joint.search_jointly, joint.ANTS, joint.ITERATIONS),
    "published": (published.search_each_class, published.ANTS, published.ITERATIONS),
}


class Panel:
    """Genes in rank order, and the class that each serves."""

    def _keep_panel(
        self, training: TrainingSet, genes: IntArray, serves: IntArray, **columns: FloatArray
    ) -> None:
        """Record the panel. `genes` counts the varying genes, and `columns` all of them."""
        changes = class_differences(training)[serves, genes]
        if training.n_classes == 2:  # A gene serves both, so name the one where it is higher.
            serves, changes = np.where(changes < 0, 1 - serves, serves), np.abs(changes)
        self.classes_ = training.names
        self.genes_: IntArray = training.genes[genes]
        self.n_genes_ = len(genes)
        names = getattr(self, "feature_names_in_", np.arange(len(training.means)))
        self.panel_ = pd.DataFrame(
            {
                "gene": names[self.genes_],
                "class": self.classes_[serves],
                "log_fold_change": changes * training.spreads[self.genes_],
                **{name: values[self.genes_] for name, values in columns.items()},
            }
        )


class ColonyPanel(Panel):
    """The parameters, the search and the attributes of `AntColonySelector`."""

    def __init__(
        self,
        n_genes: int | None = None,
        method: str = "auto",
        *,
        ants: int | None = None,
        iterations: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_genes = n_genes
        self.method = method
        self.ants = ants
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def learn(self, training: TrainingSet) -> None:
        """Do the work of `fit`, on checked input."""
        search, ants, iterations = METHODS[check_choice("method", self.method, METHODS)]
        effort = Effort(
            check_count("ants", ants if self.ants is None else self.ants),
            check_count("iterations", iterations if self.iterations is None else self.iterations),
            resolve_seed(self.random_state),
            resolve_threads(self.n_jobs),
        )
        size = None if self.n_genes is None else training.panel_size(self.n_genes, MAX_PANEL)
        found = search(training, size, effort)
        self.ranking_: IntArray = training.genes[found.ranking]
        self.frequency_ = training.for_every_gene(found.frequency)
        self.pheromone_ = training.for_every_gene(found.pheromone)
        self.tuning_ = found.tuning
        self._keep_panel(
            training,
            found.panel,
            found.serves,
            frequency=self.frequency_,
            pheromone=self.pheromone_,
        )
        self._fit_final_model(training, found)

    def _fit_final_model(self, training: TrainingSet, found: Found) -> None:
        """A selector has none."""


class ColonyModel(ColonyPanel):
    """The same for `AntColonyClassifier`."""

    def _fit_final_model(self, training: TrainingSet, found: Found) -> None:
        self.means_, self.spreads_ = training.means[self.genes_], training.spreads[self.genes_]
        self.link_ = "probit" if found.own_genes else "logit"
        with kernel_context(1) as context:
            if found.own_genes:
                fitted = published.fit_own_probits(context, training, found)
            else:
                fitted = fit_multinomial(context, training.values[found.panel], training.classes)
        self.intercept_, self.coef_ = fitted[:, 0], fitted[:, 1:]

    def chances(self, values: FloatArray) -> FloatArray:
        """Do the work of `predict_proba`, on checked input."""
        scaled = centred(values[:, self.genes_], self.means_) / self.spreads_
        scores = scaled @ self.coef_.T + self.intercept_
        if self.link_ == "probit":
            return published.class_probabilities(scores)
        return np.asarray(softmax(scores, axis=1))
