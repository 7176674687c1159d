"""Lefff and Lexique, as the entries of a lexicon with FTB-UC tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from verlan.formats.files import read_lines
from verlan.languages.lexicon import Entry

_LEFFF_TAGS = {
    "nc": "NC",
    "np": "NPP",
    "adj": "ADJ",
    "prep": "P",
    "det": "DET",
    "coo": "CC",
    "pres": "I",
    "etr": "ET",
    "pro": "PRO",
    "ce": "PRO",
    "caimp": "PRO",
    "prel": "PROREL",
    "pri": "PROWH",
    "csu": "CS",
    "que": "CS",
    **dict.fromkeys(("adv", "advneg", "clneg", "que_restr"), "ADV"),
    **dict.fromkeys(("cln", "ilimp"), "CLS"),
    **dict.fromkeys(("cla", "cld", "cll", "clg"), "CLO"),
    **dict.fromkeys(("clr", "clar", "cldr"), "CLR"),
    **dict.fromkeys(("adjPref", "advPref"), "PREF"),
    **dict.fromkeys(("poncts", "ponctw", "parento", "parentf"), "PONCT"),
}
_LEFFF_MOODS = dict.fromkeys("PIJFC", "V") | {
    "S": "VS",
    "T": "VS",
    "Y": "VIMP",
    "W": "VINF",
    "G": "VPR",
    "K": "VPP",
}
_ONLY_IN_LEFFF_2010 = ("P+D", "P+PRO", "ADVWH", "DETWH", "ADJWH")
_LEXIQUE_TAGS = {"NOM": "NC", "ADJ": "ADJ", "ADV": "ADV", "VER": "V", "AUX": "V", "ONO": "I", "PRE": "P"}


def entries(lefff: Path, lefff_2010: Path, lexique: Path) -> list[Entry]:
    """Lefff and the words that only Lexique has, each word's commonest tag first by Lexique's counts."""
    lemmas: Counter[str] = Counter()
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    found = list(_lefff_entries(lefff, lefff_2010))
    listed = {entry.word for entry in found}
    for line in islice(read_lines(lexique, encoding="latin-1"), 1, None):
        word, _, lemma, category, gender, number, _, _, films, books = line.split("\t")[:10]
        frequency = 1 + round(100 * (float(films.replace(",", ".")) + float(books.replace(",", "."))))
        lemmas[lemma] += frequency
        if tag := _LEXIQUE_TAGS.get(category):
            uses[word][tag] += frequency
            if word not in listed and tag != "V" and word.isalpha():
                found.append(Entry(word, tag, lemma, gender + number))

    def share(entry: Entry) -> float:
        counts = uses.get(entry.word)
        return counts["V" if entry.tag.startswith("V") else entry.tag] / counts.total() if counts else 0

    # The commoner lemma comes first too: "suis" is "être" before it is "suivre".
    return sorted(found, key=lambda entry: (-share(entry), -lemmas[entry.lemma]))


def _lefff_entries(lefff: Path, lefff_2010: Path) -> Iterator[Entry]:
    """Lefff 3.4 with FTB-UC tags, then what only Lefff 2010 has: contractions and question words."""
    listed = set()
    for line in read_lines(lefff):
        word, category, lemma, code = line.split("\t")
        word, inflection = word.replace("-_", "-"), code.partition("_")[0].lstrip("PIJFCSTYWGKe")
        if category in ("v", "auxAvoir", "auxEtre"):
            tags = [_LEFFF_MOODS[mood] for mood in code if mood in _LEFFF_MOODS]
            inflection = inflection if category == "v" else category
        else:
            tags = [_LEFFF_TAGS[category]] if category in _LEFFF_TAGS else []
        if category == "adj" and code.startswith(("K", "G")):  # Lefff files participles under their verb.
            lemma, inflection = word if code == "Km" else re.sub(r"(?<=[éiutsn])e?s?$", "", word), code
        if "_" not in word:
            listed.add(word)
            yield from (Entry(word, tag, _lefff_lemma(word, lemma), inflection) for tag in tags)
    for line in read_lines(lefff_2010):
        word, *cells = line.rstrip("\t").split("\t")
        for lemma, tag in zip(cells[::2], cells[1::2], strict=False):
            if (word not in listed or tag in _ONLY_IN_LEFFF_2010) and "_" not in word:
                yield Entry(word, tag, _lefff_lemma(word, lemma))


def _lefff_lemma(word: str, lemma: str) -> str:
    """Lefff gives clitics their category as a lemma, and marks question words with "?"."""
    is_code = "_" in lemma or _LEFFF_TAGS.get(lemma, "").startswith("CL")
    return word.removeprefix("-t-").lstrip("-") if is_code else lemma.rstrip("?") or word
