import math
import pickle

import numpy as np
import pytest

from antloci import InputError
from antloci._kernels.base import Context
from antloci._kernels.grammar import PythonScore
from antloci.search import Grammar, GrammaticalEvolution

TARGET = "gattacagatta"
STRAND = f"<strand> ::= {'<base>' * len(TARGET)}\n<base> ::= a | c | g | t"
TREES = "<tree> ::= x | (<tree><tree>)"


def matches(text):
    return sum(a == b for a, b in zip(text, TARGET, strict=True))


def sentences_of(search, generations=0, **options):
    seen = []
    search.run(lambda text: seen.append(text) or 0, generations, seed=1, **options)
    return seen


@pytest.mark.parametrize("selection", ["tournament", "rank", "roulette"])
def test_selection_reaches_what_random_search_does_not(selection):
    options = {"selection": selection, "min_size": 12, "max_size": 12}
    evolved = GrammaticalEvolution(STRAND, **options).run(matches, seed=1)
    control = GrammaticalEvolution(STRAND, random_search=True, **options).run(matches, seed=1)
    assert evolved.best == TARGET == Grammar(STRAND).map(evolved.genome)
    assert control.score < 12
    assert control.history["mean_fitness"].mean() == pytest.approx(3, abs=0.1)


def test_uniform_selection_only_keeps_the_best():
    history = GrammaticalEvolution(STRAND, selection="uniform").run(matches, 20, seed=1).history
    assert history["best_fitness"].is_monotonic_increasing
    assert history["mean_fitness"].max() < 4.5


def test_without_crossover_and_mutation_nothing_new_appears():
    still = GrammaticalEvolution(STRAND, crossover=0, mutation=0)
    assert sentences_of(still, 10) == sentences_of(still, 0)


def test_islands_pass_on_their_best_every_25_generations():
    search = GrammaticalEvolution(STRAND, 6, islands=5, crossover=0, mutation=0, tournament=6)
    history = search.run(matches, 45, seed=1).history
    lag = history["best_fitness"] - history["mean_fitness"]
    assert lag[20] == pytest.approx(lag[25]) and lag[25] > 0.1
    assert lag[26] < lag[25] and lag[45] == pytest.approx(0)


def test_first_genomes_are_valid_and_of_every_depth_up_to_the_limit():
    search = GrammaticalEvolution(TREES, 500, depth=5)
    depths = {
        np.cumsum([{"(": 1, ")": -1}.get(c, 0) for c in s]).max() for s in sentences_of(search)
    }
    assert depths == {0, 1, 2, 3, 4}
    assert search.run(len, 0, seed=1).history.loc[0, "valid"] == 1


def test_genomes_stay_within_their_limits():
    result = GrammaticalEvolution(TREES, min_size=9, max_size=21, wraps=0).run(len, seed=1)
    assert result.history["total_size"].between(9, 21).all()
    assert result.history.loc[0, "valid"] == 1
    assert result.best.count("x") == 11  # A tree of 11 leaves takes 21 choices.


def test_favoured_items_fill_the_first_genomes():
    grammar = Grammar("<s> ::= <v> <v> <v>", {"v": range(10000)})
    first, second, third = sentences_of(GrammaticalEvolution(grammar, 3), favour=[[7], [8, 9]])
    assert first == "7 7 7" and set(second.split()) <= {"8", "9"}
    assert not set(third.split()) & {"7", "8", "9"}


def test_occurrences_count_every_terminal_of_every_genome():
    context = Context()
    search = GrammaticalEvolution(STRAND, 50, islands=2)
    evolved = search.search(context, PythonScore(context, lambda t: t.count(0)), 5, 1, (), True)
    assert (evolved.occurrences.sum(axis=1) == 100 * 12).all()
    assert evolved.occurrences[:, 0] / 100 == pytest.approx(evolved.history[:, 1])


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf, 10**400])
def test_a_score_that_is_not_finite_never_wins(bad):
    result = GrammaticalEvolution(STRAND).run(lambda s: bad if "a" in s[:2] else matches(s), seed=1)
    assert "a" not in result.best[:2] and result.score <= 11


def test_each_sentence_is_scored_once_and_results_pickle():
    seen = sentences_of(GrammaticalEvolution("<s> ::= a | b | c"), 5)
    assert sorted(seen) == ["a", "b", "c"]
    result = pickle.loads(pickle.dumps(GrammaticalEvolution(STRAND).run(matches, 3, seed=1)))
    assert result.table.iloc[0].tolist() == [result.best, matches(result.best)]
    assert len(result.plot().axes) == 2 and result.best in repr(result)


def test_an_error_in_the_score_comes_through():
    with pytest.raises(ZeroDivisionError):
        GrammaticalEvolution(STRAND).run(lambda text: 1 / 0, 10**6)
    with pytest.raises(InputError, match="must return a number"):
        GrammaticalEvolution(STRAND).run(lambda text: None)
    with pytest.raises(InputError, match="max_size"):
        GrammaticalEvolution(STRAND, min_size=1, max_size=5).run(matches)


@pytest.mark.parametrize(
    "option",
    [{"population": 1}, {"mutation": 2}, {"selection": "best"}, {"min_size": 2000}, {"wraps": -1}],
)
def test_bad_options_are_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        GrammaticalEvolution(STRAND, **option)


def test_sets_of_items_give_the_result_of_their_sorted_lists():
    """A set's own order of strings differs between processes."""
    genes = [f"g{number:02}" for number in range(40)]

    def sentences(kind):
        grammar = Grammar("<pair> ::= <gene> <gene>", {"gene": kind(genes)})
        result = GrammaticalEvolution(grammar, 10).run(
            len, 0, favour=[kind(genes[:20])] * 5, seed=1
        )
        return result.table["sentence"].tolist()

    assert sentences(set) == sentences(list)
