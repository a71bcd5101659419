"""`choose_panel`: selection, with its accuracy on samples that took no part in it."""

from __future__ import annotations

import logging
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci._kernels.base import Context
from antloci.core.checks import check_count, check_flag
from antloci.core.errors import InputError, counted, listing
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed, resolve_seed, stream
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray, Seed
from antloci.expression.folds import deal_folds
from antloci.expression.multinomial import fit_multinomial, multinomial_chances
from antloci.expression.panel import ColonyModel
from antloci.expression.result import COLONY, FILTER, PanelResult
from antloci.expression.scaling import Scaling, detect_scale
from antloci.expression.search import candidate_sizes
from antloci.expression.statistics import best_first, filter_scores, take_turns
from antloci.expression.training import (
    TrainingSet,
    as_table,
    centred,
    group_numbers,
    number_classes,
)

log = logging.getLogger(__name__)

WHOLE_ARRAY = 1_000  # genes: so many that a sample's mean tells its brightness, not its class
MOST_CLIPPED = 0.1  # of the intensities; more above the ceiling come from another kind of scanner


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
    progress = check_flag("progress", progress)
    frame, values = as_table(expression, fitting=True)
    samples = _describe_samples(frame.index, labels, groups, test)
    names, classes = number_classes(samples["label"].to_numpy())
    values, trains = values[samples["row"].to_numpy()], ~samples["test"].to_numpy()
    if missing := int(np.isnan(values).sum()):
        log.info("Took its gene's training mean for each of %s.", counted(missing, "missing value"))
    came_logged = detect_scale(values[trains]) == "log"
    scaler, values = _learn_scaling(values, trains, scale, normalize)
    trial = _Trial(
        values,
        classes,
        samples["group"].to_numpy(),
        _assign_folds(samples, names, classes, folds, seed),
        scaler,
        ColonyModel(n_genes, method, random_state=seed, n_jobs=threads),
        candidate_sizes(len(np.unique(classes[trains])), int(scaler.support_.sum())),
    )

    model = trial.model
    training = trial.training_set(scaler, trains)
    model.learn(training)
    panel_values = scaler.filtered(values)[np.ix_(trains, model.genes_)]
    predicted = np.empty((len(values), 2, 1 + len(trial.sizes)), np.intp)
    if test is not None:
        unseen = scaler.filtered(values[~trains])
        predicted[~trains] = _predictions(Context(), model, training, unseen, trial.sizes)
    else:
        del training
        parts = map_tasks(
            _test_fold,
            trial,
            trial.folds.max() + 1,
            threads=threads,
            progress=progress,
            label="Testing the folds",
            threaded=False,
            blas=True,
            resumable=True,
        )
        for fold, part in enumerate(parts):
            predicted[trial.folds == fold] = part

    model.classes_ = names[model.classes_]
    model.panel_["class"] = names[model.panel_["class"]]
    genes = frame.columns[scaler.support_][model.genes_]
    return PanelResult(
        table=model.panel_.assign(gene=genes),
        **_score(trial, samples.index, names, predicted),
        scaling=scaler,
        classifier=model,
        genes=frame.columns if frame.columns.inferred_type == "string" else None,
        panel_values=pd.DataFrame(panel_values, samples.index[trains], genes),
        labels=samples["label"][trains],
        folds=int(trial.folds.max()) + 1 if test is None else 0,
        came_logged=came_logged,
        seed=seed,
    )


def _learn_scaling(
    values: FloatArray, trains: BoolArray, scale: str, normalize: bool | None
) -> tuple[Scaling, FloatArray]:
    """Return the training samples' scaling, and every sample's logs."""
    scaler = Scaling(normalize=False if normalize is None else normalize, scale=scale)
    scaler.learn_scale(values[trains])
    is_array = scaler.scale_ == "intensity"
    if is_array and (values > scaler.ceiling)[trains].mean() > MOST_CLIPPED:
        scaler.ceiling = float(np.nanmax(values[trains]))
    logged = scaler.log2(values)
    scaler.learn_genes(logged[trains])
    if not scaler.support_.any():
        raise InputError("No gene is left to choose from. Check the values, or set scale.")
    if normalize is None and is_array and scaler.support_.sum() >= WHOLE_ARRAY:
        scaler.normalize = True
        scaler.learn_genes(logged[trains])
    log.info("%s", scaler.summary())
    return scaler, logged


def _by_sample(name: str, values: object, index: pd.Index[Any]) -> pd.Series[Any]:
    has_ids = not isinstance(index, pd.RangeIndex)
    if isinstance(values, pd.Series) and has_ids and not values.index.equals(index):
        if values.index.has_duplicates or not values.index.isin(index).any():
            raise InputError(f"{name} must have the samples' ids as its index, each once.")
        values = values.reindex(index)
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


def _assign_folds(
    samples: pd.DataFrame, names: AnyArray, classes: IntArray, folds: int, seed: int
) -> IntArray:
    """Return the fold in which each sample is tested, or -1 if it only trains."""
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
    logged: FloatArray
    classes: IntArray
    groups: IntArray
    folds: IntArray
    scaler: Scaling  # This and the model lend each fold their parameters, and nothing they learnt.
    model: ColonyModel
    sizes: list[int]

    def training_set(self, scaler: Scaling, trains: BoolArray) -> TrainingSet:
        known = scaler.filtered(self.logged[trains])
        return TrainingSet.standardise(known, self.classes[trains], self.groups[trains])


def _test_fold(trial: _Trial, fold: int, context: Context) -> IntArray:
    tested, scaler, whole = trial.folds == fold, copy(trial.scaler), trial.model
    scaler.learn_genes(trial.logged[~tested])
    training = trial.training_set(scaler, ~tested)
    model = ColonyModel(
        whole.n_genes and min(whole.n_genes_, len(training.genes)),
        whole.method,
        random_state=child_seed(resolve_seed(whole.random_state), 0, 1, fold),
        n_jobs=1,
    )
    model.learn(training)
    unseen = scaler.filtered(trial.logged[tested])
    return _predictions(context, model, training, unseen, trial.sizes)


def _predictions(
    context: Context,
    model: ColonyModel,
    training: TrainingSet,
    unseen: FloatArray,
    sizes: list[int],
) -> IntArray:
    """Return unseen samples x methods x panels of classes: the chosen panel, then each size."""
    ranked = np.searchsorted(training.genes, model.ranking_)
    filtered = take_turns(best_first(filter_scores(training, "t"), len(ranked)), len(ranked))[0]

    def chances(varying: IntArray) -> FloatArray:
        genes = training.genes[varying]
        scaled = centred(unseen[:, genes], training.means[genes]) / training.spreads[genes]
        fitted = fit_multinomial(context, training.values[varying], training.classes)
        return multinomial_chances(fitted, scaled.T)

    by_colony = [model.chances(unseen), *(chances(ranked[:size]) for size in sizes)]
    by_filter = [chances(filtered[:size]) for size in (model.n_genes_, *sizes)]
    likeliest = np.array([by_colony, by_filter]).argmax(axis=-1)
    return np.asarray(training.names[likeliest.transpose(2, 0, 1)])


def _score(
    trial: _Trial, ids: pd.Index[Any], labels: AnyArray, predicted: IntArray
) -> dict[str, Any]:
    """Return the tables of a `PanelResult` that tell how the tested samples fared."""
    tested, methods = trial.folds >= 0, pd.Index([COLONY, FILTER], name="method")
    names = pd.Index(labels)
    truth, predicted = trial.classes[tested], predicted[tested]
    is_right = predicted == truth[:, None, None]
    scores = {
        "accuracy": is_right.mean(axis=0),
        "balanced_accuracy": np.mean([is_right[truth == k].mean(0) for k in np.unique(truth)], 0),
    }
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (truth, predicted[:, 0, 0]), 1)
    held_out = {
        "sample": ids[tested],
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
