"""`choose_panel`: selection, with its accuracy on samples that took no part in it."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from antloci._kernels.base import Context
from antloci.core.checks import check_count
from antloci.core.errors import InputError, counted, listing
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed, resolve_seed, stream
from antloci.core.types import AnyArray, FloatArray, IntArray, Seed
from antloci.expression.colony import AntColonyClassifier
from antloci.expression.estimator import TrainingSet, as_input_errors, centred, group_numbers
from antloci.expression.filters import FilterSelector
from antloci.expression.folds import deal_folds
from antloci.expression.intensity import IntensityFilter, detect_scale
from antloci.expression.multinomial import fit_multinomial, multinomial_chances
from antloci.expression.result import COLONY, FILTER, PanelResult
from antloci.expression.search import candidate_sizes

log = logging.getLogger(__name__)

WHOLE_ARRAY = 1_000  # genes: so many that a sample's mean tells its brightness, not its class


def choose_panel(
    expression: pd.DataFrame | ArrayLike,
    labels: pd.Series[Any] | ArrayLike,
    n_genes: int | None = None,
    method: str = "auto",
    *,
    groups: pd.Series[Any] | ArrayLike | None = None,
    test: pd.Series[Any] | ArrayLike | None = None,
    folds: int = 5,
    scale: str = "auto",
    normalize: bool | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> PanelResult:
    """Choose a panel, and measure how well panels chosen in that way classify unseen samples.

    Filtering, selection, the choice of size and the final model are all done again in each fold,
    and so is a t filter with as many genes.

    Parameters
    ----------
    expression
        Samples x genes. A Series among the other arguments is joined to a DataFrame by its index.
    labels
        Each sample's class. Samples without one are left out.
    n_genes, method
        As in `AntColonyClassifier`.
    groups
        Samples of one group, such as a patient, are never on both sides of a split.
    test
        True for the samples of a held-out set, which replaces the `folds` of cross-validation.
    scale, normalize
        As in `IntensityFilter`. By default, samples are normalised if they are whole arrays of raw
        intensities.

    Examples
    --------
    >>> from antloci.expression.simulate import tumours
    >>> data = tumours(samples=60, genes=200, classes=2, effect=4, scale="counts", seed=1)
    >>> result = choose_panel(data.expression, data.labels, n_genes=4, seed=1)
    >>> bool(result.table["gene"].isin(data.markers.index).all())
    True
    """
    seed, folds = resolve_seed(seed), check_count("folds", folds, 2)
    with as_input_errors():
        frame = pd.DataFrame(expression)  # type: ignore[arg-type]
    samples = _describe_samples(frame.index, labels, groups, test)
    frame = frame.iloc[samples["row"]]
    trains = ~samples["test"].to_numpy()
    scaler = _fit_scaler(frame[trains], scale, normalize)
    with as_input_errors():
        values = frame.to_numpy(np.float64, na_value=np.nan)
    if missing := int(np.isnan(values).sum()):
        log.info("Took its gene's training mean for each of %s.", counted(missing, "missing value"))

    logged = scaler.transform(frame[trains])
    classifier = AntColonyClassifier(n_genes, method, random_state=seed, n_jobs=threads)
    classifier.fit(logged, samples["label"][trains], samples["group"][trains])
    names = frame.columns[scaler.support_][classifier.genes_]
    trial = _Trial(
        values,
        pd.factorize(samples["label"], sort=True)[0],
        samples["group"].to_numpy(),
        _assign_folds(samples, folds, seed),
        clone(scaler).set_params(scale=scaler.scale_),
        clone(classifier).set_params(n_genes=n_genes and classifier.n_genes_, n_jobs=1),
        candidate_sizes(len(classifier.classes_), logged.shape[1]),
    )
    parts = map_tasks(
        _test_fold,
        trial,
        trial.folds.max() + 1,
        threads=threads,
        progress=progress,
        label="Cross-validating",
        threaded=False,
        blas=True,
        resumable=True,
    )
    predicted = np.empty((len(values), 2, 1 + len(trial.sizes)), np.intp)
    for fold, part in enumerate(parts):
        predicted[trial.folds == fold] = part
    return PanelResult(
        table=classifier.panel_.assign(gene=names),
        **_score(trial, samples, predicted),
        model=make_pipeline(scaler, classifier),
        panel_values=pd.DataFrame(logged[:, classifier.genes_], frame.index[trains], names),
        labels=samples["label"][trains],
        folds=int(trial.folds.max()) + 1 if test is None else 0,
        came_logged=detect_scale(values[trains]) == "log",
        seed=seed,
    )


def _fit_scaler(training: pd.DataFrame, scale: str, normalize: bool | None) -> IntensityFilter:
    scaler = IntensityFilter(normalize=bool(normalize), scale=scale).fit(training)
    if not scaler.support_.any():
        raise InputError("No gene is left to choose from. Check the values, or set scale.")
    if normalize is None and scaler.scale_ == "intensity" and scaler.support_.sum() >= WHOLE_ARRAY:
        scaler.set_params(normalize=True).fit(training)
    log.info("%s", scaler.summary())
    return scaler


def _by_sample(name: str, values: object, index: pd.Index[Any]) -> pd.Series[Any]:
    has_ids = not isinstance(index, pd.RangeIndex)
    if isinstance(values, pd.Series) and has_ids and not values.index.equals(index):
        if values.index.has_duplicates or not values.index.isin(index).any():
            raise InputError(f"{name} must have the samples' ids as its index, each once.")
        return values.reindex(index)
    if np.shape(np.asarray(values, object)) != (len(index),):
        raise InputError(f"{name} must have one value for each of the {len(index)} samples.")
    return pd.Series(np.asarray(values, object), index).infer_objects()


def _describe_samples(
    index: pd.Index[Any], labels: object, groups: object, test: object
) -> pd.DataFrame:
    """Return the labelled samples' `row`, `label`, `group` and whether each is a `test` sample."""
    by_group = None if groups is None else _by_sample("groups", groups, index)
    samples = pd.DataFrame({"row": np.arange(len(index))}, index)
    samples["label"] = _by_sample("labels", labels, index).array
    samples["group"] = group_numbers(by_group, len(index))
    samples["test"] = False if test is None else _by_sample("test", test, index).array
    if unlabelled := int(samples["label"].isna().sum()):
        log.info("Left %s without a label out of the training.", counted(unlabelled, "sample"))
        samples = samples.dropna(subset="label")
    if not len(samples):
        raise InputError("No sample has a label.")
    if not samples["test"].isin([True, False]).all():
        raise InputError("test must be True or False for every labelled sample.")
    samples = samples.astype({"test": bool}).infer_objects()
    if test is not None and samples["test"].nunique() == 1:
        raise InputError("The split must leave some labelled samples to train, and some to test.")
    if len(torn := samples.index[samples.groupby("group")["test"].transform("nunique") > 1]):
        raise InputError(
            f"Samples of one group are on both sides of the split: {listing(torn)}. "
            "The accuracy would be too high; move each group to one side."
        )
    return samples


def _assign_folds(samples: pd.DataFrame, folds: int, seed: int) -> IntArray:
    """Return the fold in which each sample is tested, or -1 if it only trains."""
    classes, names = pd.factorize(samples["label"], sort=True)
    if samples["test"].any():
        fold_of = samples["test"].to_numpy(np.intp) - 1
    else:
        folds = min(folds, len(samples))
        dealt = deal_folds(classes, samples["group"].to_numpy(), folds, stream(seed, 0, 0))
        fold_of = np.unique(dealt, return_inverse=True)[1]
    unlearnt: set[int] = set()
    for fold in range(fold_of.max() + 1):
        learnt = np.unique(classes[fold_of != fold])
        unlearnt.update(np.setdiff1d(classes, learnt).tolist())
        if len(learnt) < 2:
            raise InputError(
                f"Too few samples or groups of the class {listing(names[sorted(unlearnt)])}: "
                "testing any would leave none to learn from. Each class needs at least two."
            )
    if len(unlearnt) == len(names):
        raise InputError(
            f"None of the {len(names):,} classes can be both learnt and tested. Check that the "
            "labels are not ids or measurements, and that each class is in several groups."
        )
    if unlearnt:
        log.warning(
            "The class %s is absent from training when it is tested, so it counts as wrong.",
            listing(names[sorted(unlearnt)]),
        )
    return fold_of


@dataclass(frozen=True, eq=False)
class _Trial:
    values: FloatArray
    classes: IntArray
    groups: IntArray
    folds: IntArray
    scaler: IntensityFilter
    classifier: AntColonyClassifier
    sizes: list[int]


def _test_fold(trial: _Trial, fold: int, context: Context) -> IntArray:
    """Return tested samples x methods x panels of classes: the chosen panel, then each size."""
    tested = trial.folds == fold
    scaler = clone(trial.scaler).fit(trial.values[~tested])
    known, unseen = scaler.transform(trial.values[~tested]), scaler.transform(trial.values[tested])
    classes, groups = trial.classes[~tested], trial.groups[~tested]
    colony = clone(trial.classifier)
    colony.set_params(random_state=child_seed(colony.random_state, 0, 1, fold))
    colony.fit(known, classes, groups)
    filtered = FilterSelector(len(colony.ranking_)).fit(known, classes).genes_

    def predict_by(genes: IntArray) -> AnyArray:
        training = TrainingSet.standardise(known[:, genes], classes, groups)
        scaled = centred(unseen[:, genes], training.means) / training.spreads
        fitted = fit_multinomial(context, training.values, classes)
        return np.asarray(multinomial_chances(fitted, scaled.T).argmax(axis=1))

    by_colony = [colony.predict(unseen), *(predict_by(colony.ranking_[:n]) for n in trial.sizes)]
    by_filter = [predict_by(filtered[:n]) for n in (colony.n_genes_, *trial.sizes)]
    return np.array([by_colony, by_filter]).transpose(2, 0, 1)


def _score(trial: _Trial, samples: pd.DataFrame, predicted: IntArray) -> dict[str, Any]:
    """Return the tables of a `PanelResult` that tell how the tested samples fared."""
    tested, methods = trial.folds >= 0, pd.Index([COLONY, FILTER], name="method")
    names = pd.factorize(samples["label"], sort=True)[1]
    truth, predicted = trial.classes[tested], predicted[tested]
    is_right = predicted == truth[:, None, None]
    scores = {
        "accuracy": is_right.mean(axis=0),
        "balanced_accuracy": np.mean([is_right[truth == k].mean(0) for k in np.unique(truth)], 0),
    }
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (truth, predicted[:, 0, 0]), 1)
    held_out = {
        "sample": samples.index[tested],
        "fold": trial.folds[tested] + 1,
        "label": names[truth],
        "predicted": names[predicted[:, 0, 0]],
        "predicted_by_filter": names[predicted[:, 1, 0]],
    }
    curve = pd.DataFrame(
        {name: by_panel[:, 1:].ravel() for name, by_panel in scores.items()},
        pd.MultiIndex.from_product([methods, trial.sizes], names=["method", "n_genes"]),
    )
    return {
        "accuracy": pd.DataFrame({name: of[:, 0] for name, of in scores.items()}, methods),
        "held_out": pd.DataFrame(held_out),
        "confusion": pd.DataFrame(confusion, names.rename("label"), names.rename("predicted")),
        "curve": curve.reset_index(),
    }
