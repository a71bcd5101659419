"""A small neural network that stands in for a power study between its scenarios."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from antloci.core.checks import check_count, check_floats, check_number
from antloci.core.errors import InputError
from antloci.core.seeds import resolve_seed, stream
from antloci.core.threads import serial_blas
from antloci.core.types import FloatArray, Seed
from antloci.qtl.design.study import FACTORS, DesignResult, Settings, scenario_grid

OUTPUTS = ("power", "position_sd", "additive_sd", "dominance_sd")
SHAPES = ((4,), (8,), (16,), (6, 4), (10, 6), (16, 8))
FEWEST_SCENARIOS = 12
ITERATIONS = 400
POWER_MARGIN = 0.01  # keeps the probit of a power of 0 or 1 finite


class DesignSurrogate:
    """Predicts power and precision from the five factors of `simulate_design`.

    The network learns the probit of power and the logarithm of each SD, so that power stays within
    0 and 1 and an SD stays positive. It predicts only within the ranges that it was fitted on.

    Parameters
    ----------
    hidden
        The sizes of the hidden layers. The default gives a 5-10-6-4 network.
    penalty
        The weight decay.

    Attributes
    ----------
    ranges_
        The least and the greatest value of each factor in the study.
    settings_
        The study's kind of cross, genome and threshold; None if it was given as a table.

    Examples
    --------
    >>> from antloci import qtl
    >>> study = qtl.simulate_design([100, 200, 300], [5, 10], [0.4, 0.6], 0.5, 0, 20, seed=1)
    >>> DesignSurrogate(seed=1).fit(study).predict([150, 250], 8, 0.5, 0.5, 0).shape
    (2, 9)
    """

    def __init__(self, hidden: Sequence[int] = (10, 6), penalty: float = 0.2, seed: Seed = None):
        sizes = np.array(hidden, object).ravel().tolist() or [None]
        self.hidden = tuple(check_count("A hidden layer's size", size, 1, 1000) for size in sizes)
        self.penalty = check_number("penalty", penalty, 0)
        self.seed = resolve_seed(seed)

    def __repr__(self) -> str:
        return f"DesignSurrogate(hidden={self.hidden}, penalty={self.penalty:g}, seed={self.seed})"

    def fit(self, study: DesignResult | pd.DataFrame) -> Self:
        """Learn from a study of `simulate_design`, or from its table."""
        table, self.outputs_ = _usable(study)
        self.settings_: Settings | None = getattr(study, "settings", None)
        self.ranges_ = table[list(FACTORS)].agg(["min", "max"])
        return self._train(table)

    def predict(
        self,
        individuals: object,
        spacing: object = None,
        qtl_sd: object = None,
        additive_share: object = None,
        qtl_offset: object = None,
    ) -> pd.DataFrame:
        """Predict every combination of the factors, or the rows of one DataFrame that has them."""
        if not hasattr(self, "ranges_"):
            raise InputError("The surrogate has not been fitted. Call fit(study) first.")
        if isinstance(individuals, pd.DataFrame):
            scenarios = _columns(individuals, FACTORS).reset_index(drop=True)
        else:
            scenarios = scenario_grid(individuals, spacing, qtl_sd, additive_share, qtl_offset)
        if (name := self.outside(scenarios)) is not None:
            low, high = self.ranges_[name]
            raise InputError(
                f"The surrogate does not extrapolate, and was fitted for {name} from {low:g} to "
                f"{high:g}. Use simulate_design, or fit it to a wider study."
            )
        return scenarios.join(self._predict(scenarios))

    def outside(self, scenarios: pd.DataFrame) -> str | None:
        """Return the first factor that leaves the fitted range, if any does."""
        values = check_floats("The factors", scenarios[list(FACTORS)], (None, len(FACTORS)))
        low, high = self.ranges_.to_numpy(np.float64)
        beyond = ((values < low - 1e-9) | (values > high + 1e-9)).any(axis=0)
        return FACTORS[beyond.argmax()] if beyond.any() else None

    def evaluate(
        self, study: DesignResult | pd.DataFrame, splits: int = 10, test_share: float = 50 / 162
    ) -> pd.DataFrame:
        """Fit to part of the scenarios and test on the rest, over repeated random splits.

        Returns
        -------
        DataFrame
            A row for each output: the test scenarios' ``r2`` (the squared correlation), ``t`` (one
            minus the squared error over the variance) and ``rmse``, and the training scenarios'
            ``rmse_train``, each with its SD over the splits. An RMSE is in the output's units.
        """
        table, outputs = _usable(study)
        tested = round(check_number("test_share", test_share, 0, 0.5) * len(table))
        if tested < 3:
            raise InputError("test_share leaves fewer than three scenarios to test on.")
        scores = []
        for split in range(check_count("splits", splits, 1, 10_000)):
            random = stream(self.seed, split)
            order = random.permutation(len(table))
            test, train = table.iloc[order[:tested]], table.iloc[order[tested:]]
            model = DesignSurrogate(self.hidden, self.penalty, random)
            model.outputs_ = outputs
            predicted = model._train(train)._predict(test)
            squares = ((predicted - test[outputs]) ** 2).mean()
            with np.errstate(invalid="ignore", divide="ignore"):
                correlations = predicted.corrwith(test[outputs])
            measures = {
                "r2": correlations**2,
                "t": 1 - squares / test[outputs].var(ddof=0).replace(0, np.nan),
                "rmse": squares**0.5,
                "rmse_train": ((model._predict(train) - train[outputs]) ** 2).mean() ** 0.5,
            }
            scores.append(pd.DataFrame(measures))
        by_output = pd.concat(scores).rename_axis("output").groupby(level=0, sort=False)
        return by_output.mean().join(by_output.std().add_suffix("_sd"))

    def search_shapes(
        self,
        study: DesignResult | pd.DataFrame,
        shapes: Sequence[Sequence[int]] = SHAPES,
        splits: int = 5,
    ) -> pd.DataFrame:
        """Compare hidden layers on the same splits, best first by their mean ``t``.

        The winner's score is a little high, because it was chosen on these scenarios.
        """
        rows = []
        for shape in shapes if np.iterable(shapes) else ():
            candidate = DesignSurrogate(shape, self.penalty, self.seed)
            scores = candidate.evaluate(study, splits)
            each = scores["r2"].add_prefix("r2_").to_dict()
            rows.append({"hidden": candidate.hidden, "t": scores["t"].mean(), **each})
        if not rows:
            raise InputError("shapes must hold at least one shape, such as (10, 6).")
        return pd.DataFrame(rows).sort_values("t", ascending=False, ignore_index=True)

    def _train(self, table: pd.DataFrame) -> Self:
        from scipy.special import ndtri
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        measured = table[self.outputs_].to_numpy(np.float64)
        power = POWER_MARGIN + (1 - 2 * POWER_MARGIN) * measured[:, 0]
        # An SD can be 0: every replicate put a large QTL at the same position.
        self._floors = np.maximum(0.1 * np.median(measured[:, 1:], axis=0), 1e-3)
        targets = np.column_stack([ndtri(power), np.log(measured[:, 1:] + self._floors)])
        network = MLPRegressor(
            hidden_layer_sizes=self.hidden,
            activation="tanh",
            solver="lbfgs",
            alpha=self.penalty,
            max_iter=ITERATIONS,
            random_state=self.seed % 2**32,
        )
        self._network: Any = TransformedTargetRegressor(
            make_pipeline(StandardScaler(), network), transformer=StandardScaler()
        )
        with warnings.catch_warnings(), serial_blas():
            # The last digits of the weights do not matter; `evaluate` measures the fit.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self._network.fit(_inputs(table), targets)
        return self

    def _predict(self, scenarios: pd.DataFrame) -> pd.DataFrame:
        from scipy.special import ndtr

        if scenarios.empty:
            return pd.DataFrame(columns=self.outputs_)
        raw = self._network.predict(_inputs(scenarios))
        power = np.clip((ndtr(raw[:, 0]) - POWER_MARGIN) / (1 - 2 * POWER_MARGIN), 0, 1)
        spreads = np.maximum(np.exp(raw[:, 1:]) - self._floors, 0)
        return pd.DataFrame(np.column_stack([power, spreads]), scenarios.index, self.outputs_)


def _inputs(scenarios: pd.DataFrame) -> FloatArray:
    """Return the factors; the size as its root, since power follows that."""
    values = scenarios[list(FACTORS)].to_numpy(np.float64, copy=True)
    values[:, 0] = np.sqrt(values[:, 0])
    return values


def _columns(table: object, names: Sequence[str]) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not set(names) <= set(table):
        raise InputError(f"Expected a table with the columns {', '.join(names)}.")
    return table[list(names)]


def _usable(study: DesignResult | pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the scenarios that have every output, and the outputs: only an F2 has dominance."""
    table = _columns(getattr(study, "table", study), FACTORS + OUTPUTS)
    outputs = list(OUTPUTS[:-1] if table[OUTPUTS[-1]].isna().all() else OUTPUTS)
    table = table[[*FACTORS, *outputs]].dropna().reset_index(drop=True)
    check_floats("The study", table, (None, None), low=0)
    if len(table) < FEWEST_SCENARIOS or (table["power"] > 1).any():
        raise InputError(
            f"The surrogate needs at least {FEWEST_SCENARIOS} scenarios with significant "
            "replicates, and power from 0 to 1."
        )
    return table, outputs
