"""`peel` beside AlphaPeel 1.4, on one thread each, with the true allele frequencies given to both.

Unlinked loci have a random 5% of the animals genotyped. Linked loci lie on one chromosome of
100 cM, with every parent genotyped densely and the other animals at every tenth locus. AlphaPeel's
time is that of its cycles alone, without compiling, reading or writing; ours is the whole call.
r² covers the hidden genotypes, about each locus's mean.
"""

import tempfile

from benchmarks.peers._alphapeel import compare

TITLE = "Pedigrees: peeling 5,000 animals"


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from compare(folder, [(5000, "single"), (5000, "multi")])
