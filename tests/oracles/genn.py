"""Networks, read from their sentences and run one operation at a time."""

import re
from functools import reduce

import numpy as np

SIGNS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
OPERATIONS = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda a, b: np.where(b == 0, 1, a / np.where(b == 0, 1, b)),
}
EVOLVED_BIAS = -1e-4


def parse(sentence):
    """Return (operation, [(weight, source), ...]) for a sentence whose variables are x0, x1..."""
    words = re.findall(r"x\d+|[a-z]+|[\d.]+|[^\s,]", sentence)[::-1]

    def weight():
        word = words.pop()
        if word == "-":
            return -weight()
        if word != "(":
            return float(word)
        left, sign, right, _ = weight(), words.pop(), weight(), words.pop()
        return float(OPERATIONS[SIGNS[sign]](left, right))

    def source():
        word = words.pop()
        if word.startswith("x"):
            return int(word[1:])
        words.pop()
        inputs = []
        while words[-1] != ")":
            inputs.append((weight(), source()))
        words.pop()
        return word, inputs

    return source()


def variables(calls):
    """Return variables x samples: each SNP's two codings, with their means for missing calls."""
    rows = []
    for snp in calls.T:
        for coding in ([-1, 0, 1], [-1, 2, -1]):
            values = np.array(coding, float)[snp]
            rows.append(np.where(snp < 0, values[snp >= 0].mean().round(3), values))
    return np.array(rows)


def sigmoid(totals):
    return 1 / (1 + np.exp(-totals.clip(-30, 30)))


def total(node, values):
    """Return a node's total for every sample at once."""
    operation, inputs = node
    terms = [
        weight * (values[source] if isinstance(source, int) else sigmoid(total(source, values)))
        for weight, source in inputs
    ]
    return reduce(OPERATIONS[operation], terms)
