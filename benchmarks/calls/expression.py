"""Gene selection. The scale multiplies the genes."""

import io
from functools import partial

import antloci
from antloci import expression
from benchmarks.calls._data import tumours


def _fit(estimator, values, labels):
    return lambda: estimator.fit(values, labels)


def _draw(plot):
    return lambda: plot().savefig(io.BytesIO(), format="png")


def jobs(folder, scale):
    genes, size = int(4_000 * scale), "4,000 genes x 140"
    counts, labels = tumours(genes)
    counts.assign(label=labels).to_csv(path := folder / "counts.csv")
    scaler = expression.IntensityFilter(scale="auto")
    logged = scaler.fit_transform(counts)
    yield f"`read_expression`, {size}", partial(antloci.read_expression, path)
    yield f"`expression.simulate.tumours`, {size}", partial(expression.simulate.tumours, 140, genes)
    yield f"`expression.IntensityFilter`, {size}", partial(scaler.fit_transform, counts)
    for estimator in (
        expression.FilterSelector(),
        expression.ProbitClassifier(),
        expression.AntColonySelector(random_state=1),
        expression.AntColonyClassifier(random_state=1),
    ):
        yield f"`expression.{type(estimator).__name__}`, {size}", _fit(estimator, logged, labels)
    published = expression.AntColonySelector(method="published", random_state=1)
    yield f"`expression.AntColonySelector`, published, {size}", _fit(published, logged, labels)
    choose = partial(expression.choose_panel, counts, labels, seed=1)
    yield f"`expression.choose_panel`, {size}", choose
    result = choose(test=labels.index.isin(labels.index[::4]))
    yield f"`PanelResult.predict`, {size}", partial(result.predict, counts)
    for plot in (result.plot, result.plot_confusion, result.plot_panel):
        yield f"`PanelResult.{plot.__name__}`, the same", _draw(plot)
