"""Stand-ins for handles, e-mail and web addresses, and telephone numbers. Plain names are not found."""

import hashlib
import hmac
from dataclasses import replace

from verlan.annotate.contacts import ContactFinder, telephone_digits
from verlan.annotate.documents import run_of
from verlan.annotate.draft import Draft, Run
from verlan.document.cleaning import clean
from verlan.tokenize import Tokenizer
from verlan.tokenize.characters import read_plainly

_STAND_INS = {"mention": "@user_{}", "email": "user_{}@example.org", "url": "https://example.org/{}"}
_FILLER = "_"
"""Where a treebank cuts an address into several tokens, the first gets the stand-in and the others this."""
_ROUNDS = 8
_KEYCAP, _INVISIBLE = "\u20e3", "\u200b"


class Pseudonyms:
    """With one key, a person always gets the same stand-in, and no one else does.

    A stand-in has a hexadecimal digit for every two bytes of the key, so it lasts as long as the project.
    With the 16 of a new project, the odds that two people in a million share one are 3 in 100 million.
    """

    def __init__(self, tokenizer: Tokenizer, key: bytes) -> None:
        self._find_contacts, self._key = ContactFinder(tokenizer), key

    def name(self, name: str) -> str:
        """A post's id would lead back to its author."""
        return self._digest(name).hex()[:12]

    def text(self, text: str) -> str:
        return "".join(self._disguised(text))

    def draft(self, draft: Draft) -> Draft:
        """The same annotation over the disguised text, token for token."""
        disguised = self._disguised(draft.text)
        text, done, runs = "", 0, []
        for run in draft.runs:
            tokens = []
            for token in run.tokens:
                new = "".join(disguised[token.start : token.end]).strip() or _FILLER
                text += "".join(disguised[done : token.start]) + new
                tokens.append(token._replace(start=len(text) - len(new), end=len(text)))
                done = token.end
            same = text[tokens[0].start :] == draft.text[run.start : run.end]
            moved = run._replace(tokens=tuple(tokens))
            runs.append(moved if same else _respelled(text, moved))
        return replace(draft, text=text + "".join(disguised[done:]), runs=tuple(runs))

    def _disguised(self, text: str) -> list[str]:
        """What takes the place of each character. HTML tags go: they split handles, and hold links."""
        post, characters = clean(text), [""] * len(text)
        for start, new in zip(post.starts, self._disguised_plain(post.text), strict=True):
            characters[start] = new
        return characters

    def _disguised_plain(self, text: str) -> list[str]:
        """What takes the place of each character: itself, another digit, a whole stand-in, or nothing."""
        plain, starts = read_plainly(text.replace(_KEYCAP, _INVISIBLE))  # A digit on a keycap is a digit.
        characters, origins = list(text), [*starts, len(text)]

        def put(start: int, end: int, new: str) -> None:
            start, end = origins[start], origins[end]
            characters[start:end] = [new, *[""] * (end - start - 1)]

        for places in telephone_digits(plain):
            for at, digit in zip(places, self._other_digits([int(plain[at]) for at in places]), strict=True):
                put(at, at + 1, str(digit))
        for start, end, kind, identity in self._find_contacts(plain):
            put(start, end, _STAND_INS[kind].format(self._digest(identity).hex()[: len(self._key) // 2]))
        return characters

    def _other_digits(self, digits: list[int]) -> list[int]:
        """A number of the same length. Its first digit stays, so that a French number still starts with 0.

        The others go through a Feistel network, which is a permutation: two numbers never give the same one.
        """
        middle = len(digits) // 2
        left, right = digits[1:middle], digits[middle:]
        for round in range(_ROUNDS):
            noise = hashlib.shake_256(self._digest(f"{round} {digits[0]} {right}")).digest(len(left))
            left, right = right, [(digit + byte) % 10 for digit, byte in zip(left, noise, strict=True)]
        return [digits[0], *left, *right]

    def _digest(self, text: str) -> bytes:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256")


def _respelled(text: str, run: Run) -> Run:
    """The standard form and the lemmas would give away what was typed."""
    typed = text[run.start : run.end]
    words = tuple(word._replace(text=typed, lemma=typed) for word in run.words)
    return run_of(text, run.tokens, typed, words)
