"""A pedigree joined to its genotypes, and cut into blocks of loci."""

import logging
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing, suggestion
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.data.genotypes import GenotypeData, Genotypes, as_genotypes
from antloci.data.genotypes.snps import chromosome_keys
from antloci.data.pedigree import Pedigree, as_pedigree
from antloci.data.samples.join import join_by_id
from antloci.data.samples.sex import (
    FEMALE,
    MALE,
    ONE_COPY,
    TWO_COPIES,
    recorded_sex,
    sex_from_calls,
)
from antloci.pedigree.loci import resolve_frequency, resolve_map

log = logging.getLogger(__name__)

CELLS_PER_BLOCK = 2**21
CELLS_IN_ONE_GO = 2**25
FEWEST_PER_BLOCK = 64  # loci, so that a block keeps several threads busy
# Linked loci hold their messages and their result: about this much for an animal and a locus.
BYTES_PER_LINKED_CELL = 40
BYTES_PER_WINDOW = 4 * 10**9
SHORTEST_WINDOW = 600  # loci
ONE_PARENT_ONLY = ("Y", "W", "MT", "M")


class Block(NamedTuple):
    """Loci that go to the C library together. Only `kept` of them count; the rest overlap."""

    loci: IntArray
    on_x: bool
    position: FloatArray | None = None
    kept: slice = slice(None)


def as_columns(loci: IntArray) -> IntArray | slice:
    """Return a slice where the loci are a run, since that copies much faster."""
    return slice(loci[0], loci[-1] + 1) if (np.diff(loci) == 1).all() else loci


@dataclass(frozen=True, eq=False)
class Herd:
    """`animals` is each sample's place in the pedigree. `loci` has chromosome, position and on_x.

    `x_links` is the pedigree as X sees it: sex 1 has one copy, and in birds the roles are swapped.
    """

    ped: Pedigree
    genotypes: Genotypes
    animals: IntArray
    loci: pd.DataFrame
    x_links: tuple[IntArray, IntArray, IntArray]
    counts_one_copy: bool = False  # whether a male's X is coded 0 and 1, not 0 and 2

    def inputs(
        self, block: Block
    ) -> tuple[tuple[IntArray, IntArray, IntArray], tuple[IntArray, IntArray, bool]]:
        """Return the pedigree and the calls, as the kernels take them."""
        calls = self.genotypes.block(block.loci).T.copy("C")
        if block.on_x and self.counts_one_copy:
            calls[(self.x_links[2][self.animals] == 1)[:, None] & (calls == 1)] = 2
        return self.x_links if block.on_x else self.ped.links, (self.animals, calls, block.on_x)

    def frequency(self, block: Block) -> FloatArray | None:
        """Return the founders' frequencies, if they were given."""
        return self.loci["frequency"].to_numpy()[block.loci] if "frequency" in self.loci else None

    def blocks(self, linked: bool = False, kept: bool = False) -> list[Block]:
        """Cut the loci into blocks, chromosome by chromosome if they are `linked`.

        Results that are `kept` in memory go as one block if they are small, which saves a copy.
        """
        position, on_x = self.loci["position"].to_numpy(), self.loci["on_x"].to_numpy()
        is_placed = ~np.isnan(position) & linked
        chromosome = np.where(is_placed, pd.factorize(self.loci["key"])[0], len(position))
        step = max(FEWEST_PER_BLOCK, CELLS_PER_BLOCK // len(self.ped) // 256 * 256)
        if kept and len(position) * len(self.ped) <= CELLS_IN_ONE_GO:
            step = len(position)
        blocks = []
        group = 2 * chromosome + on_x
        order = np.argsort(group, kind="stable")
        for loci in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
            is_x = bool(on_x[loci[0]])
            if is_placed[loci[0]]:
                loci = loci[np.argsort(position[loci], kind="stable")]
                blocks += self._windows(Block(loci, is_x, position[loci]))
            else:
                blocks += [Block(loci[at : at + step], is_x) for at in range(0, len(loci), step)]
        return blocks

    def _windows(self, whole: Block) -> list[Block]:
        """Cut a chromosome that is too large for memory into windows that overlap."""
        width = max(SHORTEST_WINDOW, BYTES_PER_WINDOW // (BYTES_PER_LINKED_CELL * len(self.ped)))
        if len(whole.loci) <= width or whole.position is None:
            return [whole]
        margin = width // 6
        windows = []
        for start in range(0, len(whole.loci), width - 2 * margin):
            span = slice(max(0, start - margin), start + width - margin)
            kept = slice(start - span.start, start - span.start + width - 2 * margin)
            windows.append(Block(whole.loci[span], whole.on_x, whole.position[span], kept))
        return windows

    def without(self, is_dropped: BoolArray, reason: str) -> "Herd":
        """Leave out some loci, and say so."""
        if not is_dropped.any():
            return self
        if is_dropped.all():
            raise InputError(f"Every locus is {reason}.")
        log.warning("Left out %s %s.", counted(int(is_dropped.sum()), "locus", "loci"), reason)
        kept = ~is_dropped
        return replace(self, genotypes=self.genotypes.take(snps=kept), loci=self.loci[kept])

    def locus_table(self) -> pd.DataFrame:
        return self.loci[["chromosome", "position", "on_x"]].rename_axis("locus")


def join_herd(
    ped: object,
    genotypes: GenotypeData,
    map: object = False,
    x_chromosome: object = None,
    frequency: object = None,
) -> Herd:
    """Join genotypes to a pedigree by id. An array's rows are the pedigree's animals in order."""
    pedigree, calls = as_pedigree(ped), as_genotypes(genotypes)
    if not calls.n_snps or not calls.n_samples:
        raise InputError("The genotypes are empty.")
    animals = _animals_of(pedigree, calls.samples)
    if (animals < 0).any():
        strangers = calls.samples.index[animals < 0]
        log.warning(
            "Left out %s that the pedigree lacks: %s.",
            *(counted(len(strangers), "genotyped animal"), listing(strangers, 3)),
        )
        calls, animals = calls.take(animals >= 0), animals[animals >= 0]
    loci = resolve_map(map, calls.snps).assign(on_x=False)
    if frequency is not None:
        loci["frequency"] = resolve_frequency(frequency, loci.index)
    herd = Herd(pedigree, calls, animals.astype(np.int32), loci, pedigree.links)
    sex = pedigree.sex.copy()
    sex[animals] = np.where(sex[animals] > 0, sex[animals], recorded_sex(calls.samples))
    x_key = _x_key(herd, sex[animals], x_chromosome)
    others = [*ONE_PARENT_ONLY, *(("24", "26") if x_key == "23" else ())]
    herd = herd.without(
        loci["key"].isin(others).to_numpy(), "on Y, W or mitochondria, which one parent passes on"
    )
    return herd if x_key is None else _with_x(herd, sex, x_key)


def _animals_of(ped: Pedigree, samples: pd.DataFrame) -> IntArray:
    ids = samples.index
    if ids.dtype.kind in "iu" and np.array_equal(ids, np.arange(len(ids))):
        is_by_id = ids.name is None and "0" in ped.ids and ids.map(str).isin(ped.ids).all()
        if not is_by_id and len(ids) != len(ped):
            raise InputError(
                f"The genotypes have {counted(len(ids), 'row')} and no ids, and the pedigree has "
                f"{counted(len(ped), 'animal')}. Pass a DataFrame that is indexed by id."
            )
        if not is_by_id:
            return np.arange(len(ped))
    animals = ped.ids.get_indexer(ids.map(str))
    if (animals < 0).any():
        rows = pd.DataFrame({"place": np.arange(len(ped))}, ped.ids)
        animals = join_by_id(samples, rows, "The pedigree")["place"].fillna(-1).to_numpy(np.intp)
    if (repeated := pd.Index(animals).duplicated() & (animals >= 0)).any():
        raise InputError(f"The genotypes have more than one row for {listing(ids[repeated])}.")
    return animals


def _heterozygotes(genotypes: Genotypes, samples: BoolArray) -> tuple[IntArray, IntArray]:
    """Count the heterozygous calls, and all calls, at each locus."""
    counts = genotypes.counts(samples)
    return counts[:, 1], counts[:, :3].sum(axis=1)


def _x_key(herd: Herd, sex: IntArray, named: object) -> str | None:
    """Find X: as it is named, or else a high number at which males are not heterozygous."""
    keys = herd.loci["key"]
    present = list(keys.unique())
    if named is not None:
        key = str(chromosome_keys(pd.Series([str(named)]))[0])
        if key not in present:
            raise InputError(f"No locus is on chromosome {named!r}. {suggestion(named, present)}")
        return key
    if found := [key for key in ("X", "Z") if key in present]:
        return found[0]
    numbered = sorted((key for key in present if key.isdecimal() and int(key) >= 19), key=int)
    for key in numbered if min((sex == MALE).sum(), (sex == FEMALE).sum()) >= 3 else ():
        on_it = herd.genotypes.take(snps=(keys == key).to_numpy())
        males, male_calls = (n.sum() for n in _heterozygotes(on_it, sex == MALE))
        females, female_calls = (n.sum() for n in _heterozygotes(on_it, sex == FEMALE))
        expected = male_calls * females / max(1, female_calls)
        if expected >= 20 and males < 0.2 * expected:
            log.info("Took chromosome %s for X, since its males are not heterozygous.", key)
            return str(key)
    return None


def _with_x(herd: Herd, sex: IntArray, key: str) -> Herd:
    ped, on_x = herd.ped, (herd.loci["key"] == key).to_numpy(copy=True)
    links = ped.sire, ped.dam, sex
    if key == "Z":
        links = ped.dam, ped.sire, np.where(sex > 0, MALE + FEMALE - sex, sex).astype(np.int8)
    copies, calls = links[2], herd.genotypes.take(snps=on_x)
    if (is_unsexed := copies[herd.animals] == 0).any():
        told = sex_from_calls(calls)[is_unsexed]
        copies[herd.animals[is_unsexed]] = np.select([told == ONE_COPY, told == TWO_COPIES], [1, 2])
    heterozygous, called = _heterozygotes(calls, copies[herd.animals] == 1)
    # Pseudoautosomal loci with this many heterozygotes would have homozygotes too.
    expected_twos = (heterozygous**2 / np.maximum(1, 4 * called)).sum()
    counts_one_copy = expected_twos > 3 and not calls.counts(copies[herd.animals] == 1)[:, 2].any()
    if counts_one_copy:
        log.info("Took 1 for the counted allele in animals with one %s, since none has 2.", key)
        heterozygous = 0 * heterozygous
    is_shared = (heterozygous >= 3) & (heterozygous > 0.1 * called)
    on_x[on_x] = ~is_shared
    log.info(
        "%s on chromosome %s follow sex; ignored %s there of animals with one copy. %s of unknown "
        "sex count as either.",
        *(counted(int(on_x.sum()), "locus", "loci"), key),
        counted(int(heterozygous[~is_shared].sum()), "heterozygous call"),
        counted(int((copies == 0).sum()), "animal"),
    )
    if is_shared.any():
        log.info(
            "Took %s on %s for pseudoautosomal, since both sexes are heterozygous there.",
            *(counted(int(is_shared.sum()), "locus", "loci"), key),
        )
    return replace(
        herd, loci=herd.loci.assign(on_x=on_x), x_links=links, counts_one_copy=bool(counts_one_copy)
    )
