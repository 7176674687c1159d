"""Stand-ins for handles, e-mail and web addresses, and telephone numbers. Plain names are not found."""

import hmac
import re
from dataclasses import replace
from itertools import chain, cycle

from verlan.annotate.documents import run_of
from verlan.annotate.draft import Draft, Run
from verlan.tokenize import Tokenizer

_STAND_INS = {"mention": "@user_{}", "email": "user_{}@example.org", "url": "https://example.org/{}"}
_AMOUNT = re.compile(
    r"[1-9]\d{0,2}([ \u00a0\u202f.])\d00(?:\1[0]{3})+|[1-9]\d{0,2}([ \u00a0\u202f.])\d{3}(?:\2[0]{3})+"
)
_DATE = (
    r"\d\d?(?P<sign>[./-])\d\d?(?P=sign)(?:19|20)\d\d\b(?!(?P=sign))"
    r"|(?:19|20)\d\d-\d\d-\d\d\b|(?:19|20)\d\d ?- ?(?:19|20)\d\d\b"
)
_TELEPHONE = re.compile(
    rf"(?<![\d+])(?:(?P<date>{_DATE})|(?:\+ ?|\( ?)?\d(?:[ \u00a0\u202f._()/-]{{0,3}}\d){{8,}})"
)
"""From 9 digits, the shortest national numbers, with no end, since two numbers may follow one another.

A date is matched too, so that a number after it starts afresh.
"""


class Pseudonyms:
    """With one key, the same person always gets the same stand-in, so that conversations can be followed."""

    def __init__(self, tokenizer: Tokenizer, key: bytes) -> None:
        self._tokenizer, self._key = tokenizer, key

    def name(self, name: str) -> str:
        """A post's id would lead back to its author."""
        return self._digest(name).hex()[:12]

    def text(self, text: str) -> str:
        return _TELEPHONE.sub(self._telephone, self._entities(text))

    def draft(self, draft: Draft) -> Draft:
        """The same annotation over the disguised text, token for token."""
        masked = _TELEPHONE.sub(self._telephone, draft.text)  # of the same length, so that offsets hold
        text, done, runs = "", 0, []
        for run in draft.runs:
            tokens = []
            for token in run.tokens:
                typed = draft.text[token.start : token.end]
                new = self._entities(typed)
                new = masked[token.start : token.end] if new == typed else new
                text += self.text(draft.text[done : token.start]) + new
                tokens.append(token._replace(start=len(text) - len(new), end=len(text)))
                done = token.end
            same = text[tokens[0].start :] == draft.text[run.start : run.end]
            moved = run._replace(tokens=tuple(tokens))
            runs.append(moved if same else _respelled(text, moved))
        return replace(draft, text=text + self.text(draft.text[done:]), runs=tuple(runs))

    def _entities(self, text: str) -> str:
        for sentence in reversed(self._tokenizer(text).sentences):
            for token in reversed(sentence.tokens):
                if token.kind in _STAND_INS:
                    stand_in = _STAND_INS[token.kind].format(self._digest(token.text.casefold()).hex()[:8])
                    text = text[: token.start] + stand_in + text[token.end :]
        return text

    def _telephone(self, match: re.Match[str]) -> str:
        """Other digits in the same layout, after the first two, which tell only a country or a network."""
        if match["date"] or _AMOUNT.fullmatch(match[0]):
            return match[0]
        digits = re.findall(r"\d", match[0])
        others = chain(digits[:2], (str(byte % 10) for byte in cycle(self._digest("".join(digits)))))
        return re.sub(r"\d", lambda _: next(others), match[0])

    def _digest(self, text: str) -> bytes:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256")


def _respelled(text: str, run: Run) -> Run:
    """The standard form and the lemmas would give away what was typed."""
    typed = text[run.start : run.end]
    words = tuple(word._replace(text=typed, lemma=typed) for word in run.words)
    return run_of(text, run.tokens, typed, words)
