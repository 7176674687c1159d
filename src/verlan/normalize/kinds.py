"""The kinds of change, which are told apart by comparing the typed and the standard spelling."""

from verlan.normalize.orthography import STRETCHED, bare, squeezed
from verlan.normalize.speller import Source
from verlan.normalize.vocabulary import Facts


def change_kind(typed: str, text: str, sources: int, facts: Facts) -> str:
    """The name that `Change.kind` gives to reading `typed` as `text`."""
    text = text.lower().replace("_", " ")
    if bare(typed) == bare(text):
        if text.count("'") != typed.count("'"):
            return "apostrophe"
        if text.count(" ") != typed.count(" "):
            return "split" if text.count(" ") > typed.count(" ") else "join"
        return "accent"
    if squeezed(bare(typed)) == squeezed(bare(text)):
        return "stretching" if len(typed) > len(text) else "typo"
    if " " in typed:
        return "phrase"
    if STRETCHED.search(typed):
        return "stretching"
    if facts.status and len(typed) > 1 and len(text) - len(typed) < 3:
        return "homophone"
    if " " in text or "'" in text:
        return "contraction"
    if sources & (1 << Source.SOUND | 1 << Source.HABIT):
        return "phonetic"
    if len(text) - len(typed) > 1 or sources >> Source.CONSONANTS & 1:
        return "abbreviation"
    return "typo" if sources >> Source.EDIT & 1 else "phonetic"
