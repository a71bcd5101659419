"""BCF files, the binary form of VCF."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from antloci._kernels.genotypes import read_bcf_site
from antloci.core.errors import InputError
from antloci.data.genotype_files.sites import Sites, site_genotypes
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.packed import CALLS_PER_BLOCK
from antloci.data.table.files import opened

MOST_SITES_PER_BLOCK = 50_000


def is_bcf(path: Path) -> bool:
    with opened(path) as file:
        return file.read(4) == b"BCF\x02"


def read_bcf(path: Path) -> Iterator[Genotypes]:
    """Yield runs of SNPs, counting the ALT allele."""
    try:
        import cyvcf2
    except ImportError:
        raise InputError(
            f"Reading {path} needs cyvcf2. Convert it with plink2 --make-bed."
        ) from None
    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        # An absolute path cannot be taken for a URL.
        file = cyvcf2.VCF(str(path.absolute()))
        ids = file.samples
    except Exception:  # cyvcf2 raises nothing more exact.
        raise InputError(f"{path} does not have a valid BCF header.") from None
    with closing(file):
        yield from site_genotypes(path, ids, _sites(path, file, len(ids)))


def _sites(path: Path, file: Any, n_samples: int) -> Iterator[Sites]:
    size = min(MOST_SITES_PER_BLOCK, 1 + CALLS_PER_BLOCK // 8 // n_samples)
    while True:
        calls, marks = np.zeros((size, n_samples), np.int8), np.zeros((size, n_samples), np.uint8)
        lines: list[str] = []
        try:
            for site, variant in enumerate(islice(file, size)):
                lines.append(_fields(variant))
                if "GT" in variant.FORMAT:
                    read_bcf_site(variant.genotype.array(), calls[site], marks[site])
        except MemoryError:
            raise
        except Exception:
            raise InputError(
                f"{path} is cut short or damaged. Copy or download it again."
            ) from None
        if not lines:
            return
        yield Sites("\n".join(lines).encode(), calls[: len(lines)], marks[: len(lines)])


def _fields(variant: Any) -> str:
    """Return what is needed of a site's fields, as VCF writes them."""
    distance = variant.INFO.get("CM")
    info = f"CM={distance:.7g}" if isinstance(distance, float) else f"CM={distance or 0}"
    fields = (
        *(variant.CHROM, str(variant.POS), variant.ID or ".", variant.REF, ",".join(variant.ALT)),
        *(".", ".", info, ":".join(variant.FORMAT)),
    )
    if not (joined := "".join(fields)).isprintable() or '"' in joined:
        raise ValueError(joined)
    return "\t".join(fields)
