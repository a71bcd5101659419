"""The paper's three backcrosses, with 200 replicates of each and one run of each search.

Cases I and II have seven QTL among 99 markers, coded 0/1, and the model of size 7 is marked. A
locus within 10 cM of a QTL is correct, one to one; any other is extraneous, and linked if its
chromosome has a QTL. Case III has three markers and a pair among 32 markers, coded -1/+1.
"""

import numpy as np
import pandas as pd

from antloci import qtl
from benchmarks.harness import Target
from benchmarks.studies import _qtl_cases as cases

TITLE = "Multi-QTL models: the paper's cases"
GOALS = {"I": (4.7, 6.6, 6.88), "II": (4.1, 5.9, 6.45)}
# Tables 2 and 3 of the paper: correct, extraneous linked and extraneous unlinked, by progeny.
PAPER = {
    "I": {
        "paper: its method": [(4.54, 1.08, 0.08), (6.77, 0.21, 0), (6.92, 0.06, 0)],
        "paper: Bayesian mapping": [(2.16, 0.82, 0.41), (5.21, 0.36, 0.15), (6.69, 0.33, 0.02)],
    },
    "II": {
        "paper: its method": [(4.06, 1.15, 0.11), (6.26, 0.44, 0.03), (6.84, 0.17, 0)],
        "paper: Bayesian mapping": [(2.65, 1.23, 0.29), (4.90, 0.70, 0.13), (6.36, 0.29, 0.07)],
    },
}
FORMS = {"default": "auto", "published": "published"}


def searches(case, progeny, **options):
    """Yield each replicate's cross, and each form's result."""
    options |= {"bootstraps": 0, "restarts": 1, "threads": 1}
    for replicate in range(cases.REPLICATES):
        cross = cases.simulate(case, progeny, replicate)
        yield (
            cross,
            {
                form: qtl.search_models(cross, "trait", method=method, seed=replicate, **options)
                for form, method in FORMS.items()
            },
        )


def seven_qtl(case):
    """Return the table's rows, and the default's correct loci and their standard errors."""
    rows, default = [], []
    for index, progeny in enumerate(cases.PROGENY):
        marks = {form: [] for form in FORMS}
        # The size is given, so the penalty plays no part and is not calibrated.
        for cross, results in searches(case, progeny, penalty=2.5):
            for form, result in results.items():
                marks[form].append(cases.mark(cases.places_of(cross, result.table["terms"][7])))
        means = {form: np.mean(values, axis=0) for form, values in marks.items()}
        means |= {source: figures[index] for source, figures in PAPER[case].items()}
        rows += [(case, progeny, source, *np.round(mean, 2)) for source, mean in means.items()]
        correct = np.array(marks["default"])[:, 0]
        default.append((correct.mean(), correct.std(ddof=1) / np.sqrt(len(correct))))
    return rows, default


def epistatic_case():
    exact = [
        {
            (form, model): set(terms) == cases.CASE_III_TERMS
            for form, result in results.items()
            for model, terms in (
                ("size 4", result.table["terms"][4]),
                ("chosen", result.best["terms"]),
            )
        }
        for _, results in searches("III", 200, epistasis=True)
    ]
    return pd.Series({key: np.mean([row[key] for row in exact]) for key in exact[0]}).unstack()


def measure():
    rows = []
    for case, goals in GOALS.items():
        found, default = seven_qtl(case)
        rows += found
        for progeny, goal, (mean, error) in zip(cases.PROGENY, goals, default, strict=True):
            job = f"Case {case}, size 7, {progeny} progeny: correct loci"
            yield Target(job, f"{goal}", f"{mean:.3f} (SE {error:.3f})", mean >= goal)
    exact = epistatic_case()
    share = exact.loc["default", "size 4"]
    job = "Case III, 200 progeny: the model of size 4 is exact"
    yield Target(job, "95%", f"{share:.1%}", share >= 0.95)
    yield pd.DataFrame(rows, columns=["Case", "Progeny", "Method", "Correct", "Linked", "Unlinked"])
    yield "In Case III, the share of replicates with exactly the four terms:"
    yield exact.map("{:.1%}".format).rename_axis("Method").reset_index()
