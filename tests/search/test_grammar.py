import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from antloci import InputError
from antloci.search import Grammar
from tests.oracles.grammar import spell


@st.composite
def grammars(draw):
    """Each rule's first choice uses only later rules, so that every rule can end."""
    names = [f"<r{number}>" for number in range(draw(st.integers(1, 4)))]
    lists = {"<v>": [f"v{n};" for n in range(draw(st.sampled_from([1, 3, 256, 257, 5000])))]}
    rules = {}
    for place, name in enumerate(names):

        def choices(usable):
            return st.lists(st.sampled_from([*usable, "<v>", "a", "+"]), min_size=1, max_size=3)

        more = draw(st.sampled_from([0, 1, 2, 15, 16]))
        rules[name] = [draw(choices(names[place + 1 :]))]
        rules[name] += draw(st.lists(choices(names), min_size=more, max_size=more))
    return rules, lists


@settings(max_examples=100)
@given(grammars(), st.binary(max_size=60), st.integers(0, 3))
def test_mapping_agrees_with_the_oracle(grammar, genome, wraps):
    rules, lists = grammar
    text = "\n".join(
        f"{name} ::= " + " | ".join(map("".join, rule)) for name, rule in rules.items()
    )
    assert Grammar(text, lists).map(genome, wraps) == spell(rules, lists, genome, wraps)


@pytest.mark.parametrize("size", [200, 1500])
def test_random_codons_reach_every_variable_equally(size):
    grammar = Grammar("<row> ::= " + " ".join(["<v>"] * 5000), {"v": range(size)})
    genomes = np.random.default_rng(1).integers(256, size=(8, 15000))
    counts = Counter(word for genome in genomes for word in grammar.map(genome).split())
    assert len(counts) == size
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_the_last_of_a_million_variables_is_reachable():
    grammar = Grammar("<s> ::= <v>", {"v": range(10**6)})
    assert grammar.map((999_999).to_bytes(4, "big")) == "999999"


def test_comments_quotes_and_continued_rules():
    text = (
        '\ufeff# start\r\n<s> ::= <d>.<d> < 3  # why\r\n\r\n  | "a|#" \'"\' |\r\n ""\r\n<d> ::= 1|2'
    )
    grammar = pickle.loads(pickle.dumps(Grammar(text)))
    assert [grammar.map(g) for g in ([0, 0, 1], [1], [2])] == ["1.2 < 3", 'a|# "', ""]


def test_a_sentence_past_the_limit_is_invalid():
    doubling = [f"<r{n}> ::= <r{n + 1}><r{n + 1}>" for n in range(40)]
    assert Grammar("\n".join([*doubling, "<r40> ::= a"])).map([]) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: there is no rule"),
        ("<a> ::= x\n\n<b> = y", "line 3: expected"),
        ("<sum> ::= x\n | <summ>", "line 2: <summ> is not defined. Did you mean 'sum'"),
        ("<a> ::= x\n<a> ::= y", "line 2: <a> was defined on line 1"),
        ("<a> ::= x\n<b> ::= y | | z", "line 2: a choice is empty"),
        ("<a> ::=\n<b> ::= y", "line 1: a choice is empty"),
        ("<a> ::= <b>\n<b> ::= <b> x | <b>", "line 2: <b> can never end"),
        ('<a> ::= x\n | "y', "line 2: a quote is not closed"),
        ("<a> ::= x <b> ::= y", "line 1: begin each rule on a new line"),
        ("<a> ::= x | <a x", "line 1: <a lacks"),
        ("<a> ::= x\n<v> ::= y", "line 2: <v> is also given as a list"),
    ],
)
def test_a_bad_grammar_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        Grammar(text, {"v": "xy"})


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["<a>", "<b>", "::=", "\n<b> ::=", *"|\n \"'#<x"]), max_size=12))
def test_any_text_gives_a_grammar_or_an_error_with_a_line(pieces):
    try:
        grammar = Grammar("<a> ::= " + "".join(pieces))
    except InputError as error:
        assert str(error).startswith("Grammar, line ")
    else:
        assert isinstance(grammar.map(range(9)), str | None)


@pytest.mark.parametrize("genome", [[256], [-1], [0.5], [[1]], "text", [np.nan], [0] * 20000])
def test_a_bad_genome_is_refused(genome):
    with pytest.raises(InputError, match="genome"):
        Grammar("<a> ::= x | y").map(genome)
