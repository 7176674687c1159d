"""The one spelling under which models know a word, however a post or a treebank writes it."""

import re
import unicodedata

from verlan.languages.styled import unstyled

_TYPOGRAPHY = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"'}
    | {"…": "...", "‐": "-", "‑": "-", "–": "--", "—": "--", "œ": "oe", "Œ": "Oe"}
    | dict.fromkeys(
        "\u00ad\u200b\u200c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
    )
)
# Unicode's stream-safe text has at most 30 combining marks in a row. To `re`, a mark is no letter.
_PILE = re.compile(r"([^\w\s]{31})")
_LONGEST_WHOLE = 500
_UNTOUCHED = re.compile(r"(?!'')[!-^a-~À-ÿ]*").fullmatch
"""Most words: Latin-1 letters and ASCII, without a space, an underscore or Penn's quotes."""


def composed(text: str) -> str:
    """Text in NFC. A pile of marks is taken in slices, since putting it in order takes quadratic time."""
    if len(text) <= _LONGEST_WHOLE or text.isascii():
        return unicodedata.normalize("NFC", text)
    return "".join([unicodedata.normalize("NFC", part) for part in _PILE.split(text)])


def canonical(word: str) -> str:
    """Fold what is only typography: ``aujourd’hui`` and Sequoia's ``aujourd'_hui`` give ``aujourd'hui``.

    Styled letters are made plain, accents composed, apostrophes and quotes made straight, and inner white
    space written ``_``. Letter case is kept.
    """
    if (word.isascii() and word.isalnum()) or _UNTOUCHED(word):
        return word
    if word in ("``", "''"):
        return '"'
    folded = "_".join(composed(unstyled(word)).translate(_TYPOGRAPHY).split())
    return folded.replace("'_", "'") or word
