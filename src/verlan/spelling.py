"""The one spelling under which models know a word, however a post or a treebank writes it."""

import unicodedata

_TYPOGRAPHY = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"'}
    | {"…": "...", "‐": "-", "‑": "-", "–": "--", "—": "--", "œ": "oe", "Œ": "Oe"}
    | dict.fromkeys(
        "\u00ad\u200b\u200c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
    )
)


def canonical(word: str) -> str:
    """Fold what is only typography: ``aujourd’hui`` and Sequoia's ``aujourd'_hui`` give ``aujourd'hui``.

    Accents are composed, apostrophes and quotes made straight, and inner white space written ``_``.
    Letter case is kept.
    """
    if word.isascii() and word.isalnum():
        return word
    if word in ("``", "''"):
        return '"'
    folded = "_".join(unicodedata.normalize("NFC", word).translate(_TYPOGRAPHY).split())
    return folded.replace("'_", "'") or word
