"""The words of a language with their tags and lemmas, kept as one sorted text that is searched in place."""

from __future__ import annotations

import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from verlan.languages.spelling import canonical
from verlan.store import Arrays, Model, checked, pack_strings, unpack_strings

PART = "lexicon"

_LINES_IN_BLOCK = 32  # A look-up bisects the first keys of the blocks, then scans one block.
_LONGEST_ENDING = 6  # Enough to tell "-issons" from "-ssons".
_SHORTEST_STEM = 2  # A guess never strips a word down to less.
_FEWEST_WORDS_FOR_GUESS = 4  # An ending shared by fewer words is an irregularity, not a rule.
_RAREST_ENDING = 50_000  # A guessed lemma ends as at least one listed word in this many does.
_CACHED_LEMMAS = 50_000  # About 12 MB. Words follow Zipf's law, so emptying a full cache costs little.
_CACHED_LINES = 4096  # Several stages look up each new word of a batch.
_LONGEST_CACHED = 32  # Longer words, links above all, seldom come twice.
_OWN_FEMININE = {"fs": "0:", "fp": "1:"}
_NOTHING: Mapping[str, str] = {}
_UNACCENTED = [unicodedata.normalize("NFD", chr(code))[0] for code in range(0x250)]  # Up to the last Latin.


class Entry(NamedTuple):
    """One reading of a word. `inflection` is any short code without spaces, such as ``3s``."""

    word: str
    tag: str
    lemma: str
    inflection: str = ""


def without_accents(word: str) -> str:
    """A composed word with the diacritics taken off its Latin letters."""
    return word if word.isascii() else word.translate(_UNACCENTED)


class Lexicon:
    """Tags and lemmas by word. ``Lexicon()`` knows no word.

    The text has one line for each word in lower case without accents. After that key come, in pairs, each
    spelling that folds to it (empty if it is the key) and the number of its list of readings. Readings give
    the lemma as an edit of the ending, so a few thousand lists serve half a million words.
    """

    def __init__(self, arrays: Arrays | None = None) -> None:
        self._arrays = _encode({}, {}, {}, ()) if arrays is None else arrays
        self._text = checked(self._arrays["text"], np.uint8).tobytes()
        self._first_keys = checked(self._arrays["first_keys"], np.uint8).tobytes().split(b"\n")[:-1]
        starts = checked(self._arrays["block_starts"], np.integer, len(self._first_keys) + 1)
        self._block_starts: list[int] = starts.tolist()
        if self._text[self._block_starts[-1] :] != b"\n":
            raise ValueError("the text does not end where its blocks do")
        self._word_count = len(self._first_keys) * _LINES_IN_BLOCK
        self._lists = unpack_strings(self._arrays["readings"])
        self._name_tags = frozenset(unpack_strings(self._arrays["name_tags"]))
        self._exceptions = _unpack_by_tag(self._arrays["exceptions"])
        self._guesses = _unpack_by_tag(self._arrays["guesses"])
        self._recent_lines = lru_cache(_CACHED_LINES)(self._line)
        self._recent_lemmas: dict[tuple[str, str], str] = {}
        self._arrays = {**self._arrays, "text": np.frombuffer(self._text, np.uint8)}

    @classmethod
    def load(cls, model: Model) -> Lexicon:
        """The lexicon of a model; an empty one if it has none."""
        return model.build(PART, cls) if PART in model else cls()

    @classmethod
    def build(
        cls, entries: Iterable[Entry], *, examples: Iterable[Entry] = (), name_tags: Collection[str] = ()
    ) -> Lexicon:
        """Compile entries; of two lemmas for a word and tag, the earlier wins.

        `examples` are the lemmatised words of a treebank. They correct lemmas but add no word and no tag,
        since a tagger trained on the same treebank would learn to trust the lexicon blindly. With no
        entries, they also teach how to guess a lemma from an ending.
        Words with one of the `name_tags` keep their capitals in their lemma.
        """
        readings: dict[str, dict[str, None]] = defaultdict(dict)
        edits: dict[tuple[str, str], str] = {}
        for word, tag, lemma, inflection in entries:
            word = canonical(word)
            edit = _edit(word, canonical(lemma))
            readings[word][f"{tag} {inflection} {edit}"] = None
            edits.setdefault((word, tag), edit)
        examples = list(examples)
        seen = ((canonical(word), tag, canonical(lemma)) for word, tag, lemma, _ in examples)
        guesses = _learn_guesses(edits or {(word, tag): _edit(word, lemma) for word, tag, lemma in seen})
        plain = cls(_encode(readings, guesses, {}, name_tags))
        lemmas: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for word, tag, lemma, _ in examples:
            word = canonical(word)
            is_acronym = len(word) > 1 and word == lemma and word.isupper()  # PAS says nothing of "pas".
            cased = word if is_acronym else plain._in_lemma_case(word, tag, plain.spellings(word))
            lemmas[cased, tag][canonical(lemma)] += 1
        exceptions = {
            f"{tag} {word}": usual
            for (word, tag), counts in lemmas.items()
            if (usual := counts.most_common(1)[0][0]) != plain._lemma(word, tag)
        }
        return cls({**plain.to_arrays(), "exceptions": _pack_table(exceptions)})

    def __reduce__(self) -> tuple[type[Lexicon], tuple[Arrays]]:
        return Lexicon, (self._arrays,)

    def to_arrays(self) -> Arrays:
        """What `Model.write` stores."""
        return self._arrays

    def __contains__(self, word: str) -> bool:
        """Whether the word is listed with exactly these capitals and accents."""
        word = canonical(word)
        return word in self.spellings(word)

    def __iter__(self) -> Iterator[str]:
        for line in self._text.decode().split("\n")[1:-1]:
            key, *fields = line.split("\t")
            yield from (spelling or key for spelling in fields[::2])

    def spellings(self, word: str) -> dict[str, str]:
        """The listed words that differ from a canonical word by capitals and accents at most.

        Each comes with its readings, separated by tabs: a tag, an inflection and a lemma edit, with spaces.
        """
        key = without_accents(word.lower())
        return self._recent_lines(key).copy() if len(key) <= _LONGEST_CACHED else self._line(key)

    def _line(self, key: str) -> dict[str, str]:
        encoded = key.encode(errors="replace")
        block = bisect_right(self._first_keys, encoded)
        if not block:
            return {}
        start = self._text.find(b"\n%b\t" % encoded, self._block_starts[block - 1], self._block_starts[block])
        if start < 0:
            return {}
        fields = self._text[start : self._text.index(b"\n", start + 1)].decode().split("\t")
        if len(fields) == 3:
            return {fields[1] or key: self._lists[int(fields[2])]}
        return {fields[i] or key: self._lists[int(fields[i + 1])] for i in range(1, len(fields), 2)}

    def tags(self, word: str) -> tuple[str, ...]:
        """The tags of a word as spelled, or failing that of the word in lower case."""
        word = canonical(word)
        spellings = self.spellings(word)
        readings = spellings.get(word) or spellings.get(word.lower(), "")
        return tuple(dict.fromkeys(reading.partition(" ")[0] for reading in readings.split("\t") if reading))

    def inflections(self, word: str, tag: str) -> list[str]:
        """The inflection codes of a word with this tag, among the readings that have its `lemma`."""
        word = canonical(word)
        spellings = self.spellings(word)
        if word not in spellings or (tag not in self._name_tags and word.lower() in spellings):
            word = word.lower()
        readings = [reading.split(" ", 2) for reading in spellings.get(word, "").split("\t") if reading]
        own = [(code, _apply(edit, word)) for name, code, edit in readings if name == tag]
        lemma = self._lemma(word, tag) if len(own) > 1 else None
        return [code for code, other in own if other == lemma] or [code for code, _ in own[:1]]

    def lemma(self, word: str, tag: str) -> str:
        """The dictionary form of a word with this tag, guessed from its ending if it is not listed."""
        if lemma := self._recent_lemmas.get((word, tag)):
            return lemma
        lemma = self._lemma(canonical(word), tag)
        if "œ" in word:  # Give back the typography that `canonical` folded.
            lemma = lemma.replace("oe", "œ")
        if "_" in lemma and (" " in word or "_" not in word.replace("'_", "")):
            lemma = lemma.replace("_", " ")
        if len(word) <= _LONGEST_CACHED:
            if len(self._recent_lemmas) >= _CACHED_LEMMAS:
                self._recent_lemmas.clear()
            self._recent_lemmas[word, tag] = lemma
        return lemma

    def _lemma(self, typed: str, tag: str) -> str:
        spellings = self.spellings(typed)
        word = self._in_lemma_case(typed, tag, spellings)
        exceptions = self._exceptions.get(tag, _NOTHING)
        if exception := exceptions.get(typed) or exceptions.get(word):
            return exception
        if word in spellings and (edit := _edit_for(tag, spellings[word])):
            return _apply(edit, word)
        if spellings and (tag not in self._name_tags or word.islower()):
            for spelling in sorted(spellings, key=lambda other: other.lower() != word.lower()):
                if edit := _edit_for(tag, spellings[spelling]):
                    return _apply(edit, spelling)
        return self._guess(word, tag)

    def _guess(self, word: str, tag: str) -> str:
        """Edit the longest known ending, unless that gives an ending that the language does not have."""
        guesses = self._guesses.get(tag, _NOTHING)
        for start in range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word)):
            if edit := guesses.get(word[start:]):
                lemma = _apply(edit, word)
                adds_letters = not edit.endswith(":")
                return word if adds_letters and not self._is_usual_ending(lemma) else lemma
        return word

    def _is_usual_ending(self, word: str) -> bool:
        ending = without_accents(word[-2:].lower()).encode(errors="replace")[-2:]
        return self._endings[int.from_bytes(ending)] >= self._word_count // _RAREST_ENDING

    @cached_property
    def _endings(self) -> np.ndarray:
        """For each pair of bytes, how many listed words end with it."""
        text = self._arrays["text"]
        breaks = np.flatnonzero(text <= ord("\n"))
        key_ends = breaks[1:][text[breaks[:-1]] == ord("\n")]
        return np.bincount(256 * text[key_ends - 2].astype(np.intp) + text[key_ends - 1], minlength=1 << 16)

    def _in_lemma_case(self, word: str, tag: str, spellings: Container[str]) -> str:
        """Lower case, but for names, and for unlisted words with inner capitals such as acronyms."""
        lower = word.lower()
        if lower == word or tag in self._name_tags or not self._first_keys:
            return word
        return word if word[1:] != lower[1:] and lower not in spellings else lower


def _edit_for(tag: str, readings: str) -> str:
    """The lemma edit of the first reading with this tag; empty if there is none.

    A feminine noun may be listed both under the masculine and as a word of its own, which then wins. Its
    inflection, ``fs`` or ``fp``, then comes twice, and the own lemma differs by the plural's letter at most.
    """
    own = [reading.partition("\t")[0].partition(" ") for reading in f"\t{readings}".split(f"\t{tag} ")[1:]]
    if not own:
        return ""
    inflection, _, edit = own[0]
    if (feminine := _OWN_FEMININE.get(inflection)) and (inflection, " ", feminine) in own:
        return feminine
    return edit


def _edit(word: str, lemma: str) -> str:
    """How many letters to strip and what to add: ``3:er`` turns ``parlons`` into ``parler``."""
    shared = 0
    while word[shared : shared + 1] == lemma[shared : shared + 1] != "":
        shared += 1
    return f"{len(word) - shared}:{lemma[shared:]}"


def _apply(edit: str, word: str) -> str:
    stripped, _, added = edit.partition(":")
    return word[: len(word) - int(stripped)] + added


def _learn_guesses(edits: Mapping[tuple[str, str], str]) -> dict[str, str]:
    """The usual edit for each tag and ending, wherever it is not that of the next shorter ending."""
    guesses: dict[str, str] = {}
    for length in range(1, _LONGEST_ENDING + 1):
        counts = Counter(
            (tag, word[-length:], edit)
            for (word, tag), edit in edits.items()
            if len(word) >= length + _SHORTEST_STEM
        )
        usual: dict[tuple[str, str], str] = {}
        for (tag, ending, edit), count in counts.most_common():
            if count >= _FEWEST_WORDS_FOR_GUESS and int(edit.partition(":")[0]) <= length:
                usual.setdefault((tag, ending), edit)
        for (tag, ending), edit in usual.items():
            shorter = (guesses.get(f"{tag} {ending[start:]}") for start in range(1, length))
            if edit != next(filter(None, shorter), "0:"):
                guesses[f"{tag} {ending}"] = edit
    return guesses


def _encode(
    readings: Mapping[str, Iterable[str]],
    guesses: Mapping[str, str],
    exceptions: Mapping[str, str],
    name_tags: Collection[str],
) -> Arrays:
    lists = {word: "\t".join(listed) for word, listed in readings.items()}
    numbers = {listed: number for number, (listed, _) in enumerate(Counter(lists.values()).most_common())}
    fields: dict[str, str] = defaultdict(str)
    for word in sorted(lists):
        key = without_accents(word.lower())
        fields[key] += f"\t{'' if word == key else word}\t{numbers[lists[word]]}"
    keys = sorted(fields)
    lines = [f"\n{key}{fields[key]}".encode() for key in keys]
    starts = [0, *accumulate(map(len, lines))]
    return {
        "text": np.frombuffer(b"".join(lines) + b"\n", np.uint8),
        "first_keys": pack_strings(keys[::_LINES_IN_BLOCK]),
        "block_starts": np.array([*starts[:-1:_LINES_IN_BLOCK], starts[-1]], np.int64),
        "readings": pack_strings(numbers),
        "guesses": _pack_table(guesses),
        "exceptions": _pack_table(exceptions),
        "name_tags": pack_strings(sorted(name_tags)),
    }


def _pack_table(table: Mapping[str, str]) -> np.ndarray:
    return pack_strings(string for pair in sorted(table.items()) for string in pair)


def _unpack_by_tag(array: np.ndarray) -> dict[str, dict[str, str]]:
    """A table whose keys are a tag, a space and a word or ending, as one table for each tag."""
    strings = unpack_strings(array)
    tables: dict[str, dict[str, str]] = {}
    for key, value in zip(strings[::2], strings[1::2], strict=True):
        tag, _, word = key.partition(" ")
        tables.setdefault(tag, {})[word] = value
    return tables
