"""A finished network: its formula, its diagram and its predictions."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels import genn as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray
from antloci.epistasis.genn.nodes import Input, Node, Program
from antloci.epistasis.genn.variables import SnpVariable, Variable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HELPERS = {
    "sigmoid": f"""\
def sigmoid(total):
    return 1 / (1 + exp(-max(-{kernels.SIGMOID_LIMIT}, min({kernels.SIGMOID_LIMIT}, total))))""",
    "divide": """\
def divide(total, *divisors):
    for divisor in divisors:
        total = total / divisor if divisor else 1
    return total""",
    "standard": """\
def standard(value, mean, deviation):
    return 0 if value is None or value != value else (value - mean) / deviation""",
}


def padded(columns: list[FloatArray], length: int) -> FloatArray:
    """Stack columns as rows of whole vectors, as the kernels read them."""
    matrix = np.zeros((len(columns), -(-length // 4) * 4))
    for row, column in zip(matrix, columns, strict=True):
        row[:length] = column
    return matrix


def risks(program: Program, columns: list[FloatArray], length: int) -> FloatArray:
    """Return a network's output, given a column for each variable that it reads, in order."""
    local = program.reading(program.variables())
    totals = kernels.totals(Context(), local, padded(columns, length))[:length]
    return np.asarray(1 / (1 + np.exp(-totals)))


@dataclass(frozen=True, repr=False)
class Network:
    """A neural network of SNPs and covariates. An output above 0.5 is a case.

    Attributes
    ----------
    root, bias
        The output node, whose inputs are other nodes and places in `variables`, and the number
        that is added to its total.
    """

    root: Node
    bias: float
    variables: tuple[Variable, ...]

    @property
    def snps(self) -> list[Hashable]:
        """The SNPs that the network reads."""
        return list(dict.fromkeys(v.name for v in self.variables if isinstance(v, SnpVariable)))

    @property
    def covariates(self) -> list[Hashable]:
        """The covariates that the network reads."""
        return list(dict.fromkeys(v.name for v in self.variables if not isinstance(v, SnpVariable)))

    @property
    def symbols(self) -> list[str]:
        """Each variable's name in the formula."""
        symbols: list[str] = []
        for variable in self.variables:
            symbol = re.sub(r"\W", "_", f"{variable.name}_{variable.suffix}", flags=re.ASCII)
            symbol = symbol if symbol[0].isalpha() else f"x{symbol}"
            while symbol in symbols:
                symbol += "_"
            symbols.append(symbol)
        return symbols

    @property
    def formula(self) -> str:
        """The network as one expression.

        ``rs1_a`` is -1, 0 or 1 for 0, 1 or 2 copies at rs1, and ``rs1_d`` is -1, 2 or -1.
        """
        return _expression(self.root, self.bias, self.symbols)

    @property
    def source(self) -> str:
        """A Python module that needs nothing else, whose ``risk(sample)`` is the network.

        `sample` maps each SNP to its copies of the counted allele, and each covariate to its value.
        """
        lines = [
            f"    {symbol} = {variable.source(f'sample[{_literal(variable.name)}]')}"
            for symbol, variable in zip(self.symbols, self.variables, strict=True)
        ]
        risk = "\n".join(["def risk(sample):", *lines, f"    return {self.formula}"])
        helpers = [code for name, code in HELPERS.items() if f"{name}(" in risk]
        return "\n\n\n".join(["from math import exp", *helpers, risk]) + "\n"

    def risk(self, calls: pd.DataFrame, covariates: pd.DataFrame) -> FloatArray:
        """Return the output for each row, from a column for each of its SNPs and covariates."""
        columns = [
            variable.values(
                (calls if isinstance(variable, SnpVariable) else covariates)[variable.name]
            )
            for variable in self.variables
        ]
        return risks(Program.of(self.root, self.bias), columns, len(calls))

    def plot(self) -> Figure:
        """Draw the network, from its variables on the left to its output on the right."""
        from antloci.epistasis.genn.plots import network_diagram

        return network_diagram(self)

    def __str__(self) -> str:
        return self.formula

    def __repr__(self) -> str:
        return f"Network({self.formula})"


def _literal(name: Hashable) -> str:
    return repr(name if isinstance(name, str | int | float | tuple) else str(name))


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _term(given: Input, symbols: list[str]) -> str:
    weight, source = given
    value = _expression(source, 0, symbols) if isinstance(source, Node) else symbols[source]
    return value if weight == 1 else f"{_number(weight)} * {value}"


def _expression(node: Node, bias: float, symbols: list[str]) -> str:
    terms = [_term(given, symbols) for given in node.inputs]
    if node.operation == "divide":
        total = f"divide({', '.join(terms)})"
    elif node.operation == "multiply":
        rest = zip(terms[1:], node.inputs[1:], strict=True)
        total = " * ".join(terms[:1] + [t if i.weight == 1 else f"({t})" for t, i in rest])
    else:
        total = (" + " if node.operation == "add" else " - ").join(terms)
    if bias or not terms:
        total += f" + {_number(bias)}" if terms else _number(bias)
    return f"sigmoid({total})".replace("+ -", "- ").replace("- -", "+ ")
