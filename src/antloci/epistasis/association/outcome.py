"""Status beside the risk that strata and covariates predict, as the counting kernels take it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from antloci._kernels import association as kernels
from antloci._kernels.base import Context
from antloci.core.types import IntArray
from antloci.epistasis.study import Study


@dataclass(frozen=True, eq=False)
class Outcome:
    """A sample's risk is ``lowest + step * grade``. A status of -1 leaves it out."""

    status: IntArray
    grades: IntArray
    lowest: float
    step: float

    def take(self, samples: IntArray) -> Outcome:
        return replace(self, status=self.status[samples], grades=self.grades[samples])


def graded_outcome(context: Context, study: Study, status: IntArray) -> Outcome:
    """Fit the risk without SNPs, and round it so that the errors cancel among similar samples."""
    used = np.flatnonzero(status >= 0)
    risk = kernels.fit_risk(context, study, status)[used]
    lowest, step = float(risk.min()), float(np.ptp(risk)) / (kernels.GRADES - 1)
    grades = np.zeros(len(status), np.uint8)
    if step < 1e-9:
        return Outcome(status, grades, lowest, 0.0)
    order = np.argsort(risk, kind="stable")
    running = np.floor(np.cumsum((risk[order] - lowest) / step) + 0.5)
    grades[used[order]] = np.diff(running, prepend=0).clip(0, kernels.GRADES - 1)
    return Outcome(status, grades, lowest, step)
