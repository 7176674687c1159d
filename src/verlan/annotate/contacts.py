"""Finds what leads to a person in a post: handles, addresses, links and telephone numbers.

The tokenizer must not swallow a word by mistake, so it cuts where it is in doubt. Here a doubt goes the other
way: ``@zoe.Martin`` may be a handle and the start of a sentence, but to keep ``Martin`` could leak a surname.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verlan.languages.shapes import Words
from verlan.languages.tables import Table
from verlan.tokenize import Tokenizer

KINDS = ("mention", "email", "url")

# A dot or a hyphen inside, a server after it as on Mastodon and Matrix; or Discord's name#1234.
_HANDLE = re.compile(
    r"@(?:\w'(?=\w\w))?\w++(?:[.@-]\w++|:(?=[\w-]{1,63}+\.\w)\w++)*+|(?<![\w.])[\w.]{2,32}+#\d{4}(?!\d)"
)
_LABEL = r"\w[\w-]{0,62}+"
_ENDING = r"(?:com|org|net|edu|gov|info|co|eu|fr|ch|uk|ie|(?-i:be|ca))\b"
"""The endings of domains that are unlikely to be the first word of the next sentence."""

_SPACES = r"\t \xa0\u2009\u202f"
_BETWEEN_DIGITS = rf"{_SPACES}._()/·•*‒–—−-"
_DATE = (
    r"\d\d?(?P<sign>[./-])\d\d?(?P=sign)(?:19|20)\d\d\b(?!(?P=sign))"
    r"|(?:19|20)\d\d-\d\d-\d\d\b|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d\b"
)
# Nine digits are the shortest national numbers. There is no longest, since two numbers may follow each other.
_TELEPHONE = re.compile(
    rf"""(?<![\d+])(?:
        (?P<date>{_DATE.replace(" ", "[ ]")})  # Matched so that a number after a date starts afresh.
      | 0\d(?::\d\d){{4}}
      | (?:0|\+[ ]?)\d(?:[,;|+~{_BETWEEN_DIGITS}]{{0,3}}\d){{7,}}  # No list of numbers starts so.
      | (?:\([ ]?)?\d(?:[{_BETWEEN_DIGITS}]{{0,3}}\d){{8,}}
      | \d{{3}},\d{{3}},\d{{4}}
      | [2-9]\d\d[-–]\d{{4}}(?<!00)(?!\d)  # A local number in North America, unless it is a round range.
    )""",
    re.VERBOSE,
)
_ROUND_AMOUNT = re.compile(rf"\+?[1-9]\d{{0,2}}([{_SPACES}.,])\d{{3}}(?:\1[0]{{3}})+")


class _AddressWords(Table):
    """A language's ``addresses.toml``: how people write an e-mail address so that robots miss it."""

    at: Words = ("at",)
    dot: Words = ("dot",)
    providers: Words = ("gmail", "hotmail", "icloud", "outlook", "protonmail", "yahoo")


class Contact(NamedTuple):
    start: int
    end: int
    kind: str
    """One of `KINDS`."""
    identity: str
    """The same for every way of writing it."""


class ContactFinder:
    """Works on the plain reading of a post, as `read_plainly` gives it."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        words, tables = tokenizer.language.read("addresses", _AddressWords), tokenizer.tables
        at, dot, provider = _any_of(words.at), _any_of(words.dot), _any_of(words.providers)
        marked_dot, spelled_dot = _bracketed(rf"\.|{dot}"), rf" (?:{dot}|\.) "
        self._dot = re.compile(f"{marked_dot}|{spelled_dot}", re.IGNORECASE)
        any_dot = rf"(?:\.|{marked_dot}|{spelled_dot})"
        # The part before the @ leaves out an elision or "RT" that is glued to it.
        first = rf"(?<!\w)(?!{_any_of(tables.elisions)}|{_any_of(tables.meta)}@)"
        part = r"\w[\w.+%-]{0,63}+(?:'\w[\w.+%-]{0,63}+)?(?<=\w)"
        plain_name = rf"{first}{part}(?:(?:{marked_dot}){part}){{0,3}}"
        spelled_name = rf"{first}{part}(?:{any_dot}{part}){{0,3}}"
        domain = rf"{_LABEL}(?:{any_dot}{_LABEL})(?:(?:\.|{marked_dot}){_LABEL}){{0,4}}"
        at_provider = rf"(?={provider}{any_dot}{_ENDING}){domain}"
        spelled_domain = rf"(?={_LABEL}(?!\.){any_dot}{_ENDING}){domain}"
        # A name, a separator and a domain. The less the separator looks like an @, the more the domain must
        # look like that of an address.
        forms = (
            (plain_name, "@", rf"{domain}|{_LABEL}"),
            (spelled_name, _bracketed(f"@|{at}"), rf"{domain}|{provider}\b"),
            (rf"{first}\w[\w.+%-]{{0,63}}?", rf"_{at}_|-{at}-", domain),
            (plain_name, " ?@ ", rf"(?={_LABEL}\.[a-z]{{2,3}}\b){domain}"),
            (spelled_name, rf" {at} | ?@ ", f"{at_provider}|{spelled_domain}"),
            (spelled_name, " @", at_provider),
        )
        self._addresses = [re.compile(f"({a})(?:{b})({c})", re.IGNORECASE) for a, b, c in forms]

    def __call__(self, text: str) -> list[Contact]:
        """In order. Those that overlap are one, known as the first and longest of them."""
        merged: list[Contact] = []
        for found in sorted(self._candidates(text), key=lambda found: (found.start, -found.end)):
            if not merged or found.start >= merged[-1].end:
                merged.append(found)
            elif found.end > (last := merged[-1]).end:
                rest = text[last.end : found.end].casefold()
                merged[-1] = last._replace(end=found.end, identity=last.identity + rest)
        return merged

    def _candidates(self, text: str) -> Iterator[Contact]:
        for pattern in self._addresses:
            for match in pattern.finditer(text):
                yield Contact(*match.span(), "email", self._dot.sub(".", "@".join(match.groups())).casefold())
        for match in _HANDLE.finditer(text):
            yield Contact(*match.span(), "mention", match[0].casefold())
        for sentence in self._tokenizer(text).sentences:
            for token in sentence.tokens:
                if token.kind in KINDS:
                    yield Contact(token.start, token.end, token.kind, token.text.casefold())


def telephone_digits(text: str) -> Iterator[list[int]]:
    """For each telephone number in a plain reading, where its digits are."""
    for match in _TELEPHONE.finditer(text):
        if not match["date"] and not _ROUND_AMOUNT.fullmatch(match[0]):
            yield [at for at in range(*match.span()) if text[at].isdecimal()]


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words))) or '(?!)'})"


def _bracketed(pattern: str) -> str:
    return rf" ?[(\[{{<] ?(?:{pattern}) ?[)\]}}>] ?"
