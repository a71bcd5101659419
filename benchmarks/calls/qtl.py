"""QTL scans and experiment design."""

import numpy as np

from antloci import qtl
from benchmarks.calls import _data


def jobs(folder, scale):
    cross = _data.cross(int(300 * scale))
    sick, traits = cross.phenotypes["trait"] > 0.8, [f"trait{number}" for number in range(20)]
    size = "300 markers x 400"
    yield "`qtl.even_map`, 2,000 markers", lambda: qtl.even_map(20, 100, 1 / scale)
    yield f"`qtl.simulate_cross`, {size}", lambda: qtl.simulate_cross(cross.map, 400, seed=1)
    yield f"`qtl.genotype_probabilities`, {size}", lambda: qtl.genotype_probabilities(cross)
    yield f"`qtl.scan`, {size}", lambda: qtl.scan(cross, "trait", seed=1)
    yield "`qtl.scan`, 20 traits", lambda: qtl.scan(cross, traits, seed=1)
    yield "`qtl.scan`, a binary trait", lambda: qtl.scan(cross, sick, seed=1)
    yield (
        "`qtl.scan`, by EM with 100 permutations",
        lambda: qtl.scan(cross, "trait", "em", permutations=100, seed=1),
    )
    result = qtl.scan(cross, "trait", seed=1)
    yield "`ScanResult.peaks`, the same scan", result.peaks
    yield "`ScanResult.peaks`, 200 bootstraps", lambda: result.peaks(bootstraps=200)
    yield "`ScanResult.plot`", result.plot
    yield "`ScanResult.plot_effects`", result.plot_effects
    yield f"`qtl.scan_pairs`, {size}", lambda: qtl.scan_pairs(cross, "trait")
    yield (
        "`qtl.scan_pairs`, 250 permutations",
        lambda: qtl.scan_pairs(cross, "trait", permutations=250, seed=1),
    )
    yield "`PairScanResult.plot`", qtl.scan_pairs(cross, "trait").plot

    individuals = int(300 * scale)
    yield (
        "`qtl.simulate_design`, 100 crosses of 300",
        lambda: qtl.simulate_design(individuals, 10, 4 / np.sqrt(individuals), 0.5, 0.25, seed=1),
    )
    yield "`qtl.plan_experiment`, a QTL of 8%", lambda: qtl.plan_experiment(0.08 / scale, seed=1)
    study = qtl.simulate_design([100, 200, 300], [5, 10], [0.6, 0.9], 0.5, 0.25, 10, seed=1)
    table = study.table.sample(int(160 * scale), replace=True, random_state=1)
    surrogate = qtl.DesignSurrogate(seed=1).fit(study)
    yield "`qtl.DesignSurrogate`, fitted to 160 scenarios", lambda: surrogate.fit(table)
    sizes = np.linspace(100, 300, int(360 * scale)).round()
    fitted, spacings = qtl.DesignSurrogate(seed=1).fit(study), np.linspace(5, 10, 100)
    yield (
        "`DesignSurrogate.predict`, 36,000 scenarios",
        lambda: fitted.predict(sizes, spacings, 0.7, 0.5, 0.25),
    )
    yield "`DesignResult.plot`", study.plot
