"""The kinds of cross, and the codes of genotype calls."""

from dataclasses import dataclass

from antloci.core.checks import check_choice

# Hemizygous males are written as homozygotes. csrc/include/antloci/qtl.h has the same codes.
MISSING, AA, AB, BB, NOT_BB, NOT_AA = -1, 0, 1, 2, 3, 4


@dataclass(frozen=True)
class CrossKind:
    """What tells one kind of cross from another.

    Attributes
    ----------
    code
        The kind's number in the C library, which knows how it recombines.
    genotypes, frequencies
        The genotypes that an autosome can have, and their Mendelian shares.
    has_x
        Whether a chromosome named X is inherited differently from the others.
    """

    name: str
    label: str
    code: int
    genotypes: tuple[int, ...]
    frequencies: tuple[float, ...]
    has_x: bool

    @property
    def inbred(self) -> bool:
        return AB not in self.genotypes


KINDS = {
    kind.name: kind
    for kind in (
        CrossKind("backcross", "backcross", 0, (AA, AB), (0.5, 0.5), True),
        CrossKind("f2", "F2 intercross", 1, (AA, AB, BB), (0.25, 0.5, 0.25), True),
        CrossKind("ril-self", "inbred lines by selfing", 2, (AA, BB), (0.5, 0.5), False),
        CrossKind("ril-sib", "inbred lines by sib mating", 3, (AA, BB), (0.5, 0.5), True),
        CrossKind("dh", "doubled haploids", 4, (AA, BB), (0.5, 0.5), False),
    )
}
RQTL_NAMES = {"bc": "backcross", "riself": "ril-self", "risib": "ril-sib", "haploid": "dh"}


def cross_kind(name: object) -> CrossKind:
    """Return the kind of that name. R/qtl's names serve too."""
    if isinstance(name, str):
        name = RQTL_NAMES.get(name.lower(), name.lower())
    return KINDS[check_choice("kind", name, KINDS)]
