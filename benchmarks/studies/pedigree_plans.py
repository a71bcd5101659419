"""Plans for 5% of the animals, judged on the same 2,048 fresh loci at frequency 0.3.

No planner saw these loci. The second table has the same gains on pedigrees of other shapes,
on 512 loci. Holstein is from Vazquez et al. (2010), and Hinterwald from Wellmann (2019).
"""

import pandas as pd

from antloci import pedigree
from benchmarks.harness import Target
from benchmarks.studies._pedigrees import FILES, reference_pedigree

TITLE = "Pedigrees: what a plan buys"
RULES = ("a-inverse", "a-inverse-males")
GOALS = {"variance": ("dosage_r2", "dosage r²"), "alleles": ("akp", "AKP")}
OTHER_SHAPES = {
    "10 generations": {"generations": 10, "founders": 200},
    "litters of 8": {"generations": 5, "litter": 8},
    "every male a sire": {"sire_share": 1.0, "sire_spread": 0.3},
    "few popular sires": {"generations": 6, "sire_share": 0.05, "sire_spread": 1.5},
    "discrete generations": {"generations": 5, "overlap": 0},
}


def evaluate(ped, loci):
    return {
        method: pedigree.evaluate_plan(
            ped,
            pedigree.plan_genotyping(ped, 0.05, method, seed=41, threads=1),
            loci=loci,
            seed=42,
            threads=1,
        )
        for method in (*GOALS, *RULES)
    }


def advantage(results, method):
    ours, *rules = (getattr(results[name], GOALS[method][0]) for name in (method, *RULES))
    return ours / max(rules) - 1, f"{ours:.4g} against {max(rules):.4g}"


def measure():
    for name in FILES:
        results = evaluate(reference_pedigree(name), 2048)
        for method, (_, words) in GOALS.items():
            gain, figures = advantage(results, method)
            goal = f"4% above the better A inverse rule in {words}"
            yield Target(f'"{method}", {name}', goal, f"{gain:+.1%} ({figures})", gain >= 0.04)
    rows = []
    for shape, options in OTHER_SHAPES.items():
        results = evaluate(pedigree.simulate.pedigree(seed=43, **options), 512)
        rows.append([shape, *(f"{advantage(results, method)[0]:+.1%}" for method in GOALS)])
    yield pd.DataFrame(rows, columns=["5,000 animals", '"variance" in r²', '"alleles" in AKP'])
