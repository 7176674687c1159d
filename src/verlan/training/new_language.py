"""What a treebank of Universal Dependencies teaches a language that has no lexicon and few tables."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from verlan.formats.conllu import EMPTY, ConlluSentence
from verlan.languages.lexicon import PART, Entry, Lexicon
from verlan.store import Model
from verlan.ud.nodes import folded

_FEWEST_USES = 3
"""Anything rarer may be a typo, or a slip of annotation."""


def learn_words(model: Model, sentences: Sequence[ConlluSentence], *, upos_as_tags: bool) -> None:
    """Give a model lemmas, elisions and contractions, where it has no part or table of its own for them."""
    if PART not in model and (examples := _lemmas(sentences, upos_as_tags)):
        names = {tag for _, tag, _, upos in examples if upos == "PROPN"}
        model.write(PART, Lexicon.build([], examples=examples, name_tags=names).to_arrays())
    folder = model.folder / "language"
    if not folder.is_dir():  # The language is built in.
        return
    if elisions := _elisions(sentences):
        _write_new(folder / "tokenize.toml", [f"elisions = {_toml(elisions)}"])
    if contractions := _contractions(sentences):
        lines = (f"{_toml(f'{word}/ADP')} = {_toml(parts)}" for word, parts in contractions.items())
        _write_new(folder / "upos.toml", ["[contractions]", *lines])


def _lemmas(sentences: Sequence[ConlluSentence], upos_as_tags: bool) -> list[Entry]:
    """With the universal tag in place of an inflection."""
    return [
        Entry(row.form, row.upos if upos_as_tags else row.xpos, row.lemma, row.upos)
        for sentence in sentences
        for row in sentence.rows
        if row.lemma != EMPTY and " " not in row.form + row.lemma + row.xpos
    ]


def _elisions(sentences: Sequence[ConlluSentence]) -> list[str]:
    """Tokens such as ``l'``, which end in an apostrophe and touch the next."""
    forms = (folded(row.form) for sentence in sentences for row, _ in sentence.tokens if not row.space_after)
    counts = Counter(form for form in forms if form.endswith("'") and form[:-1].isalpha())
    return sorted(form for form, count in counts.items() if count >= _FEWEST_USES)


def _contractions(sentences: Sequence[ConlluSentence]) -> dict[str, Sequence[Sequence[str]]]:
    """For each multiword token of a preposition and an article, the form, lemma and tag of both."""
    readings = defaultdict[str, Counter[tuple[tuple[str, ...], ...]]](Counter)
    for sentence in sentences:
        for token, words in sentence.multiword_tokens:
            rows = sentence.rows[words.start : words.stop]
            if [row.upos for row in rows] == ["ADP", "DET"]:
                parts = tuple((row.form.lower(), row.lemma, row.upos) for row in rows)
                readings[folded(token.form)][parts] += 1
    usual = {word: counts.most_common(1)[0] for word, counts in sorted(readings.items())}
    return {word: parts for word, (parts, count) in usual.items() if count >= _FEWEST_USES}


def _toml(value: object) -> str:
    """JSON's strings and arrays are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def _write_new(path: Path, lines: Sequence[str]) -> None:
    if not path.exists():
        path.write_text("\n".join(["# Learned from the treebank.", *lines, ""]), encoding="utf-8")
