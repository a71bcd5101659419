"""One model's effects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_optional_count
from antloci.core.errors import counted
from antloci.core.results import Result
from antloci.core.threads import kernel_context
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.inputs import model_data
from antloci.qtl.models.plots import plot_effects
from antloci.qtl.models.terms import Term, name_models, number_terms, split_terms, without_each

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FittedModel(Result):
    """A model of given terms.

    Attributes
    ----------
    table
        A row for each effect: its `term`, the `chromosome` and `position` of that marker (and of
        the second of a pair), its `kind`, the `effect`, its standard error `se`, and the `lod`
        that the model loses without the term.
    r2, lod
        The whole model's, against one with only the covariates.
    """

    r2: float
    lod: float

    def summary(self) -> str:
        return (
            f"A model of {counted(self.table['term'].nunique(), 'term')} explains "
            f"{self.r2:.1%} of the variance (LOD {self.lod:.2f})."
        )

    def plot(self) -> Figure:
        """Draw the effects, with two standard errors on either side."""
        return plot_effects(self.table)


def fit_model(
    cross: object,
    trait: object,
    terms: Iterable[Term],
    *,
    covariates: object = None,
    dominance: bool | None = None,
    error_rate: float = 1e-4,
    components: int | None = None,
) -> FittedModel:
    """Fit the markers, and the pairs of markers, that `terms` names, by partial least squares.

    By default there are as many `components` as independent columns. That is least squares, with
    the effect shared out evenly among collinear terms. With fewer, the effects have no standard
    errors. The other arguments are those of `search_models`.

    Examples
    --------
    >>> markers = pd.DataFrame({"a": [0, 0, 1, 1, 0, 1], "b": [0, 1, 0, 1, 1, 0]})
    >>> fitted = fit_model(markers, 3 * markers["a"] - markers["b"], ["a", "b"])
    >>> fitted.table["effect"].round(6).tolist()
    [3.0, -1.0]
    """
    most = check_optional_count("components", components)
    data = model_data(cross, trait, covariates, None, dominance, error_rate, 1)
    with kernel_context(1, blas=True) as context:
        return fit_terms(context, data, number_terms(terms, data.names), most)


def fit_terms(
    context: Context, data: ModelData, terms: IntArray, components: int = 0
) -> FittedModel:
    model = terms if len(terms) else np.full(1, -1, np.int32)
    models = np.vstack([model, without_each(model)])
    unexplained, ranks, effects = kernels.fit_models(context, data, models, components)
    lods = data.lod(unexplained)
    columns = kernels.term_columns(context, data, terms, False)
    first, second = split_terms(terms, data.n_markers)
    kinds = _kinds(data, terms)
    rows, codes = np.nonzero(kinds != "")

    left = data.degrees_of_freedom - ranks[0]
    exact = left > 0 and not 0 < components < ranks[0]
    variance = unexplained[0] / left if exact else np.nan
    names = name_models(terms[None], data.names)[0]
    table = {"term": pd.Series([names[row] for row in rows], dtype=object)}
    if data.map is not None:
        places = data.map[["chromosome", "position"]]
        table |= dict(places.iloc[first[rows]].reset_index(drop=True))
        if (paired := (first != second)[rows]).any():
            partners = places.iloc[second[rows]].reset_index(drop=True).add_suffix("_2")
            table |= dict(partners[paired].reindex(partners.index))
    return FittedModel(
        table=pd.DataFrame(
            table
            | {
                "kind": kinds[rows, codes],
                "effect": data.scale * effects[0, rows, codes],
                "se": data.scale * np.sqrt(variance * _inverse_diagonal(columns[rows, codes])),
                "lod": (lods[0] - lods[1:][rows]).clip(0),
            }
        ),
        r2=float(1 - unexplained[0]),
        lod=float(lods[0]),
    )


def effects_by_size(context: Context, data: ModelData, models: IntArray) -> pd.DataFrame:
    """Return a row for each effect of each model."""
    kinds = _kinds(data, models)
    sizes, places, _ = where = np.nonzero(kinds != "")
    names = name_models(models, data.names)
    terms = [names[size][place] for size, place in zip(sizes, places, strict=True)]
    effects = data.scale * kernels.fit_models(context, data, models)[2][where]
    return pd.DataFrame(
        {
            "size": sizes,
            "term": pd.Series(terms, dtype=object),
            "kind": kinds[where],
            "effect": effects,
        }
    )


def _kinds(data: ModelData, terms: IntArray) -> AnyArray:
    """Name the effect of each column of each term; padding has an empty name."""
    first, second = (markers[..., None] for markers in split_terms(terms, data.n_markers))
    of_pair = np.where(np.arange(data.width) == 0, "interaction", "")
    return np.where(first < 0, "", np.where(first == second, data.kinds[first[..., 0]], of_pair))


def _inverse_diagonal(columns: FloatArray) -> FloatArray:
    """Return the diagonal of the inverse Gram matrix; NaN where others explain the column."""
    squares = np.einsum("ij,ij->i", columns, columns).clip(1e-300)
    unit = columns / np.sqrt(squares)[:, None]
    inflation = np.diag(np.linalg.inv(unit @ unit.T + 1e-12 * np.eye(len(unit))))
    return np.asarray(np.where((inflation > 0) & (inflation < 1e5), inflation, np.nan) / squares)
