"""Gene selection."""

import tempfile
from pathlib import Path

import antloci
from antloci import expression

SHAPES = {"14 classes": (190, 1_400, 14), "20,000 genes": (100, 20_000, 4)}


class Selection:
    params = (list(SHAPES), ["auto", "published"])
    param_names = ("data", "method")

    def setup(self, shape, method):
        data = expression.simulate.tumours(*SHAPES[shape], seed=1)
        self.values, self.labels = data.expression.to_numpy(), data.labels.to_numpy()
        self.model = expression.AntColonyClassifier(
            3 * SHAPES[shape][2], method, random_state=1, n_jobs=1
        )

    def time_fit(self, shape, method):
        self.model.fit(self.values, self.labels)

    def peakmem_fit(self, shape, method):
        self.model.fit(self.values, self.labels)

    def track_accuracy(self, shape, method):
        self.model.fit(self.values[40:], self.labels[40:])
        return self.model.score(self.values[:40], self.labels[:40])


class Steps:
    def setup(self):
        data = expression.simulate.tumours(120, 2_000, scale="intensity", seed=1)
        self.raw, self.labels = data.expression, data.labels
        self.logged = expression.IntensityFilter().fit_transform(self.raw)
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "expression.csv")
        self.raw.assign(label=self.labels).to_csv(self.path)

    def teardown(self):
        self.folder.cleanup()

    def time_read(self):
        antloci.read_expression(self.path)

    def time_filter(self):
        expression.FilterSelector(statistic="mean").fit(self.logged, self.labels)

    def time_probit(self):
        expression.ProbitClassifier(n_jobs=1).fit(self.logged, self.labels)

    def time_nested_cross_validation(self):
        expression.choose_panel(self.raw, self.labels, seed=1, threads=1)
