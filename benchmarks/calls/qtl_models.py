"""Multi-QTL models. The scale multiplies the markers."""

from pathlib import Path

import numpy as np

from antloci import qtl
from antloci.qtl.models import fit_model
from benchmarks.calls import _data


def jobs(folder: Path, scale: float):
    cross = _data.cross(round(300 * scale))
    size = "300 markers x 400"
    yield f"`qtl.search_models`, {size}", lambda: qtl.search_models(cross, "trait", seed=1)
    yield (
        f"`qtl.search_models` with epistasis, {size}",
        lambda: qtl.search_models(cross, "trait", epistasis=True, seed=1),
    )
    yield (
        f"`qtl.search_models`, published, {size}",
        lambda: qtl.search_models(cross, "trait", method="published", seed=1),
    )

    models = qtl.search_models(cross, "trait", seed=1)
    for plot in ("plot", "plot_markers", "plot_effects", "plot_convergence"):
        yield f"`ModelsResult.{plot}`, {size}", getattr(models, plot)
    terms = models.table["terms"][8]
    yield f"`qtl.models.fit_model`, 8 terms of {size}", lambda: fit_model(cross, "trait", terms)

    markers = np.where(cross.calls < 0, np.nan, cross.calls)
    trait = cross.phenotypes["trait"].to_numpy()
    regressor = qtl.QTLModelRegressor(random_state=1).fit(markers, trait)
    yield f"`qtl.QTLModelRegressor.fit`, {size}", lambda: regressor.fit(markers, trait)
    yield f"`qtl.QTLModelRegressor.predict`, {size}", lambda: regressor.predict(markers)
