"""Interactions, GENN and the case-control simulators."""

import numpy as np

from antloci import epistasis
from antloci.epistasis import simulate
from benchmarks.calls._data import case_control


def jobs(folder, scale):
    study = case_control(int(500 * scale))
    few, fewer = case_control(int(100 * scale)), case_control(10 * round(5 * scale**0.5))
    random, last = np.random.default_rng(22), {}
    status = study.samples["status"].to_numpy()
    strata = np.digitize(random.normal(size=len(status)) + status, [-0.5, 0.2, 0.9])
    covariates = random.normal(size=(len(status), 3)) + 0.3 * status[:, None]

    def search(genotypes, **options):
        return lambda: epistasis.find_interactions(genotypes, seed=1, **options)

    name = "`epistasis.find_interactions`"
    yield f"{name}, 500 SNPs x 2,000", search(study)
    yield f"{name}, the same in 4 strata", search(study, strata=strata)
    yield f"{name}, the same with 3 covariates", search(study, covariates=covariates)
    yield f"{name}, 100 SNPs, 200 permutations", search(few, permutations=200)
    yield f"{name}, triples of 50 SNPs (times the scale's root)", search(fewer, order=3)
    found = search(few)()
    for plot in ("plot", "plot_qq", "plot_network"):
        yield f"`InteractionResult.{plot}`, 100 SNPs", getattr(found, plot)

    def fit():
        last["model"] = epistasis.GENNClassifier(random_state=1).fit(study)

    yield "`epistasis.GENNClassifier`, 500 SNPs x 2,000", fit
    yield "`GENNClassifier.predict`, the same", lambda: last["model"].predict(study)
    yield "`GENNResult.plot`, the same", lambda: last["model"].result_.plot()
    yield "`GENNResult.plot_history`, the same", lambda: last["model"].result_.plot_history()
    yield (
        "`epistasis.evolve_network`, 100 SNPs x 2,000",
        lambda: epistasis.evolve_network(few, seed=1),
    )

    snps, xor = int(5000 * scale), simulate.xor()
    yield (
        "`epistasis.simulate.case_control`, 5,000 SNPs x 1,000",
        lambda: simulate.case_control(xor, snps, seed=1),
    )
    yield (
        "`epistasis.simulate.trait_on`, 500 SNPs x 2,000",
        lambda: simulate.trait_on(study, ["rs1", "rs20"], xor, seed=1),
    )
