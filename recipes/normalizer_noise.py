"""Misspells clean posts the way people do, to give the normaliser examples whose answer is known."""

import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from recipes.normalizer_posts import Labelled
from verlan.document import Token
from verlan.normalize.orthography import bare, lookup_key
from verlan.normalize.speller import Speller


class Writer(NamedTuple):
    """The habits of one post's author. Rates are for each word that could show the habit."""

    accents: float = 0
    apostrophes: float = 0
    glues: float = 0
    """The share of lost apostrophes that leave no space."""
    grammar: float = 0
    """A factor on the rates of confusions and endings in the language's table."""
    shorthand: float = 0
    """A factor on the rate at which raw posts use the spellings of the rules."""
    phonetic: float = 0
    typos: float = 0
    stretching: float = 0
    capitals: str = "kept"
    stops: bool = True


def draw_writer(rng: random.Random) -> Writer:
    """Habits go together: whoever drops accents is likelier to mix up homophones."""
    level = rng.choices(range(5), (24, 16, 30, 20, 10))[0]
    if level == 0:
        return Writer(grammar=0.02, typos=0.0005)
    capitals = rng.choices(("kept", "lower", "upper"), (50, 46, 4))[0]
    careless = (0, 0, 0.25, 0.55, 0.8)[level]
    return Writer(
        accents=0.95 if capitals == "upper" else rng.choice((0.3, 0.6, 0.95)) * (rng.random() < careless),
        apostrophes=rng.choice((0.3, 0.95)) * (rng.random() < careless * 0.7 + 0.3 * (capitals == "upper")),
        glues=rng.choice((0.1, 0.9)) if level < 4 else 0.85,
        grammar=(0, 0.35, 1, 2, 3)[level],
        shorthand=(0, 0.1, 0.6, 2, 6)[level],
        phonetic=(0, 0.001, 0.005, 0.03, 0.3)[level],
        typos=(0, 0.002, 0.006, 0.012, 0.012)[level],
        stretching=(0, 0.002, 0.005, 0.008, 0.008)[level],
        capitals=capitals,
        stops=rng.random() < 0.45,
    )


class NoiseModel:
    """The rules read backwards at the rates of raw posts, and the tables of ``normalizer_noise.toml``."""

    def __init__(self, code: str, speller: Speller, raw_counts: Counter[str], *, seed: int) -> None:
        table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[code]
        self.rng = random.Random(seed)
        self._speller, self._vocabulary = speller, speller.vocabulary
        self._homophone_rate = table["homophones"]
        self._elisions = table.get("elisions", {})
        self._rows = table["keyboard"]
        self._endings = [(re.compile(f"{old}$"), new, rate) for old, new, rate in table["endings"]]
        self._respellings = [(re.compile(old), new) for old, new in table["respellings"]]
        self._variants: dict[str, list[tuple[str, float, bool]]] = defaultdict(list)
        for phrase, texts in speller.rules.readings.items():
            typed = " ".join(phrase)
            is_word = all(self._vocabulary.facts(key).status or not key.isalpha() for key in phrase)
            for place, text in enumerate(texts):
                words = speller.orthography.split(text)
                rate = table["confusions"].get(f"{text} > {typed}")
                if rate is not None or is_word:
                    rate = rate or (0.05 if len(phrase) > 1 and speller.rules.is_sure(phrase) else 0.008)
                    self._variants[" ".join(words)].append((typed, rate, len(typed) > 1 or typed in "aà"))
                    continue
                uses = (raw_counts[typed] + 0.3) / (1 + 2 * place)
                share = uses / (uses + min(raw_counts[word] for word in words) + 30)
                self._variants[" ".join(words)].append((typed, 0.4 * share**0.7, False))

    def __call__(self, tokens: Sequence[Token], unsure: set[int]) -> list[Labelled]:
        """A noisy copy of a post. The tokens at `unsure` may be misspelt already: they get no label."""
        return [labelled for _, run in self.runs(tokens, unsure) for labelled in run]

    def runs(self, tokens: Sequence[Token], unsure: set[int]) -> Iterator[tuple[int, list[Labelled]]]:
        """The same in steps: how many tokens are replaced, and by what. Punctuation may be left out."""
        writer = draw_writer(self.rng)
        unfinished = not writer.stops and len(tokens) > 1 and tokens[-1].text == "."
        tokens = tokens[:-1] if unfinished else tokens
        keys = [lookup_key(token.text).replace("_", " ") for token in tokens]
        place = 0
        while place < len(tokens):
            token = tokens[place]
            if token.kind != "word" or place in unsure:
                kept = writer.stops or token.text != "," or self.rng.random() < 0.5
                yield 1, [Labelled(_cased(token.text, token.text, writer), token.kind, None)] if kept else []
                place += 1
                continue
            is_name = place > 0 and not token.text.islower() and tokens[place - 1].kind == "word"
            length, typed = (1, keys[place]) if is_name else self._misspell(keys[place : place + 4], writer)
            standard = " ".join(keys[place : place + length])
            if self.rng.random() < writer.accents:
                typed = "".join(bare(letter) or letter for letter in typed)
            parts = [typed] if " " in keys[place] and length == 1 and " " in typed else typed.split()
            run = []
            for number, part in enumerate(parts):
                text = token.text if (typed, length) == (standard, 1) else part
                shape = token.text if number == 0 else part
                run.append(Labelled(_cased(text, shape, writer), "word", "" if number else standard))
            yield length, run
            place += length
        if unfinished:
            yield 1, []

    def _misspell(self, keys: list[str], writer: Writer) -> tuple[int, str]:
        """How many of the next words to replace, and by what."""
        rng, word = self.rng, keys[0]
        for length in range(len(keys), 0, -1):
            for typed, rate, is_grammar in self._variants.get(" ".join(keys[:length]), ()):
                if rng.random() < rate * (writer.grammar if is_grammar else writer.shorthand):
                    return length, typed
        following = keys[1] if keys[1:] and keys[1].isalpha() else ""
        if word.endswith("'") and rng.random() < writer.apostrophes:
            if following and rng.random() < writer.glues:
                return 2, self._respell(word[:-1], writer) + self._respell(following, writer)
            return 1, word[:-1]
        if keys[1:] and self._speller.orthography.gap(word, keys[1]) == "" and "'" in keys[1]:
            return (2, word + keys[1].replace("'", "")) if rng.random() < writer.apostrophes else (1, word)
        if following and rng.random() < self._elisions.get(word, 0) * writer.shorthand:
            glued = word[0] + self._respell(following, writer)
            return (1, f"{word[0]}'") if rng.random() < 0.5 else (2, glued)
        if not word.isalpha():
            unhyphenated = word[0] != "-" and rng.random() < writer.apostrophes / 10
            return 1, word.replace("-", "") if unhyphenated else word
        for ending, new, rate in self._endings:
            if rng.random() < rate * writer.grammar and len(word) > 3 and ending.search(word):
                other = ending.sub(new, word, count=1)
                if self._vocabulary.facts(other).status or rng.random() < 0.15:
                    return 1, other
        if len(word) > 3 and rng.random() < self._homophone_rate * writer.grammar:
            return 1, rng.choice(self._speller.by_sound(word)[:4] or [word])
        if rng.random() < writer.stretching * (4 if not following else 0.6):
            return 1, self._stretch(word)
        if rng.random() < writer.typos * min(len(word) - 2, 6) / 3:
            if following and rng.random() < 0.06:
                return 2, word + following
            return 1, self._mistype(word)
        return 1, self._respell(word, writer)

    def _respell(self, word: str, writer: Writer) -> str:
        if len(word) < 2 or self.rng.random() >= writer.phonetic * 1.5:
            return word
        fitting = [rule for rule in self._respellings if rule[0].search(word)]
        count = min(len(fitting), self.rng.choice((1, 1, 2, 3)) if writer.phonetic > 0.1 else 1)
        for old, new in self.rng.sample(fitting, count):
            word = old.sub(new, word, count=1) or word
        return word

    def _stretch(self, word: str) -> str:
        vowels = [place for place, letter in enumerate(word) if bare(letter) in "aeiouy"]
        place = self.rng.choice(vowels) if vowels and self.rng.random() < 0.5 else len(word) - 1
        return word[:place] + word[place] * self.rng.choice((1, 2, 2, 3, 4, 6)) + word[place:]

    def _mistype(self, word: str) -> str:
        place = self.rng.randrange(1, len(word) - 1)
        start, letter, rest = word[:place], word[place], word[place + 1 :]
        row = next((row for row in self._rows if letter in row), letter * 2)
        near = row[min(max(row.index(letter) + self.rng.choice((-1, 1)), 0), len(row) - 1)]
        vowel = self.rng.choice("aeio") if letter in "aeiou" else letter * 2
        slips = (start + rest, start + rest[0] + letter + rest[1:], start + near + rest, start + vowel + rest)
        return self.rng.choices(
            (*slips, start + letter + near + rest, f"{start} {letter}{rest}"), (8, 5, 3, 4, 2, 1)
        )[0]


def _cased(text: str, shape: str, writer: Writer) -> str:
    if writer.capitals != "kept":
        return text.upper() if writer.capitals == "upper" else text.lower()
    return text[0].upper() + text[1:] if shape[0].isupper() else text
