"""Raw intensities or counts to log2 values."""

from __future__ import annotations

import numpy as np

from antloci.core.checks import check_choice, check_flag, check_number
from antloci.core.errors import InputError, counted
from antloci.core.types import BoolArray, FloatArray

SCALES = ("auto", "intensity", "counts", "log")
LARGEST_LOG = 40
VALUES_EXAMINED = 1_000_000


def detect_scale(values: FloatArray) -> str:
    """Tell "intensity", "counts" or "log" from the values."""
    examined = values[:: 1 + min(values.size // VALUES_EXAMINED, len(values) // 10)]
    known = examined[~np.isnan(examined)]
    if not len(known):
        return "log"
    lowest, low, median, high = np.quantile(known, [0, 0.01, 0.5, 0.99])
    is_whole = lowest >= 0 and bool((known == np.round(known)).all())
    is_centred = -low > high / 2
    if is_centred or (np.quantile(known, 0.9999) <= LARGEST_LOG and not is_whole):
        return "log"
    # Only arrays give values below zero, or pile up at a floor of ten or more.
    if lowest < 0 or (lowest >= 10 and low == lowest and (known == lowest).sum() > 2):
        return "intensity"
    # Estimated counts, TPM and FPKM are fractional, but have zeros or lie far below any array's.
    return "counts" if is_whole or low == 0 or median < 10 else "intensity"


class Scaling:
    """The parameters, the steps and the attributes of `IntensityFilter`, without scikit-learn."""

    def __init__(
        self,
        floor: float = 20,
        ceiling: float = 16_000,
        min_fold: float = 2,
        *,
        normalize: bool = False,
        scale: str = "intensity",
    ) -> None:
        self.floor = floor
        self.ceiling = ceiling
        self.min_fold = min_fold
        self.normalize = normalize
        self.scale = scale

    def learn_scale(self, values: FloatArray) -> None:
        """Check the parameters, and settle what `log2` does."""
        check_number("ceiling", self.ceiling, check_number("floor", self.floor, 0, open=True))
        check_number("min_fold", self.min_fold, 1)
        check_flag("normalize", self.normalize)
        scale = check_choice("scale", self.scale, SCALES)
        self.scale_ = detect_scale(values) if scale == "auto" else scale

    def log2(self, values: FloatArray) -> FloatArray:
        """Return the logs of every gene. No sample's depend on another sample."""
        if self.scale_ == "log":
            return values
        if self.scale_ == "intensity":
            raw = np.clip(values, float(self.floor), float(self.ceiling))
        elif (values < 0).any():
            raise InputError("Counts cannot be negative. Set scale to 'intensity' or 'log'.")
        else:
            depths = np.nansum(values, axis=1, keepdims=True)
            raw = values / np.where(depths > 0, depths, 1)
            raw *= 1e6
            raw += 1
        return np.asarray(np.log2(raw, out=raw))

    def learn_genes(self, logged: FloatArray) -> None:
        """Settle what `filtered` does."""
        highest, lowest = np.fmax.reduce(logged), np.fmin.reduce(logged)
        self.support_: BoolArray = highest > lowest
        if self.scale_ == "intensity":
            self.support_ &= highest - lowest >= np.log2(float(self.min_fold)) - 1e-12
        elif self.scale_ == "counts":
            self.support_ &= highest >= 1
        if self.normalize:
            means, spreads = _sample_moments(logged[:, self.support_])
            self.mean_, self.spread_ = float(means.mean()), float(spreads.mean())

    def filtered(self, logged: FloatArray) -> FloatArray:
        """Return a copy of the kept genes, normalised if that was asked for."""
        kept = logged[:, self.support_]
        if self.normalize:
            means, spreads = _sample_moments(kept)
            kept -= means
            kept *= self.spread_ / spreads
            kept += self.mean_
        return kept

    def summary(self) -> str:
        """Say in plain words what the fitted filter does."""
        kept = f"Kept {self.support_.sum():,} of {counted(len(self.support_), 'gene')}"
        done = {
            "intensity": f"raw intensities: clipped them to {self.floor:,g} to {self.ceiling:,g} "
            f"and took log2. {kept}, which vary at least {self.min_fold:g}-fold.",
            "counts": "RNA-seq counts: took log2(1 + counts per million). "
            f"{kept}, which reach one per million.",
            "log": f"logged already. {kept}, which vary.",
        }
        normalized = " Gave every sample the same mean and spread." if self.normalize else ""
        return f"Took the values as {done[self.scale_]}{normalized}"


def _sample_moments(logged: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each sample's mean and standard deviation; 1 for the latter where it has none."""
    known = np.maximum((~np.isnan(logged)).sum(axis=1, keepdims=True), 1)
    means = np.nansum(logged, axis=1, keepdims=True) / known
    spreads = np.sqrt(np.nansum((logged - means) ** 2, axis=1, keepdims=True) / known)
    return means, np.where(spreads > 1e-12, spreads, 1)
