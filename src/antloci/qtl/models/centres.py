"""Where a chosen model's QTL most likely lie.

The marker that fits best is the noisy peak of a LOD curve. The median of the posterior over
position uses the whole curve, and lies closer to the QTL on average.
"""

import numpy as np
import pandas as pd

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.models.penalty import Penalties
from antloci.qtl.models.scan import TermScan

COLLINEAR = 1e-5


def term_centres(
    context: Context, scan: TermScan, terms: IntArray, penalties: Penalties
) -> FloatArray:
    """Return each marker's posterior median in cM, given the other terms; NaN for a pair."""
    data = scan.data
    assert data.map is not None
    chromosomes = pd.factorize(data.map["chromosome"])[0]
    positions = data.map["position"].to_numpy()
    centres = np.full(len(terms), np.nan)
    for place in np.flatnonzero(terms < data.n_markers):
        others = np.delete(terms, place)
        # A QTL lies on its marker's chromosome, between that marker's neighbours in the model.
        markers = np.setdiff1d(np.flatnonzero(chromosomes == chromosomes[terms[place]]), others)
        markers = markers[np.searchsorted(others, markers) == place]
        lods = _lods_beside(context, scan, others, markers) - penalties.by_marker[markers]
        centres[place] = _posterior_median(positions[markers], lods)
    return centres


def _posterior_median(positions: FloatArray, lods: FloatArray) -> float:
    """The prior is flat in cM. Of several markers at one position, the best stands for all."""
    distinct, first = np.unique(positions, return_index=True)
    likelihoods = 10 ** (np.maximum.reduceat(lods, first) - lods.max())
    edges = np.concatenate([distinct[:1], (distinct[:-1] + distinct[1:]) / 2, distinct[-1:]])
    mass = np.cumsum(np.diff(edges) * likelihoods)
    return float(distinct[np.searchsorted(mass, mass[-1] / 2)])


def _lods_beside(
    context: Context, scan: TermScan, others: IntArray, markers: IntArray
) -> FloatArray:
    """Return the LOD of the model that each of `markers` makes with the terms `others`."""
    data = scan.data
    held = kernels.term_columns(context, data, others, True).reshape(-1, data.individuals)
    basis = np.linalg.qr(held[held.any(axis=1)].T)[0]
    residuals = data.trait - basis @ (data.trait @ basis)
    products = scan.columns[markers].reshape(-1, data.individuals) @ np.c_[residuals, basis]
    with_trait, with_held = np.split(products.reshape(len(markers), data.width, -1), [1], axis=2)
    gram = (1 + COLLINEAR) * np.eye(data.width) - with_held @ with_held.swapaxes(1, 2)
    gains = (with_trait * np.linalg.solve(gram, with_trait)).sum(axis=(1, 2))
    return data.lod(residuals @ residuals - gains)
