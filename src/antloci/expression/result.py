"""A panel with an honest estimate of its accuracy."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci.core.errors import InputError, counted, listing
from antloci.core.results import Result
from antloci.core.types import FloatArray
from antloci.expression import plots
from antloci.expression.panel import ColonyModel
from antloci.expression.scaling import Scaling, detect_scale
from antloci.expression.training import as_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from sklearn.pipeline import Pipeline

COLONY, FILTER = "ant colony", "t filter"
MOST_ABSENT = 0.01  # of the genes, where a sample's values depend on all of them
ENOUGH_TO_TELL = 100  # values, for their scale


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PanelResult(Result):
    """What `choose_panel` found.

    Attributes
    ----------
    table
        The panel, as in `AntColonySelector.panel_`.
    accuracy
        `accuracy` and `balanced_accuracy`, from 0 to 1, for the colony and for the t filter with as
        many genes, on the same samples.
    held_out
        For each tested sample: its `fold`, its `label`, and what each method predicted.
    confusion
        The colony's predictions, with a row for each true class.
    curve
        Accuracy by `method` and `n_genes`, from the leading genes of each fold's ranking and a
        multinomial model.
    model
        The `IntensityFilter` and `AntColonyClassifier`, fitted to all the training samples.
    scaling, classifier, genes
        What `model` is made from: what its steps learnt, and the genes' names if they had any.
    panel_values, labels
        The training samples' logged values of the panel, and their classes.
    folds
        How many folds were tested; 0 for a held-out set.
    came_logged
        Whether the training values looked logged, as those of new samples then must.
    """

    accuracy: pd.DataFrame
    held_out: pd.DataFrame
    confusion: pd.DataFrame
    curve: pd.DataFrame
    scaling: Scaling
    classifier: ColonyModel
    genes: pd.Index[str] | None
    panel_values: pd.DataFrame
    labels: pd.Series[str]
    folds: int
    came_logged: bool
    seed: int

    @cached_property
    def model(self) -> Pipeline:
        """The fitted pipeline. It is made on first use, since scikit-learn is slow to import."""
        from sklearn.pipeline import make_pipeline

        from antloci.expression.colony import AntColonyClassifier
        from antloci.expression.intensity import IntensityFilter

        scaler, classifier, kept = IntensityFilter(), AntColonyClassifier(), self.scaling.support_
        scaler.__dict__.update(vars(self.scaling), n_features_in_=len(kept))
        classifier.__dict__.update(vars(self.classifier), n_features_in_=int(kept.sum()))
        if self.genes is not None:
            scaler.feature_names_in_ = self.genes.to_numpy(object)
        return make_pipeline(scaler, classifier)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "scaling" not in state:  # The first release's pickles hold only the pipeline.
            scaler, classifier = state["model"]
            genes = (
                pd.Index(scaler.feature_names_in_) if "feature_names_in_" in vars(scaler) else None
            )
            state = state | {"scaling": scaler, "classifier": classifier, "genes": genes}
        vars(self).update(state)

    def summary(self) -> str:
        ours, filtered = self.accuracy.loc[COLONY], self.accuracy.loc[FILTER]
        tested = counted(len(self.held_out), "sample")
        where = f"{tested} by nested {self.folds}-fold cross-validation"
        return (
            f"A panel of {counted(len(self.table), 'gene')} for {self.labels.nunique()} classes. "
            f"On {where if self.folds else f'{tested} held out'}, accuracy is "
            f"{ours['accuracy']:.1%} (balanced {ours['balanced_accuracy']:.1%}), against "
            f"{filtered['accuracy']:.1%} ({filtered['balanced_accuracy']:.1%}) for the t filter "
            f"with as many genes, and {self._commonest_share():.1%} for naming the commonest class."
        )

    def _commonest_share(self) -> float:
        return float(self.held_out["label"].value_counts(normalize=True).iloc[0])

    def plot(self) -> Figure:
        """Draw accuracy against the panel's size."""
        return plots.accuracy_curve(self.curve, len(self.table))

    def plot_confusion(self) -> Figure:
        """Draw the confusion matrix."""
        return plots.confusion_matrix(self.confusion)

    def plot_panel(self) -> Figure:
        """Draw a heat map of the panel's genes, with the samples in order of class."""
        return plots.heat_map(self.panel_values, self.labels, self.table["class"])

    def predict(self, expression: ArrayLike | pd.DataFrame) -> pd.DataFrame:
        """Classify new samples, on the scale of the training ones. Genes are matched by name.

        Returns `sample`, the `predicted` class, its `probability`, and `p_` and each class's name.
        """
        scaler, classifier = self.scaling, self.classifier
        if isinstance(expression, pd.DataFrame) and self.genes is not None:
            expression = self._in_training_order(expression, self.genes)
        frame, values = as_table(expression, fitting=False)
        if values.shape[1] != len(scaler.support_):
            raise InputError(
                f"The new samples have {counted(values.shape[1], 'gene')}, "
                f"but the training samples had {len(scaler.support_):,}."
            )
        self._check_scale(values)
        chances = classifier.chances(scaler.filtered(scaler.log2(values)))
        return pd.DataFrame(
            {
                "sample": frame.index,
                "predicted": classifier.classes_[chances.argmax(axis=1)],
                "probability": chances.max(axis=1),
                **{
                    f"p_{name}": of for name, of in zip(classifier.classes_, chances.T, strict=True)
                },
            }
        )

    def _in_training_order(self, expression: pd.DataFrame, genes: pd.Index[str]) -> pd.DataFrame:
        if expression.columns.has_duplicates:
            raise InputError("The new samples repeat a gene's name. Give each gene its own.")
        if len(lacking := self.table["gene"][~self.table["gene"].isin(expression.columns)]):
            raise InputError(f"The new samples lack genes of the panel: {listing(lacking)}.")
        absent = genes.difference(expression.columns)
        needs_all = self.scaling.normalize or self.scaling.scale_ == "counts"
        if needs_all and len(absent) > MOST_ABSENT * len(genes):
            raise InputError(
                f"The new samples lack {counted(len(absent), 'gene')}, such as {absent[0]}. Every "
                "gene is needed to normalise a sample as the training samples were."
            )
        return expression.reindex(columns=genes)

    def _check_scale(self, values: FloatArray) -> None:
        """Refuse new samples that are logged where the training ones were raw, or the reverse."""
        if (~np.isnan(values)).sum() < ENOUGH_TO_TELL:
            return
        if (detect_scale(values) == "log") != self.came_logged:
            new, old = ("raw", "logged") if self.came_logged else ("logged", "raw")
            raise InputError(
                f"The new samples' values look {new}, but the training samples' looked {old}. "
                "Prepare both in the same way."
            )
