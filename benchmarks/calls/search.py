"""The searches that know no genetics, on cheap scores. The scale multiplies the items or points."""

from pathlib import Path

import numpy as np

from antloci import search

SUM = "<sum> ::= <gene> | <gene> + <sum>"


def jobs(folder: Path, scale: float):
    random = np.random.default_rng(21)
    items = round(10_000 * scale)
    cost, merit = (np.append(random.lognormal(size=items), 0) for _ in range(2))

    def colony():
        return search.AntColony(items, 10).run(lambda subsets: merit[subsets].sum(axis=1), seed=1)

    def objectives(subsets):
        return np.column_stack([cost[subsets].sum(axis=1), -merit[subsets].sum(axis=1)])

    def extinction():
        return search.ExtinctionSearch(items, 10).run(objectives, seed=1)

    genes = {"gene": [f"g{number}" for number in range(items)]}
    grammar = search.Grammar(SUM, genes)

    def evolution():
        return search.GrammaticalEvolution(grammar).run(lambda text: -abs(len(text) - 80), seed=1)

    for name, result, run in (
        ("AntColony", "ColonyResult", colony),
        ("ExtinctionSearch", "ExtinctionResult", extinction),
        ("GrammaticalEvolution", "EvolutionResult", evolution),
    ):
        yield f"`search.{name}.run`, 10,000 items", run
        yield f"`{result}.plot`, 10,000 items", run().plot
    genome = evolution().genome
    yield "`search.Grammar`, 10,000 items", lambda: search.Grammar(SUM, genes)
    yield "`search.Grammar.map`, 10,000 items", lambda: grammar.map(genome)
    yield (
        "`search.sample_subsets`, 1,000 of 10 among 10,000 items",
        lambda: search.sample_subsets(merit[:-1], 10, 1000, seed=1),
    )

    for columns, usual in ((2, 100_000), (3, 10_000)):
        points = random.normal(size=(round(usual * scale), columns)).round(3)
        for rank in (search.dominance_count, search.pareto_ranks, search.pareto_front):
            yield (
                f"`search.{rank.__name__}`, {usual:,} points x {columns}",
                lambda rank=rank, points=points: rank(points),
            )
