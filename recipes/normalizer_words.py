"""Chooses the normaliser's vocabulary, and builds its table of facts and its index."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log10
from typing import Any

import wordfreq

from recipes.normalizer_dictionaries import Dictionary
from verlan.normalize.orthography import Orthography, bare, squeezed
from verlan.normalize.rules import Rules
from verlan.normalize.speller import deletions
from verlan.normalize.vocabulary import (
    CONSONANT_KEY,
    NAME,
    PLACEHOLDERS,
    SLANG,
    SOUND_KEY,
    SPELLING_KEY,
    STANDARD,
    Facts,
    HashedTable,
)
from verlan.store import pack_strings

_ENTITY = re.compile(r"(?:https?\b|www\.|[@#]\w)\S*|[\U0001f000-\U0001faff\u2600-\u27bf]+|[:;]-?[()DPp]")
_TOKEN = re.compile(r"<entity>|(?:n(?='t\b))?['\-]?[^\W_]+(?:['\-][^\W_]+)*'?|n't|[.!?]+|[^\w\s]")
_TYPOGRAPHY = str.maketrans({"’": "'", "«": '"', "»": '"', "“": '"', "”": '"', "…": "...", "œ": "oe"})
_PUNCTUATION = (",", ".", "?", "!", ":", '"', "(", ")", "-", "1")


@dataclass(frozen=True)
class WordSettings:
    size: int = 56_000
    """Words that the language model knows and that a guess may write. Numbers must fit 16 bits."""
    edited_words: int = 16_000
    """Typing errors are corrected towards this many words: rarer ones are mostly false friends."""
    abbreviated_words: int = 5_000
    rare_spellings: int = 110_000
    """Spellings of any kind whose frequency is kept, to tell a real name or loan from an error."""
    foreign_spellings: int = 8_000
    most_by_key: int = 9
    name_share: float = 0.9
    """A dictionary word is a name if it has a capital in this share of its uses inside careful sentences."""


def cut_line(line: str, orthography: Orthography) -> list[str]:
    """A line of raw text as words, capitals kept: cruder than the tokenizer, and several times faster."""
    line = _ENTITY.sub(" <entity> ", line.translate(_TYPOGRAPHY)).replace(" '", "'").replace(" n't", "n't")
    words = []
    for token in _TOKEN.findall(line):
        if token.isalnum():
            words.append(token)
        elif token[0] in ".!?":
            words.append(token[0])
        else:
            for word in orthography.split(token.lower()):
                words.append(token[: len(word)] or word)
                token = token[len(word) :]
    return words


def zipf_table(code: str, wordlist: str = "best") -> dict[str, float]:
    """wordfreq's spellings, most frequent first."""
    frequencies = wordfreq.get_frequency_dict(code, wordlist)
    return {
        word.replace("œ", "oe"): log10(share) + 9 for word, share in frequencies.items() if word[0].isalpha()
    }


def build_words(
    code: str,
    foreign_codes: Sequence[str],
    dictionary: Dictionary,
    rules: Rules,
    orthography: Orthography,
    lines: Iterable[list[str]],
    settings: WordSettings = WordSettings(),
) -> dict[str, Any]:
    """The arrays of a `Vocabulary`."""
    counts, inner = Counter[str](), Counter[str]()
    for line in lines:
        counts.update(line)
        if line and line[0].istitle() and 3 * sum(map(str.islower, line)) > 2 * len(line):
            inner.update(word for before, word in pairwise(line) if before.islower())
    uses = Counter[str]()
    for word, count in counts.items():
        uses[word.lower()] += count
    zipf = zipf_table(code)
    scale = 9 - log10(uses.total())
    for word, count in uses.items():
        if count >= 3 and not word.isalpha() and word in dictionary.lemmas:
            zipf[word] = log10(count) + scale

    slang = {phrase[0] for phrase in rules.keep if len(phrase) == 1}
    standard = {word for word in dictionary.lemmas if not rules.is_sure((word,))}
    standard -= _unaccented_twins(standard, zipf)
    names = _names(inner, standard, dictionary, zipf, settings.name_share)
    names = {key: name for key, name in names.items() if key not in slang and (key,) not in rules.readings}
    names |= {"i": "I"} if inner["I"] > 100 * inner["i"] ** 0.5 else {}
    ruled = {word for texts in rules.readings.values() for text in texts for word in orthography.split(text)}
    standard |= {word for word in ruled - slang - set(names) if not rules.is_sure((word,))}

    def weight(word: str) -> float:
        return 10 ** zipf.get(word, 0) + uses[word] * 10**scale + 3000 * (word in ruled or word in slang)

    allowed = [
        word
        for word in standard | slang | set(names) | set(_PUNCTUATION)
        if orthography.split(word) == [word]
    ]
    allowed = [word for word in allowed if word in zipf or word in uses or word in ruled or word in slang]
    words = sorted(allowed, key=lambda word: (-weight(word), word))[: settings.size]

    foreign: dict[str, float] = {}
    for other in foreign_codes:
        for word, value in list(zipf_table(other, "small").items())[: settings.foreign_spellings]:
            foreign[word] = max(value, foreign.get(word, 0))
    plausible = {
        word for word in standard if word in zipf or zipf.get(dictionary.lemmas.get(word, ""), 0) >= 3
    }
    facts = []
    for word in sorted({*words, *plausible, *list(zipf)[: settings.rare_spellings], *foreign}):
        status = STANDARD * (word in standard) + NAME * (word in names) + SLANG * (word in slang)
        facts.append(
            (word, Facts(status, min(zipf.get(word, 0), 7.7), min(foreign.get(word, 0), 7.7)).packed())
        )
    return {
        "words": pack_strings([*PLACEHOLDERS, *(names.get(word, word) for word in words)]),
        **HashedTable.pack("facts", facts),
        **HashedTable.pack("index", _index(words, dictionary, orthography, settings)),
    }


def _unaccented_twins(words: set[str], zipf: dict[str, float]) -> set[str]:
    """Dictionaries list ``ete`` and ``tres`` as words; beside a far more frequent twin they are errors."""
    return {
        bare(word) for word in words if word.isalpha() and zipf.get(word, 0) >= zipf.get(bare(word), 0) + 1.7
    } & words


def _names(
    inner: Counter[str], standard: set[str], dictionary: Dictionary, zipf: dict[str, float], share: float
) -> dict[str, str]:
    """Words that careful writers give capitals, with the commonest way of doing so."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in inner.items():
        forms[word.lower()][word] = count
    accented = {bare(word) for word in standard if zipf.get(word, 0) >= 3} - standard
    names = {
        key: name for key, name in dictionary.names.items() if key not in standard and zipf.get(key, 0) >= 2.5
    }
    for key, counts in forms.items():
        capitals = 1 - counts[key] / counts.total()
        if key in standard:
            if counts.total() >= 12 and capitals >= share and key in dictionary.names:
                names[key] = counts.most_common(1)[0][0]
        elif counts.total() >= 3 and capitals >= 0.6 and (zipf.get(key, 0) >= 2 or counts.total() >= 10):
            names[key] = counts.most_common(1)[0][0]
        elif counts[key] >= 3 and capitals < 0.4:
            names.pop(key, None)
    return {
        key: name
        for key, name in names.items()
        if len(key) > 1 + name.isupper()
        and key not in accented
        and name.lower() == key != name
        and key[0].isalpha()
    }


def _index(
    words: list[str], dictionary: Dictionary, orthography: Orthography, settings: WordSettings
) -> list[tuple[str, int]]:
    index: dict[str, list[int]] = defaultdict(list)
    loose = {
        rank: squeezed(bare(word)) for rank, word in enumerate(words) if word[0].isalpha() and len(word) > 1
    }
    for rank, letters in loose.items():
        index[SPELLING_KEY + letters].append(rank)
        for sounds in sorted(dictionary.sounds.get(words[rank], ())):
            if words[rank] in dictionary.lemmas:
                index[SOUND_KEY + sounds].append(rank)
        if rank < settings.abbreviated_words and len(letters) > 2:
            index[CONSONANT_KEY + orthography.consonants(letters)].append(rank)
    for rank, letters in loose.items():
        if rank < settings.edited_words and len(letters) > 3:
            for shorter in dict.fromkeys(deletions(letters)):
                index[SPELLING_KEY + shorter].append(rank)
    return [
        (key, rank + len(PLACEHOLDERS))
        for key, ranks in index.items()
        for rank in ranks[: settings.most_by_key]
    ]
