"""Grammars in Backus-Naur form, and the sentences that genomes spell in them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from antloci._kernels import grammar as kernels
from antloci.core.checks import check_count, check_floats
from antloci.core.errors import InputError, suggestion
from antloci.core.types import IntArray

MAX_RULES = 1000
MAX_WRAPS = 100
HEAD = re.compile(r"\s*<([\w-]+)>\s*::=")
PIECE = re.compile(
    r"""<(?P<rule>[\w-]+)> | "(?P<quoted>[^"]*)" | '(?P<single>[^']*)' | (?P<bar>\|)
    | (?P<comment>\#.*) | (?P<stray>["']|::=) | (?P<space>\s+) | (?P<word>[\w.]+|.)""",
    re.VERBOSE,
)


class Symbol(NamedTuple):
    """A terminal's text, or a rule's name."""

    text: str
    is_rule: bool
    line: int


class Tables(NamedTuple):
    """A grammar as the arrays of antloci/evolution.h."""

    n_terminals: int
    first_production: IntArray
    first_symbol: IntArray
    symbols: IntArray
    lists: IntArray


@dataclass
class _Rule:
    line: int
    productions: list[list[Symbol]] = field(default_factory=list)


class Grammar:
    """A context-free grammar. Its first rule is the start.

    Parameters
    ----------
    text
        Rules such as ``<sum> ::= <term> | <term> + <sum>``. A rule may go on over lines that begin
        with ``|``. Other text stands for itself, inner spaces included; put ``|``, ``#`` and quote
        marks in quotes, and write ``""`` for nothing. ``#`` begins a comment.
    lists
        More rules, by name, that each pick one item of a sequence. Every item is equally likely,
        even among millions.
    ignore
        Terminals to leave out of sentences, such as a space that only helps the reader.

    Attributes
    ----------
    words
        The terminals in the text, each with the line where it first occurs. They are numbered from
        0, and the items of the lists follow them.

    Examples
    --------
    >>> grammar = Grammar("<sum> ::= <gene> | <gene> + <sum>", {"gene": ["a", "b", "c"]})
    >>> grammar.map([1, 0, 2, 0, 0, 0])
    'c + a'
    """

    def __init__(
        self,
        text: str,
        lists: Mapping[str, Sequence[object]] | None = None,
        *,
        ignore: Collection[str] = (),
    ) -> None:
        if not isinstance(text, str):
            raise InputError(f"A grammar must be text, not {type(text).__name__}.")
        try:
            unspoken = {"", *ignore}
        except TypeError:
            raise InputError("ignore must be a list of terminals.") from None
        self.text = text
        self.lists = _check_lists({} if lists is None else lists)
        rules = _read_rules(text)
        _check_names(rules, self.lists)
        _check_endings(rules)

        numbers = {name: number for number, name in enumerate([*rules, *self.lists])}
        productions = [
            [symbol for symbol in production if symbol.is_rule or symbol.text not in unspoken]
            for rule in rules.values()
            for production in rule.productions
        ]
        symbols = [symbol for production in productions for symbol in production]
        self.words: dict[str, int] = {}
        for symbol in symbols:
            if not symbol.is_rule:
                self.words.setdefault(symbol.text, symbol.line)
        terminals = {word: number for number, word in enumerate(self.words)}
        sizes = [len(items) for items in self.lists.values()]
        starts = len(self.words) + _offsets(sizes)
        written = [len(rule.productions) for rule in rules.values()]
        self.tables = Tables(
            int(starts[-1]),
            _offsets(written + [0] * len(sizes)),
            _offsets(map(len, productions)),
            np.array([~numbers[s.text] if s.is_rule else terminals[s.text] for s in symbols], "i4"),
            np.array([(0, 0)] * len(rules) + list(zip(starts[:-1], sizes, strict=True)), "i4"),
        )

    def terminals(self) -> list[str]:
        """Return the text of every terminal, by number."""
        return [*self.words, *(str(item) for items in self.lists.values() for item in items)]

    def map(self, genome: ArrayLike | bytes, wraps: int = 2) -> str | None:
        """Return the sentence that codons from 0 to 255 spell, or None if they run out.

        The genome is read again from its start up to `wraps` times.
        """
        codons = check_floats(
            "genome", list(genome) if isinstance(genome, bytes) else genome, (None,)
        )
        if len(codons) > kernels.MAX_CODONS or not np.isin(codons, range(256)).all():
            raise InputError(
                f"A genome must be at most {kernels.MAX_CODONS:,} whole numbers from 0 to 255."
            )
        spelt, _ = kernels.map_genome(
            self.tables, codons.astype(np.uint8), check_count("wraps", wraps, 0, MAX_WRAPS)
        )
        if spelt is None:
            return None
        words = list(self.words)
        return "".join(words[n] if n < len(words) else self._item(n - len(words)) for n in spelt)

    def _item(self, place: int) -> str:
        for items in self.lists.values():
            if place < len(items):
                break
            place -= len(items)
        return str(items[place])

    def __repr__(self) -> str:
        listed = ", ".join(f"<{name}> of {len(items):,}" for name, items in self.lists.items())
        return f"Grammar({self.text!r}{', ' if listed else ''}{listed})"


def fault(line: int, problem: str) -> InputError:
    """Return the error for something that is wrong on a line of a grammar."""
    return InputError(f"Grammar, line {line}: {problem}")


def in_fixed_order(items: Iterable[object]) -> list[object]:
    """List the items. A set is sorted, since its own order changes from one process to the next."""
    return sorted(items, key=str) if isinstance(items, Set) else list(items)


def _offsets(sizes: Iterable[int]) -> IntArray:
    return np.cumsum([0, *sizes], dtype=np.int32)


def _check_lists(lists: Mapping[str, Sequence[object]]) -> dict[str, Sequence[object]]:
    if not isinstance(lists, Mapping):
        raise InputError("lists must map the name of each rule to its items.")
    checked: dict[str, Sequence[object]] = {}
    for name, items in lists.items():
        if not isinstance(items, Collection) or not len(items):
            raise InputError(f"The list {name!r} must be a sequence of at least one item.")
        checked[str(name).strip("<>")] = (
            items if isinstance(items, range) else in_fixed_order(items)
        )
    if len(checked) > MAX_RULES or sum(map(len, checked.values())) > kernels.MAX_CHOICES:
        raise InputError(
            f"A grammar can have {MAX_RULES:,} lists, of {kernels.MAX_CHOICES:,} items in all."
        )
    return checked


def _read_rules(text: str) -> dict[str, _Rule]:
    rules: dict[str, _Rule] = {}
    rule, is_open = None, False  # A rule is open after "::=" or "|", until its choice is given.
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if head := HEAD.match(line):
            if head[1] in rules:
                raise fault(number, f"<{head[1]}> was defined on line {rules[head[1]].line}.")
            if len(rules) == MAX_RULES:
                raise fault(number, f"a grammar can have at most {MAX_RULES:,} rules.")
            rule = rules[head[1]] = _Rule(number, [[Symbol(" ", False, number)]])
            line = line[head.end() :]
        elif rule is None or not (is_open or line.lstrip().startswith("|")):
            raise fault(number, "expected '<name> ::= ...', or '|' and a further choice.")
        _read_choices(line, number, rule.productions)
        is_open = all(symbol.text == " " for symbol in rule.productions[-1])
    if not rules:
        raise fault(1, "there is no rule. Write one as '<name> ::= choice | choice'.")
    for rule in rules.values():
        rule.productions = [_trimmed(production) for production in rule.productions]
    return rules


def _read_choices(line: str, number: int, productions: list[list[Symbol]]) -> None:
    """Each choice begins with a space, which keeps its line even if nothing follows."""
    for piece in PIECE.finditer(line):
        kind = str(piece.lastgroup)
        if kind == "stray":
            problem = (
                "begin each rule on a new line" if piece[0] == "::=" else "a quote is not closed"
            )
            raise fault(number, problem + ".")
        if kind == "bar":
            productions.append([Symbol(" ", False, number)])
        elif kind == "space":
            productions[-1].append(Symbol(" ", False, number))
        elif kind in ("quoted", "single"):
            # Empty terminals on both sides keep a quoted space from being trimmed.
            productions[-1] += [Symbol(text, False, number) for text in ("", piece[kind], "")]
        elif kind != "comment":
            productions[-1].append(Symbol(piece[kind], kind == "rule", number))


def _trimmed(production: list[Symbol]) -> list[Symbol]:
    solid = [place for place, symbol in enumerate(production) if symbol.text != " "]
    if not solid:
        raise fault(production[0].line, 'a choice is empty. Write "" if that is meant.')
    return production[solid[0] : solid[-1] + 1]


def _check_names(rules: dict[str, _Rule], lists: Collection[str]) -> None:
    names = {*rules, *lists}
    for name, rule in rules.items():
        if name in lists:
            raise fault(rule.line, f"<{name}> is also given as a list. Remove one of the two.")
        for production in rule.productions:
            for before, symbol in zip([None, *production], production, strict=False):
                if symbol.is_rule and symbol.text not in names:
                    advice = suggestion(symbol.text, sorted(names))
                    raise fault(symbol.line, f"<{symbol.text}> is not defined. {advice}")
                if before and before.text == "<" and not symbol.is_rule and symbol.text in names:
                    raise fault(symbol.line, f"<{symbol.text} lacks its '>'.")


def _check_endings(rules: dict[str, _Rule]) -> None:
    endless = {
        name: [{symbol.text for symbol in choice if symbol.is_rule} for choice in rule.productions]
        for name, rule in rules.items()
    }
    while ending := [
        name for name, choices in endless.items() if any(map(endless.keys().isdisjoint, choices))
    ]:
        for name in ending:
            del endless[name]
    if endless:
        # Follow the blame to a rule that is itself in a loop.
        name, visited = next(iter(endless)), set()
        while name not in visited:
            visited.add(name)
            name = min(endless[name][0] & endless.keys())
        raise fault(
            rules[name].line, f"<{name}> can never end. Give it a choice that does not recurse."
        )
