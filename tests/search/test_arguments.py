import numpy as np
import pytest

from antloci import search

TEXT, LISTS = "<sum> ::= <gene> | <gene>+<sum>", {"gene": ["a", "b"]}


def total(subsets):
    return subsets.sum(axis=1)


def both_ends(subsets):
    return subsets[:, [0, -1]]


def test_the_colony_refuses_junk(refuses_junk):
    # What a user's own build function raises is passed on as it is.
    refuses_junk(search.AntColony, 4, 2, 3, then=lambda made: made.build or made.run(total, 2))
    refuses_junk(search.AntColony, 4, 2, costs=np.ones(4), max_cost=2)
    refuses_junk(search.AntColony(4, 2, 3).run, total, 2)
    refuses_junk(search.sample_subsets, [1, 2, 3], 2, 2)


def test_the_extinction_search_refuses_junk(refuses_junk):
    refuses_junk(search.ExtinctionSearch, 4, 2, 3, then=lambda made: made.run(both_ends, 2))
    refuses_junk(search.ExtinctionSearch(4, 2, 3).run, both_ends, 2)


@pytest.mark.parametrize("name", ["dominance_count", "pareto_front", "pareto_ranks"])
def test_the_rankings_refuse_junk(refuses_junk, name):
    refuses_junk(getattr(search, name), [[1, 2], [2, 1]])


def test_grammars_and_their_evolution_refuse_junk(refuses_junk):
    grammar = search.Grammar(TEXT, LISTS)
    refuses_junk(search.Grammar, TEXT, LISTS)
    refuses_junk(grammar.map, [0, 0, 1])
    refuses_junk(search.GrammaticalEvolution, grammar, 4, then=lambda made: made.run(len, 1))
    refuses_junk(search.GrammaticalEvolution(grammar, 4).run, len, 1)
