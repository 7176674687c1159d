"""The lexemes of a search pattern, and the tests that its words and regular expressions stand for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import NamedTuple

import regex

from verlan.errors import InputError
from verlan.tree import escape_leaf
from verlan.treebank.pattern_parts import LABELS, Test

MAX_CHARACTERS = 100_000
MAX_REPEATS = 100_000
"""Of ``{n}`` in a regular expression, those of its groups multiplied. Compiling it writes each one out."""
VALUES = ("word", "quoted", "regex")
"""The kinds of lexeme that give a value."""

_REGEX_SECONDS = 2.0
_REPEAT = regex.compile(r"(\)?)\s*+\{\s*+0*+([1-9][0-9]{0,9})")
_PLAIN_WORDS = regex.compile(r"/\w+(\|\w+)*/")


class Lexeme(NamedTuple):
    kind: str
    text: str
    column: int

    def error(self, cause: str) -> InputError:
        return InputError(f"pattern, column {self.column}: {cause}")


def lexer(*, word: str, operator: str = "(?!)") -> regex.Pattern[str]:
    """What cuts a notation with these words and operators."""
    return regex.compile(
        rf'(?P<regex>/(?:\\.|[^\\/])*+/i?(?!\w))|(?P<quoted>"(?:\\.|[^\\"])*+")'
        rf"|(?P<operator>{operator})|(?P<word>{word})|(?P<sign>\S)"
    )


_BETWEEN_BRACES = lexer(word=r'[^\s{};|:!"/]+')


def lexemes_of(text: str, notation: regex.Pattern[str]) -> Iterator[Lexeme]:
    """The lexemes, then one of kind ``end``. Between braces, the signs of relations are ordinary letters."""
    if len(text) > MAX_CHARACTERS:
        raise Lexeme("", "", MAX_CHARACTERS + 1).error(f"over the limit of {MAX_CHARACTERS:,} characters")
    position = braces = 0
    while found := (_BETWEEN_BRACES if braces > 0 else notation).search(text, position):
        lexeme = Lexeme(found.lastgroup or "", found[0], found.start() + 1)
        if lexeme.text in ("/", '"'):
            raise lexeme.error(f"this {lexeme.text} is never closed")
        yield lexeme
        position, braces = found.end(), braces + (lexeme.text == "{") - (lexeme.text == "}")
    yield Lexeme("end", "", len(text) + 1)


def storable(text: str) -> str:
    """Half a surrogate pair, which JSON can hold and Arrow cannot, as its escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def values_test(attribute: str, lexemes: Sequence[Lexeme], *, negated: bool = False) -> Test:
    """As in Tregex, an expression is found anywhere in a label; as in Semgrex, it is a word's whole value."""
    is_label = attribute in LABELS
    literals, expressions = [], []
    for lexeme in lexemes:
        if lexeme.kind == "word":
            literals.append(lexeme.text)
        elif lexeme.kind == "quoted":
            literals.append(regex.sub(r"\\(.)", r"\1", lexeme.text[1:-1]))
            if not literals[-1].strip():
                raise lexeme.error("nothing can match this: no word or label is empty")
        elif not is_label and _PLAIN_WORDS.fullmatch(lexeme.text):  # Only literals narrow a search.
            literals += lexeme.text[1:-1].split("|")
        else:
            expressions.append(_expression(lexeme, whole=not is_label))
    stored = frozenset(storable(escape_leaf(one) if is_label else "_".join(one.split())) for one in literals)
    written = "|".join(lexeme.text for lexeme in lexemes)
    return Test(attribute, stored, tuple(expressions), written, lexemes[0].column, negated)


def _expression(lexeme: Lexeme, *, whole: bool) -> Callable[[str], bool]:
    body, _, flags = lexeme.text[1:].rpartition("/")
    repeats = [(bool(of_group), int(count)) for of_group, count in _REPEAT.findall(body)]
    largest = max((count for of_group, count in repeats if not of_group), default=1)
    if largest * prod(count for of_group, count in repeats if of_group) > MAX_REPEATS:
        raise lexeme.error(f"this regular expression repeats more than the limit of {MAX_REPEATS:,} times")
    try:
        compiled = regex.compile(body, regex.IGNORECASE if flags else 0)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise lexeme.error(f"bad regular expression ({error})") from None
    find = compiled.fullmatch if whole else compiled.search

    def fits(value: str) -> bool:
        try:
            return find(value, timeout=_REGEX_SECONDS) is not None
        except (TimeoutError, MemoryError):
            raise lexeme.error(f"this regular expression backtracks without end on {value[:40]!r}") from None

    return fits
