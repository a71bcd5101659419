"""The same comparison as for 5,000 animals, at unlinked loci."""

import tempfile

from benchmarks.peers._alphapeel import compare

TITLE = "Pedigrees: peeling a larger herd"


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from compare(folder, [(30_000, "single")])
