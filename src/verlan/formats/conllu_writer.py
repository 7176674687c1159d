"""Documents as CoNLL-U. Errors are marked as in https://universaldependencies.org/u/overview/typos.html."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from verlan.document import Document, Sentence, UdWord
from verlan.formats.conllu import EMPTY
from verlan.formats.iob import tags_of
from verlan.languages.spelling import canonical, composed
from verlan.ud.nodes import folded
from verlan.ud.tables import UPOS, rule_book
from verlan.ud.words import ud_words_of

_CHOSEN_SPELLINGS = {"abbreviation": "Abbr=Yes", "stretching": "Style=Expr"}
"""A spelling that the author chose is not a typo."""
_TYPO = "Typo=Yes"
_NO_SPACE = "SpaceAfter=No"
_RUN = re.compile(r"\S+")


@dataclass(slots=True)
class _Row:
    """A syntactic word: a UD word, or a later part of one that was typed with spaces inside."""

    form: str
    word: UdWord
    xpos: str | None
    is_later_part: bool = False
    mark: str | None = None
    """A feature about its spelling."""
    notes: tuple[str, ...] = ()


@dataclass(slots=True)
class _Surface:
    """A stretch of the text and its rows. With several it is a multiword token, which has its own line."""

    start: int
    end: int
    rows: list[_Row]
    notes: list[str] = field(default_factory=list)


def write_conllu(
    document: Document, id: str | int | None = None, metadata: Mapping[str, str] | None = None
) -> str:
    """A block for each sentence, named ``<id>-1``, ``<id>-2`` and so on when the post has an id.

    Each item of `metadata` is a comment on the post: ``# meta::author = bob``.
    """
    if not document.sentences:
        return ""
    name = None if id is None else re.sub(r"[\s/]", "_", _field(str(id)))
    lines = ["# newdoc" if name is None else f"# newdoc id = {name}"]
    for key, value in (metadata or {}).items():
        lines.append(f"# meta::{re.sub('[ =]', '_', _field(key))} = {_field(value)}")
    for number, sentence in enumerate(document.sentences, 1):
        if name is not None:
            lines.append(f"# sent_id = {name}-{number}")
        following = document.sentences[number].tokens[0].start if number < len(document.sentences) else -1
        lines += _block(_Layout(document, sentence).surfaces, sentence, document.text, following)
    return "\n".join([*lines, ""])


class _Layout:
    """A sentence's UD words, rearranged into the tokens and rows of CoNLL-U."""

    def __init__(self, document: Document, sentence: Sentence) -> None:
        self._text, self._sentence, self._rules = document.text, sentence, rule_book(document.language)
        self._table = self._rules.words
        self.surfaces: list[_Surface] = []
        words = ud_words_of(sentence, document.language)
        for (start, end), group in groupby(words, key=lambda word: (word.start, word.end)):
            first, *others = group
            if others:
                self._add_multiword([first, *others])
            else:
                self._add_word(first, self._text[start:end])

    def _xpos(self, word: UdWord) -> str | None:
        tag = (self._sentence.words or self._sentence.tokens)[word.word].tag
        return None if tag in UPOS and not self._table.tags else tag

    def _add_word(self, word: UdWord, typed: str) -> None:
        row = _Row(typed, word, self._xpos(word))
        if not typed.isalnum() and len(runs := list(_RUN.finditer(typed))) > 1:
            if not re.fullmatch(self._table.spaced_words, _field(typed)):
                return self._add_split_word(row, runs)
        elif typed != word.text:
            self._mark_spelling(row, typed)
        previous = self.surfaces[-1] if self.surfaces else None
        if previous and previous.end == word.start:
            if self._is_clitic(word, previous):
                previous.end = word.end
                return previous.rows.append(row)
            if len(previous.rows) == 1 and self._is_glued(previous.rows[0].word, word):
                previous.notes.append("CorrectSpaceAfter=Yes")
        self.surfaces.append(_Surface(word.start, word.end, [row]))

    def _mark_spelling(self, row: _Row, typed: str) -> None:
        word = row.word
        if canonical(typed) == canonical(word.text):
            return
        row.notes = (_correct_form(word.text),)
        if folded(typed) != folded(word.text):
            change = self._sentence.tokens[word.tokens.start].change
            mark = _CHOSEN_SPELLINGS.get(change.kind, _TYPO) if change else _TYPO
            if mark == _TYPO or self._rules.allows(word.upos, mark):
                row.mark = mark
            else:  # The language's treebanks do not have this feature.
                row.notes = (mark, *row.notes)

    def _add_split_word(self, row: _Row, runs: Sequence[re.Match[str]]) -> None:
        word = row.word
        row.form = runs[0][0]
        if word.upos != "PUNCT":
            row.mark = _TYPO
        if canonical("".join([run[0] for run in runs])) != canonical("".join(word.text.split())):
            row.notes = (_correct_form(word.text),)
        part_tag = self._sentence.tokens[word.tokens.start].tag if len(word.tokens) > 1 else row.xpos
        rows = [row, *(_Row(run[0], word, part_tag, is_later_part=True) for run in runs[1:])]
        for run, one in zip(runs, rows, strict=True):
            self.surfaces.append(_Surface(word.start + run.start(), word.start + run.end(), [one]))

    def _add_multiword(self, words: Sequence[UdWord]) -> None:
        """Words that are no slices of what was typed: a contraction such as ``du``, or ``jsp``."""
        first = words[0]
        rows = [_Row(word.text, word, self._xpos(word)) for word in words]
        standard = " ".join([word.text for word in words]).replace("' ", "'")
        if contraction := self._table.contracted.get(standard.lower()):
            standard, tags = contraction
            for row, tag in zip(rows, tags, strict=True):
                row.xpos = row.xpos and tag
        token = self._sentence.tokens[first.tokens.start]
        if (first.start, first.end) == (token.start, token.end) and len(first.tokens) == 1:
            standard = token.norm or token.text
        is_typo = folded(standard) != folded(self._text[first.start : first.end])
        self.surfaces.append(_Surface(first.start, first.end, rows, [_correct_form(standard)] * is_typo))

    def _is_clitic(self, word: UdWord, previous: _Surface) -> bool:
        host = previous.rows[-1]
        return (
            folded(word.text) in self._table.clitics
            and host.form.isalnum()
            and not (host.is_later_part or previous.notes or host.word.start != previous.end - len(host.form))
            and not any(map(str.isspace, self._text[word.start : word.end]))
        )

    def _is_glued(self, before: UdWord, word: UdWord) -> bool:
        """Two words of one token, which its ordinary spelling separates."""
        norm = self._sentence.tokens[word.tokens.start].norm or ""
        return before.tokens == word.tokens and f"{before.text} {word.text}" in norm


def _block(surfaces: list[_Surface], sentence: Sentence, text: str, following: int) -> list[str]:
    """The lines of one sentence. `following` is where the next sentence of the post starts."""
    rows = [row for surface in surfaces for row in surface.rows]
    numbers = [0, *(number for number, row in enumerate(rows, 1) if not row.is_later_part)]
    if sentence.entities is not None:
        tags = tags_of([(row.word.start, row.word.end) for row in rows], sentence.entities)
        for row, tag in zip(rows, tags, strict=True):
            row.notes += (f"NER={tag}",)
    spelled, lines, number, whole = [], [], 0, 0
    next_starts = [*(surface.start for surface in surfaces[1:]), following]
    for surface, next_start in zip(surfaces, next_starts, strict=True):
        form, notes = _field(text[surface.start : surface.end]), surface.notes
        touches = surface.end == next_start and _stay_apart(form, text[next_start])
        if touches:
            notes = [*notes, _NO_SPACE]
        if len(surface.rows) > 1:
            form, typo = form.replace(" ", "_"), _TYPO if surface.notes else EMPTY
            span = f"{number + 1}-{number + len(surface.rows)}"
            lines.append(f"{span}\t{form}\t_\t_\t_\t{typo}\t_\t_\t_\t{'|'.join(notes) or EMPTY}")
            notes = []
        spelled.append(form if touches else f"{form} ")
        for row in surface.rows:
            number += 1
            whole = whole if row.is_later_part else number
            columns = _later_columns(row, whole) if row.is_later_part else _columns(row, numbers)
            lines.append(f"{number}\t{columns}\t_\t{'|'.join([*row.notes, *notes]) or EMPTY}")
    return [f"# text = {''.join(spelled).rstrip(' ')}", *lines, ""]


def _columns(row: _Row, numbers: Sequence[int]) -> str:
    """From FORM to DEPREL. `numbers` has the line of each head."""
    word, form = row.word, _field(row.form)
    lemma = _field(word.lemma) if " " in form else _field(word.lemma).replace(" ", "")
    features = word.feats
    if row.mark:
        features = "|".join(sorted({*filter(None, features.split("|")), row.mark}, key=str.lower))
    arc = f"{numbers[word.head]}\t{word.deprel}" if word.deprel else "_\t_"
    return f"{form}\t{lemma}\t{word.upos or EMPTY}\t{row.xpos or EMPTY}\t{features or EMPTY}\t{arc}"


def _later_columns(row: _Row, whole: int) -> str:
    """Only punctuation may depend on punctuation, so the dots of ``. . .`` are not ``goeswith``."""
    upos, relation = ("PUNCT", "punct") if row.word.upos == "PUNCT" else ("X", "goeswith")
    arc = f"{whole}\t{relation}" if row.word.deprel else "_\t_"
    return f"{_field(row.form)}\t_\t{upos if row.word.upos else EMPTY}\t{row.xpos or EMPTY}\t_\t{arc}"


def _stay_apart(form: str, character: str) -> bool:
    """A stray accent after a token would be composed with it in ``# text``, so a space goes between them."""
    return character.isascii() or composed(form[-2:] + character) == form[-2:] + composed(character)


def _correct_form(standard: str) -> str:
    return "CorrectForm=" + _field(standard).replace("|", r"\p")


def _field(text: str) -> str:
    """The format requires composed accents, and no white space in a field but single spaces."""
    if text.isascii() and text.isalnum():
        return text
    return composed(" ".join(text.split())) or EMPTY
