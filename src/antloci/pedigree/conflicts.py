"""Calls that break Mendel's rules."""

import logging

import numpy as np
import pandas as pd

from antloci.core.errors import counted
from antloci.core.types import BoolArray, IntArray
from antloci.pedigree.herd import Block, Herd

log = logging.getLogger(__name__)

MOST_LISTED = 1_000_000


def conflict_rows(herd: Herd, block: Block, calls: IntArray, is_conflict: BoolArray) -> IntArray:
    """Return a row for each conflict: animal, locus, its call, and its sire's and its dam's."""
    calls, is_conflict = calls[:, block.kept], is_conflict[:, block.kept]
    samples, columns = np.divmod(np.flatnonzero(is_conflict), calls.shape[1])
    animals = herd.animals[samples]
    rows = [animals, block.loci[block.kept][columns], calls[samples, columns]]
    for parents in (herd.ped.sire, herd.ped.dam):
        sample = pd.Index(herd.animals).get_indexer(parents[animals])  # type: ignore[arg-type]
        rows.append(np.where(sample < 0, -1, calls[sample, columns]))
    return np.stack(rows, axis=1).astype(np.int32)


class ConflictList:
    """Counts every conflict by animal and by locus, and keeps the first million."""

    def __init__(self, herd: Herd) -> None:
        self.herd = herd
        self.by_animal = np.zeros(len(herd.ped), np.int64)
        self.by_locus = np.zeros(len(herd.loci), np.int64)
        self.rows: list[IntArray] = [np.empty((0, 5), np.int32)]

    def add(self, rows: IntArray) -> None:
        self.rows.append(rows[: max(0, MOST_LISTED - int(self.by_locus.sum()))].copy())
        np.add.at(self.by_animal, rows[:, 0], 1)
        np.add.at(self.by_locus, rows[:, 1], 1)

    def table(self) -> pd.DataFrame:
        """Return the list. A parent without a call was deduced from its own ancestors."""
        if total := int(self.by_locus.sum()):
            log.warning(
                "Found %s in %s%s.",
                counted(total, "Mendelian conflict"),
                counted(int(np.count_nonzero(self.by_animal)), "animal"),
                f"; the first {MOST_LISTED:,} are listed" if total > MOST_LISTED else "",
            )
        rows = np.concatenate(self.rows)
        animal, locus, call, sire_call, dam_call = rows[np.lexsort((rows[:, 1], rows[:, 0]))].T
        ped = self.herd.ped

        def ids(places: IntArray) -> np.ndarray:
            return np.where(places < 0, None, ped.ids.to_numpy(object)[places])  # type: ignore[call-overload,no-any-return]

        return pd.DataFrame(
            {
                "id": ids(animal),
                "locus": self.herd.loci.index[locus],
                "call": call,
                "sire": ids(ped.sire[animal]),
                "sire_call": pd.arrays.IntegerArray(sire_call.copy(), sire_call < 0),
                "dam": ids(ped.dam[animal]),
                "dam_call": pd.arrays.IntegerArray(dam_call.copy(), dam_call < 0),
            }
        )
