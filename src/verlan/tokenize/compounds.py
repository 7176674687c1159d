"""Compounds: runs of words that the treebank makes one token, such as ``parce que``."""

from collections.abc import Iterable, Iterator

from verlan.document import Token
from verlan.tokenize.characters import lookup_form


class Compounds:
    def __init__(self, listed: Iterable[tuple[str, ...]]) -> None:
        self._listed = set(listed)

    def find(self, tokens: list[Token]) -> Iterator[tuple[int, int, str]]:
        keys = [lookup_form(token.text) for token in tokens] if self._listed else []
        for index in range(len(keys) - 1):
            if (keys[index], keys[index + 1]) in self._listed:
                keys[index + 1] = ""
                yield index, index + 2, "word"
