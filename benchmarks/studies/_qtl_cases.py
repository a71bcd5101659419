"""The three simulated cases of the paper on multi-QTL models, and how answers are marked."""

import numpy as np

from antloci import qtl
from antloci.core.seeds import child_seed

SEED = 60_221
PROGENY = (100, 200, 300)
REPLICATES = 200
NEAR = 10.0  # cM

# A backcross's two genotypes are one unit apart, so these are effects on a coding of 0/1.
PLACES = [("1", 30), ("1", 70), ("2", 30), ("2", 70), ("3", 50), ("4", 30), ("5", 0)]
SIGNS = np.array([1, 1, 1, -1, 1, 1, 1])
EFFECTS = {"I": 0.76 * SIGNS, "II": np.linspace(0.5, 0.8, 7) * SIGNS}
CASE_III_TERMS = {"D1M6", "D2M1", "D2M5", ("D1M2", "D3M3")}


def simulate(case, progeny, replicate):
    seed = child_seed(SEED, len(case), progeny, replicate)
    if case == "III":
        # On a coding of -1/+1, the effects of 0.7 are twice that here, and the pair's four times.
        loci = [qtl.QTL(1, 50, 1.4), qtl.QTL(2, 0, 1.4), qtl.QTL(2, 40, 1.4)]
        loci += [qtl.QTL(1, 10), qtl.QTL(3, 20)]
        pair = [qtl.Epistasis(3, 4, 3.2)]
        return qtl.simulate_cross(qtl.even_map(4, 70), progeny, "backcross", loci, pair, seed=seed)
    loci = [qtl.QTL(*place, effect) for place, effect in zip(PLACES, EFFECTS[case], strict=True)]
    return qtl.simulate_cross(qtl.even_map(9), progeny, "backcross", loci, seed=seed)


def places_of(cross, markers):
    return list(cross.map.loc[list(markers), ["chromosome", "position"]].itertuples(False, None))


def mark(found):
    """Count the QTL that were hit, and the extraneous linked and unlinked loci.

    No locus can be within reach of two QTL, so counting the QTL that are hit matches one to one.
    """
    correct = sum(
        any(name == chromosome and abs(at - position) <= NEAR + 1e-6 for name, at in found)
        for chromosome, position in PLACES
    )
    unlinked = sum(name not in dict(PLACES) for name, _ in found)
    return correct, len(found) - correct - unlinked, unlinked
