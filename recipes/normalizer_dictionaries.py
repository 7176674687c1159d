"""The public dictionaries of each language, reduced to what the normaliser needs."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from verlan.formats.conllu import read_conllu
from verlan.normalize.orthography import lookup_key, squeezed


@dataclass
class Dictionary:
    lemmas: dict[str, str]
    """Each ordinary word, with one of its lemmas."""
    names: dict[str, str]
    """Names by their lower case."""
    classes: dict[str, str]
    """Words of one class fit the same places: a part of speech, with gender, number and person."""
    sounds: dict[str, set[str]]
    """Pronunciations in the alphabet of the language's ``normalize.toml``."""
    coarsen: Callable[[str], str]
    """From a class to a broader one."""
    skipped: set[str]
    """Words that come between those that agree, such as a subject and its verb."""
    eliding: set[str]
    """Words whose form depends on the sound after them."""


_LEXIQUE_SOUNDS = str.maketrans("yuOE2951@§j8wZG", "uUoeeeIIAOiuUjg")
_LEFFF_CATEGORIES = {"nc": "NOM", "adj": "ADJ", "v": "VER", "adv": "ADV"}
_CMU_SOUNDS = {
    "ER": "ar",
    "CH": "S",
    "SH": "S",
    "ZH": "S",
    "TH": "T",
    "DH": "T",
    "NG": "N",
    "JH": "j",
    "Z": "s",
}
_MAIN_READING = 0.12
"""A part of speech with a smaller share of a word's uses is left out of its class."""


def lefff(lefff_3: Path, _lefff_2010: Path, lexique: Path) -> Dictionary:
    """Lefff gives the words and their inflection, Lexique their sounds and main parts of speech."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    sounds: dict[str, set[str]] = defaultdict(set)
    lemmas, names = {}, {}
    for word, phonemes, lemma, category, *rest in list(_rows(lexique, "latin-1"))[1:]:
        uses[word][category.replace("AUX", "VER")[:3]] += float(rest[4].replace(",", ".")) + 0.01
        lemmas[word] = lemma
        choices = [("", "e") if sound in "°3" else (sound,) for sound in phonemes.translate(_LEXIQUE_SOUNDS)]
        sounds[word].update(squeezed("".join(choice)) for choice in product(*choices))
    inflections: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for word, category, lemma, inflection, *_ in _rows(lefff_3):
        key = lookup_key(word)
        if word[0].isupper():
            names.setdefault(key, word)
        elif word[0].isalpha() and category not in ("etr", "np"):
            lemmas.setdefault(key, lemma)
            if category in _LEFFF_CATEGORIES:
                inflections[key].add((_LEFFF_CATEGORIES[category], _agreement(inflection)))
    classes = {}
    for word in lemmas:
        shares = uses.get(word) or Counter(category for category, _ in inflections.get(word, ()))
        main = {category for category, share in shares.items() if share >= _MAIN_READING * shares.total()}
        readings = {
            category + features for category, features in inflections.get(word, ()) if category in main
        }
        classes[word] = "|".join(sorted(readings or main))
    skipped = {word for word in classes if classes[word] == "ADV"} - {
        "où",
        "comment",
        "pourquoi",
        "oui",
        "non",
    }
    skipped |= {"ne", "n'", "pas", "plus", "rien", "bien", "même", "me", "m'", "te", "se", "s'", "y"}
    eliding = {
        "je",
        "me",
        "te",
        "se",
        "ce",
        "le",
        "la",
        "de",
        "ne",
        "que",
        "cet",
        "ma",
        "ta",
        "sa",
        "du",
        "au",
    }
    return Dictionary(lemmas, names, classes, sounds, _without_gender, skipped, eliding)


def _without_gender(name: str) -> str:
    """Participles also stop being adjectives, as nearly all of them can be."""
    readings = set(re.sub(r"[mf](?=[sp]?(?:\||>))", "", name).strip("<>").split("|"))
    participles = {reading for reading in readings if reading.startswith("VERK")}
    return "|".join(sorted(readings - {f"ADJ{reading[4:]}" for reading in participles}))


def _agreement(inflection: str) -> str:
    """Lefff's code without the tense, which neighbours say little about."""
    return re.sub(r"^[PIJFCST]+", "", inflection.partition("_")[0])


def agid(inflections: Path, moby: Path, cmudict: Path, treebank: Path) -> Dictionary:
    """AGID gives the words, Moby the names, CMUdict the sounds, and EWT's training tags the classes."""
    lemmas, names, classes = {}, {}, {}
    for (line,) in _rows(inflections):
        head, _, forms = line.partition(": ")
        lemma, category = head.split()
        if lemma.islower():
            for word in (lemma, *re.findall(r"(?<![{\w:'])[a-z']+(?![\w:]*[}?~<!])\b", forms)):
                lemmas.setdefault(word, lemma)
                classes.setdefault(word, category[0] + (word[-1] if word != lemma else ""))
    for word, categories, *_ in _rows(moby, "latin-1"):
        if word.istitle() and word.isalpha():
            names[word.lower()] = word
        elif word.islower() and word.isalpha() and set(categories) & set("vACPrDI"):
            lemmas.setdefault(word, word)
            classes.setdefault(word, categories.strip("|")[:1])
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in read_conllu(treebank):
        for row in sentence.rows:
            tags[row.form.lower()][row.xpos] += 1
    for word, counts in tags.items():
        if counts.total() >= 3:
            classes[word] = "|".join(sorted(tag for tag in counts if counts[tag] >= counts.total() / 4))
    lemmas |= {clitic: clitic for clitic in ("n't", "'s", "'m", "'re", "'ve", "'ll", "'d", "ca", "wo", "ai")}
    sounds: dict[str, set[str]] = defaultdict(set)
    for (line,) in _rows(cmudict):
        word, *phones = line.partition("#")[0].split()
        coarse = (_CMU_SOUNDS.get(p.rstrip("012"), "a" if p[-1].isdigit() else p[0].lower()) for p in phones)
        sounds[word.partition("(")[0]].add(squeezed("".join(coarse)))
    skipped = {word for word in classes if classes[word] == "RB"}
    return Dictionary(lemmas, names, classes, sounds, _first_tag, skipped, {"a", "an"})


def _first_tag(name: str) -> str:
    return name.strip("<>").partition("|")[0]


def _rows(path: Path, encoding: str = "utf-8") -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding=encoding) as lines:
        yield from (line.rstrip("\n").split("\t") for line in lines if line.strip())
