"""A pedigree, and the relationships that follow from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci._kernels import pedigree as kernels
from antloci.core.checks import check_floats
from antloci.core.errors import InputError, counted, listing
from antloci.core.threads import kernel_context
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.data.pedigree.problems import Problem
from antloci.data.samples.sex import FEMALE, MALE, UNKNOWN

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SEX_LETTERS = np.array(["", "M", "F"], object)


def id_text(value: object) -> str:
    """Return an id as text. pandas turns a column of whole numbers with gaps into floats."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value)) if is_whole else str(value).strip()  # type: ignore[call-overload]


@dataclass(frozen=True, repr=False, eq=False)
class Pedigree:
    """Animals and their parents, with parents before their offspring.

    `read_pedigree` makes one from a file or a DataFrame. Every array is in the order of `ids`.

    Attributes
    ----------
    sire, dam
        Places in `ids`, or -1 for an unknown parent.
    sex
        1 for male, 2 for female and 0 if unknown: as recorded, or else as an animal was used.
    animals
        The file's other columns, indexed by id. `sire_group` and `dam_group` hold any
        unknown-parent groups.
    problems
        What is doubtful in the records, and what a repair cut.
    """

    ids: pd.Index
    sire: IntArray
    dam: IntArray
    sex: IntArray
    animals: pd.DataFrame
    problems: list[Problem] = field(default_factory=list)
    sources: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if not len(self.ids) == len(self.sire) == len(self.dam) == len(self.sex) > 0:
            raise InputError("A pedigree needs a sire, a dam and a sex for each of its ids.")
        for name, dtype in (("sire", np.int32), ("dam", np.int32), ("sex", np.int8)):
            values = np.array(getattr(self, name), dtype)
            values.flags.writeable = False
            object.__setattr__(self, name, values)

    @property
    def links(self) -> tuple[IntArray, IntArray, IntArray]:
        """The arrays that the C library takes."""
        return self.sire, self.dam, self.sex

    def inbreeding(self, *, threads: int | None = None, progress: bool = False) -> pd.Series:
        """Return each animal's inbreeding coefficient.

        Examples
        --------
        >>> from antloci import read_pedigree
        >>> rows = pd.DataFrame({"id": ["b", "c"], "sire": ["a", "a"], "dam": [None, "b"]})
        >>> read_pedigree(rows).inbreeding().to_dict()
        {'a': 0.0, 'b': 0.0, 'c': 0.25}
        """
        with kernel_context(threads, progress, "Inbreeding") as context:
            if "_inbreeding" not in vars(self):
                vars(self)["_inbreeding"] = kernels.inbreeding(context, self.links)
        return pd.Series(vars(self)["_inbreeding"], self.ids, name="inbreeding", copy=True)

    def inverse_relationship(self) -> csr_array:
        """Return the inverse of the relationship matrix A, with inbreeding allowed for."""
        from scipy.sparse import csr_array

        entries = kernels.inverse_relationship(self.links, self.inbreeding().to_numpy())
        return csr_array(entries, shape=(len(self), len(self)))

    def relationship_product(self, vectors: ArrayLike) -> FloatArray:
        """Return A times a vector or a matrix, without forming A.

        A Series or DataFrame is joined by id, with 0 for the animals that it lacks.
        """
        is_matrix = getattr(vectors, "ndim", 0) == 2 or (
            isinstance(vectors, list) and any(map(np.iterable, vectors[:1]))
        )
        given = check_floats("vectors", vectors, (None, None) if is_matrix else (None,))
        product = np.zeros((len(self), *given.shape[1:]))
        if isinstance(vectors, pd.Series | pd.DataFrame):
            np.add.at(product, self.places(vectors.index, "vectors"), given)
        elif given.shape == product.shape:
            product[:] = given
        else:
            raise InputError(f"vectors needs a row for each of the {len(self):,} animals.")
        if product.size:
            columns = product.reshape(len(self), -1)
            kernels.relationship_product(self.links, self.inbreeding().to_numpy(), columns)
        return product

    @cached_property
    def generation(self) -> IntArray:
        """0 for a founder, and otherwise one more than the later parent."""
        return kernels.generations(self.links)

    @cached_property
    def offspring(self) -> IntArray:
        """How many offspring each animal has."""
        parents = np.concatenate([self.sire, self.dam[self.dam != self.sire]])
        return np.bincount(parents[parents >= 0], minlength=len(self))

    def places(self, ids: Iterable[object], role: str = "ids") -> IntArray:
        """Return where these animals are in `ids`. One that is not there is an error."""
        if isinstance(ids, bytes | pd.DataFrame) or not np.iterable(ids):
            raise InputError(f"{role} must be a list of animals' ids, not {ids!r:.60}.")
        texts = pd.Index(list(map(id_text, [ids] if isinstance(ids, str) else ids)), dtype=object)
        places = self.ids.get_indexer(texts)
        if (places < 0).any():
            raise InputError(
                f"{role} names {counted(int((places < 0).sum()), 'animal')} that the pedigree "
                f"lacks: {listing(texts[places < 0])}. Its ids look like {listing(self.ids[:2])}."
            )
        return places

    def mask(self, animals: object, role: str, default: bool) -> BoolArray:
        """Accept ids, or True and False by animal; None gives `default` for all."""
        mask = np.full(len(self), default and animals is None)
        if animals is None:
            return mask
        if isinstance(animals, pd.Series) and animals.dtype.kind == "b":
            animals = animals.index[animals.fillna(False).to_numpy(bool)]
        elif isinstance(animals, list | np.ndarray) and _is_boolean(animals):
            if np.shape(animals) != mask.shape:
                raise InputError(f"{role} needs True or False for each of {len(self):,} animals.")
            return np.array(animals, bool)
        mask[self.places(animals, role)] = True  # type: ignore[arg-type]
        return mask

    def to_frame(self) -> pd.DataFrame:
        """Return the columns id, sire, dam and sex, with None for an unknown parent."""
        names = np.append(self.ids.to_numpy(object), np.array([None]))
        columns = (names[:-1], names[self.sire], names[self.dam], SEX_LETTERS[self.sex])
        return pd.DataFrame(dict(zip(("id", "sire", "dam", "sex"), columns, strict=True)))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        parts = (
            counted(len(self), "animal"),
            counted(int((self.generation == 0).sum()), "founder"),
            counted(int(self.generation.max()) + 1, "generation"),
            counted(len(self.problems), "problem"),
        )
        return f"Pedigree({', '.join(parts)})"


def _is_boolean(values: list[object] | np.ndarray) -> bool:
    if isinstance(values, np.ndarray):
        return values.dtype.kind == "b"
    return bool(values) and all(isinstance(value, bool | np.bool_) for value in values)


def sex_by_use(sire: IntArray, dam: IntArray) -> IntArray:
    """Return the sex of the animals that were used only as sires, or only as dams."""
    roles = np.zeros(len(sire) + 1, np.int8)
    roles[sire] = MALE
    roles[dam] |= FEMALE
    return np.where(roles[:-1] == MALE | FEMALE, UNKNOWN, roles[:-1]).astype(np.int8)
