"""A network's structure: a tree of nodes for Python, and a flat program for C."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from antloci.core.types import FloatArray, IntArray

OPERATIONS = ("add", "subtract", "multiply", "divide")  # in the order of network.h


class Input(NamedTuple):
    """A weight on a variable, given by number, or on another node's output."""

    weight: float
    source: int | Node


class Node(NamedTuple):
    """The sigmoid of its weighted inputs, joined from left to right by its operation."""

    operation: str
    inputs: tuple[Input, ...]

    def walk(self) -> Iterator[Node]:
        """Yield every node after those that feed it, and so this one last."""
        for _, source in self.inputs:
            if isinstance(source, Node):
                yield from source.walk()
        yield self

    def variables(self) -> list[int]:
        """Return the distinct variables that reach this node, in rising order."""
        sources = (source for node in self.walk() for _, source in node.inputs)
        return sorted({source for source in sources if not isinstance(source, Node)})

    def changed(self, change: Callable[[Input], Input | None]) -> Node:
        """Change every input, from the leaves up. None removes it; a node left empty goes too."""
        inputs = []
        for weight, source in self.inputs:
            if isinstance(source, Node) and not (source := source.changed(change)).inputs:
                continue
            if kept := change(Input(weight, source)):
                inputs.append(kept)
        return Node(self.operation, tuple(inputs))


class Program(NamedTuple):
    """The arrays of network.h. The bias is added to the total of the last node."""

    operations: IntArray
    first_input: IntArray
    sources: IntArray
    weights: FloatArray
    bias: float

    @classmethod
    def of(cls, root: Node, bias: float) -> Program:
        """Flatten a tree, in the order of `Node.walk`."""
        operations: list[int] = []
        first_input = [0]
        sources: list[int] = []
        weights: list[float] = []

        def append(node: Node) -> int:
            own = [append(s) if isinstance(s, Node) else s for _, s in node.inputs]
            sources.extend(own)
            weights.extend([weight for weight, _ in node.inputs])
            operations.append(OPERATIONS.index(node.operation))
            first_input.append(len(sources))
            return -len(operations)

        append(root)
        return cls(
            np.array(operations, np.int32),
            np.array(first_input, np.int32),
            np.array(sources, np.int32),
            np.array(weights, np.float64),
            bias,
        )

    def root(self) -> Node:
        """Rebuild the tree."""
        nodes: list[Node] = []
        inputs = list(zip(self.weights.tolist(), self.sources.tolist(), strict=True))
        bounds = self.first_input.tolist()
        for operation, first, end in zip(
            self.operations.tolist(), bounds, bounds[1:], strict=False
        ):
            own = [Input(weight, s if s >= 0 else nodes[~s]) for weight, s in inputs[first:end]]
            nodes.append(Node(OPERATIONS[operation], tuple(own)))
        return nodes[-1]

    def variables(self) -> list[int]:
        """Return the distinct variables, in rising order."""
        return sorted({source for source in self.sources.tolist() if source >= 0})

    def reading(self, variables: list[int]) -> Program:
        """Number the variables by their places in a rising list."""
        places = np.searchsorted(variables, self.sources).astype(np.int32)
        return self._replace(sources=np.where(self.sources < 0, self.sources, places))
