"""GENN as a scikit-learn estimator."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from antloci.core.checks import check_floats
from antloci.core.errors import InputError, listing
from antloci.core.types import AnyArray, FloatArray, Seed
from antloci.data.genotypes import GenotypeData
from antloci.data.samples import as_status, sample_columns
from antloci.epistasis.genn.samples import (
    MALE,
    calls_like,
    extra_columns,
    genotypes_beside,
    male_column,
    side_by_side,
)
from antloci.epistasis.genn.validation import evolve_network
from antloci.epistasis.study import SampleValues


@dataclass(repr=False, eq=False)
class GENNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A small neural network, evolved to predict case status from a few of many SNPs.

    Parameters
    ----------
    method
        "auto" seeds half of each population from scans of the training samples, keeps only SNPs
        whose effect survives a correction for the search, tunes the weights, prunes the inputs
        that add nothing, and then does the same on all samples. "published" is evolution alone,
        and returns the network that the folds agree on most. "random" is its control, which starts
        afresh in every generation.
    population, generations
        Genomes on each island, and rounds of breeding. For "auto" they are 100 and 30. Otherwise
        they are the paper's: 200 genomes, or 2,000 from 100 SNPs up; and twice as many generations
        as SNPs, but at least 50.
    islands
        Populations that pass on their best every 25 generations.
    selection
        "tournament", "rank", "roulette" or "uniform".
    full_trees
        Start from large networks only, which evolution then trims, as the paper describes. False
        mixes in small ones. None is False for "auto", and otherwise True.
    folds
        Parts of the cross-validation that measures accuracy and agreement.
    scan_triples
        Whether "auto" scans every triple of SNPs as well as every pair. None does so if it is
        quick: up to about 230 SNPs in 1,000 samples, and always up to 100.
    balanced
        Count cases and controls equally, as if the study had as many of each. False makes the
        output a probability at the study's own share of cases.
    grammar
        Text to use in place of `GRAMMAR`.

    Attributes
    ----------
    snps_
        The network's SNPs. For "auto" it is empty if none is supported.
    network_
        A `Network`, with its `formula`, its Python `source` and a `plot`.
    prediction_error_
        One minus the accuracy on held-out samples.
    agreement_
        The share of folds that chose exactly these SNPs.
    history_
        Fitness and chromosome size by generation.
    result_
        A `GENNResult`, with all of these, the folds, and a sentence on what was found.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control(simulate.xor(), n_snps=20, seed=1)
    >>> model = GENNClassifier(random_state=1).fit(data.genotypes, data.status)
    >>> set(model.snps_) == set(data.causal), model.agreement_
    (True, 1.0)
    """

    # scikit-learn reads an estimator's options from its signature, so they are listed again here.
    method: str = "auto"
    _: KW_ONLY
    population: int | None = None
    generations: int | None = None
    islands: int = 2
    selection: str = "tournament"
    full_trees: bool | None = None
    folds: int = 10
    scan_triples: bool | None = None
    balanced: bool = True
    grammar: str | None = None
    random_state: Seed = None
    n_jobs: int | None = None
    progress: bool = False

    def fit(
        self,
        genotypes: GenotypeData,
        status: SampleValues = "status",
        covariates: SampleValues | None = None,
        strata: SampleValues | None = None,
    ) -> Self:
        """Evolve the network that predicts `status` from `genotypes`.

        Covariates, and an indicator for each stratum, are further inputs that the network may use.
        """
        data = genotypes_beside(genotypes, status, covariates, strata)
        labels = sample_columns(data, status, "status")
        outcome = as_status(labels)
        options = self.get_params()
        seed, threads = options.pop("random_state"), options.pop("n_jobs")
        self.result_ = evolve_network(
            data,
            np.where(outcome < 0, np.nan, outcome),
            covariates=covariates,
            strata=strata,
            seed=seed,
            threads=threads,
            **options,
        )
        control_and_case = np.array([labels[outcome == kind].iat[0, 0] for kind in (0, 1)])
        self.classes_ = np.sort(control_and_case)
        self._case_is_first = bool(self.classes_[0] == control_and_case[1])
        self._fitted_snps = data.snps[["counted_allele", "other_allele"]]
        self.n_features_in_ = data.n_snps
        self.network_, self.snps_ = self.result_.network, self.result_.snps
        self.prediction_error_ = 1 - self.result_.accuracy
        self.agreement_, self.history_ = self.result_.agreement, self.result_.history
        return self

    def predict_proba(
        self,
        genotypes: GenotypeData,
        covariates: SampleValues | None = None,
        strata: SampleValues | None = None,
    ) -> FloatArray:
        """Return each sample's probability of each of `classes_`.

        Covariates and strata need not be given if they are columns of `genotypes`.
        """
        risk = self._risk(genotypes, covariates, strata)
        return np.column_stack([risk, 1 - risk] if self._case_is_first else [1 - risk, risk])

    def predict(
        self,
        genotypes: GenotypeData,
        covariates: SampleValues | None = None,
        strata: SampleValues | None = None,
    ) -> AnyArray:
        """Return each sample's class, labelled as in `fit`. A risk above 0.5 is a case."""
        is_case = self._risk(genotypes, covariates, strata) > 0.5
        return np.asarray(self.classes_[(is_case != self._case_is_first).astype(np.intp)])

    def score(
        self,
        genotypes: GenotypeData,
        status: SampleValues = "status",
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Return the share of samples with a status that are called rightly."""
        check_is_fitted(self)
        data = genotypes_beside(genotypes, status, list(map(str, self.network_.covariates)))
        labels = sample_columns(data, status, "status")
        as_status(labels.iloc[:0])  # which refuses all but one column
        # Beside the fitted classes, a few samples that are all 1 are not mistaken for cases.
        coded = pd.DataFrame([*self.classes_, *labels.iloc[:, 0]])
        outcome = as_status(coded)[len(self.classes_) :]
        if not (known := outcome >= 0).any():
            raise InputError("No sample has a status.")
        given = np.ones(len(data)) if sample_weight is None else sample_weight
        weights = check_floats("sample_weight", given, (len(data),), low=0)
        if not weights[known].any():
            raise InputError("sample_weight is zero for every sample with a status.")
        is_right = (self._risk(data, None, None) > 0.5) == outcome
        return float(np.average(is_right[known], weights=weights[known]))

    def _risk(self, genotypes: GenotypeData, covariates: object, strata: object) -> FloatArray:
        check_is_fitted(self)
        needed = [str(name) for name in self.network_.covariates]
        data = genotypes_beside(genotypes, covariates, strata, needed)
        given = extra_columns(data, strata, "strata"), extra_columns(data, covariates, "covariates")
        own = [name for name in needed if name in data.samples or name in data.snps.index]
        columns = side_by_side(*given, extra_columns(data, own, "covariates"))
        if MALE in needed:
            columns = side_by_side(columns, male_column(data))
        if lacking := [name for name in needed if name not in columns]:
            raise InputError(f"The network reads {listing(lacking)}. Give it as it was in fit.")
        return self.network_.risk(calls_like(data, self._fitted_snps, self.snps_), columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags
