"""Grammatical evolution and GENN."""

from antloci.epistasis import GENNClassifier, simulate
from antloci.search import Grammar, GrammaticalEvolution


class Genn:
    params = ("auto", "published")
    param_names = ("method",)

    def setup(self, method):
        self.data = simulate.case_control(simulate.zz(), 30, missing=0.01, seed=1)
        self.model = GENNClassifier(method, folds=5, random_state=1, n_jobs=1)

    def time_fit(self, method):
        self.model.fit(self.data.genotypes)

    def peakmem_fit(self, method):
        self.model.fit(self.data.genotypes)

    def track_prediction_error(self, method):
        return self.model.fit(self.data.genotypes).prediction_error_


class Evolution:
    def time_python_score(self):
        grammar = Grammar("<list> ::= <item> | <item> <list>", {"item": range(5000)})
        GrammaticalEvolution(grammar).run(lambda text: text.count("7") / len(text), seed=1)
