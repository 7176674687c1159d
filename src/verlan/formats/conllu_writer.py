"""Documents as CoNLL-U. Errors are marked as in https://universaldependencies.org/u/overview/typos.html."""

import re
from dataclasses import dataclass, field

from verlan.document import Change, Document, Sentence, Token, Word
from verlan.formats.conllu import EMPTY
from verlan.formats.dependencies import NO_HEAD, dependencies
from verlan.formats.universal import universal_table, universal_tags
from verlan.languages.spelling import canonical, composed

# A spelling that the author chose is not a typo.
_FEATURES = {"abbreviation": "Abbr=Yes", "stretching": "Style=Expr", "case": EMPTY}
_TYPO = "Typo=Yes"
_BREAKS = re.compile(r"\s{2,}|[\t-\r\x1c-\x1f\x85\u2028\u2029]")
_SPACE = re.compile(r"\s")


@dataclass(slots=True)
class _Row:
    """A syntactic word."""

    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    features: str = EMPTY
    notes: list[str] = field(default_factory=list)
    head: "_Row | None" = None
    relation: str | None = None
    number: int = 0


@dataclass(slots=True)
class _Surface:
    """A stretch of the text and its rows. With several it is a multiword token, which has its own line."""

    start: int
    end: int
    rows: list[_Row]
    features: str = EMPTY
    notes: list[str] = field(default_factory=list)


def write_conllu(document: Document, id: str | int | None = None) -> str:
    """A block for each sentence, named ``<id>-1``, ``<id>-2`` and so on when the post has an id."""
    name = None if id is None else re.sub(r"[\s/]", "_", _field(str(id)))
    lines = ["# newdoc" if name is None else f"# newdoc id = {name}"] if document.sentences else []
    for number, sentence in enumerate(document.sentences, 1):
        if name is not None:
            lines.append(f"# sent_id = {name}-{number}")
        surfaces = _Layout(sentence, document.language).surfaces
        following = document.sentences[number].tokens[0].start if number < len(document.sentences) else -1
        lines += _block(surfaces, document.text, following)
    return "\n".join([*lines, ""])


class _Layout:
    """A sentence's tokens and words, rearranged into UD's tokens and rows."""

    def __init__(self, sentence: Sentence, language: str | None) -> None:
        if not sentence.words:
            words = [
                Word(token.text, range(at, at + 1), token.tag) for at, token in enumerate(sentence.tokens)
            ]
            sentence = Sentence(sentence.tokens, words, normalized_tree=sentence.tree)
        self.sentence = sentence
        self.table = universal_table(language)
        self.upos = universal_tags(sentence, language)
        self.surfaces: list[_Surface] = []
        self.word_rows: list[_Row] = []
        """For each word, the row that stands for it in the tree."""
        for tokens, indices in sentence.alignment:
            self._add_link(sentence.tokens[tokens.start : tokens.stop], indices)
        tree = sentence.normalized_tree
        if language and tree and len(tree) == len(sentence.words):
            heads = dependencies(tree, [tag or "X" for tag in self.upos], language)
            for row, (head, relation) in zip(self.word_rows, heads, strict=True):
                row.head, row.relation = None if head == NO_HEAD else self.word_rows[head], relation
        for surface in self.surfaces if self.table.contractions else ():
            self._cut_contraction(surface)

    def _add_link(self, tokens: list[Token], words: range) -> None:
        """Pair tokens and words in order, and give what is left over to the last pair."""
        change = tokens[0].change
        pairs = min(len(tokens), len(words)) - 1
        for at in range(pairs):
            self._add_word([tokens[at]], words[at], change)
        if len(words) == pairs + 1:
            self._add_word(tokens[pairs:], words[-1], change)
            return
        token = tokens[-1]
        rows = [self._word_row(self.sentence.words[word].text, word) for word in words[pairs:]]
        surface = _Surface(token.start, token.end, rows)
        standard = (None if pairs else token.norm) or (
            None if token.norm is None else " ".join(row.form for row in rows)
        )
        if standard and canonical(standard) != canonical(token.text):
            surface.features, surface.notes = _TYPO, [_correct_form(standard)]
        self.surfaces.append(surface)

    def _add_word(self, tokens: list[Token], index: int, change: Change | None) -> None:
        """One word, typed as one token or in pieces."""
        word, first = self.sentence.words[index], tokens[0]
        row = self._word_row(first.text, index)
        if len(word.tokens) == len(tokens):
            row.xpos = first.tag or row.xpos
        typed = first.text if len(tokens) == 1 else "".join([token.text for token in tokens])
        if typed != word.text and canonical(typed) != canonical(word.text):
            row.features = _FEATURES.get(change.kind, _TYPO) if change else _TYPO
            row.notes.append(_correct_form(word.text))
        if len(tokens) > 1:
            row.features = _TYPO
        previous = self.surfaces[-1] if self.surfaces else None
        if previous and previous.end == first.start and len(tokens) == 1 and self._is_clitic(word, previous):
            previous.end = first.end
            previous.rows.append(row)
            return
        self.surfaces.append(_Surface(first.start, first.end, [row]))
        for token in tokens[1:]:
            piece = _Row(token.text, None, row.upos and "X", token.tag, head=row, relation="goeswith")
            self.surfaces.append(_Surface(token.start, token.end, [piece]))

    def _word_row(self, form: str, index: int) -> _Row:
        word = self.sentence.words[index]
        self.word_rows.append(_Row(form, word.lemma, self.upos[index], word.tag))
        return self.word_rows[-1]

    def _is_clitic(self, word: Word, previous: _Surface) -> bool:
        host = previous.rows[-1]
        return (
            host.form.isalnum()
            and host.relation != "goeswith"
            and not previous.notes
            and canonical(word.text).lower() in self.table.clitics
        )

    def _cut_contraction(self, surface: _Surface) -> None:
        """``du`` is ``de`` and ``le``. Its row becomes the first of them, and the others attach beside it."""
        row = surface.rows[0]
        if len(surface.rows) > 1:
            return
        standard = row.notes[0].partition("=")[2] if row.notes else row.form
        parts = self.table.contractions.get(f"{standard.lower()}/{row.xpos}")
        if not parts:
            return
        if row.notes:
            surface.features, surface.notes, row.features, row.notes = _TYPO, row.notes, EMPTY, []
        rows = [_Row(form, lemma, self.table.tag(tag), tag) for form, lemma, tag in parts]
        kept = next((index for index, part in enumerate(rows) if part.upos == row.upos), 0)
        row.form, row.lemma, row.xpos = rows[kept].form, rows[kept].lemma, rows[kept].xpos
        rows[kept] = row
        for part in rows:
            if part is not row and row.relation:
                beside = row.upos == "ADP" and row.head is not None
                part.head, part.relation = (row.head, "det") if beside else (row, "case" if kept else "dep")
        surface.rows = rows


def _block(surfaces: list[_Surface], text: str, following: int) -> list[str]:
    """The lines of one sentence. `following` is where the next sentence of the post starts."""
    for number, row in enumerate((row for surface in surfaces for row in surface.rows), 1):
        row.number = number
    spelled, lines = [], []
    for surface, next_start in zip(
        surfaces, [*(item.start for item in surfaces[1:]), following], strict=True
    ):
        form = _field(text[surface.start : surface.end])
        notes = ["SpaceAfter=No"] if surface.end == next_start else []
        rows = surface.rows
        if len(rows) == 1:
            rows[0].notes += notes
        else:
            form = _SPACE.sub("_", form)
            misc = "|".join(surface.notes + notes) or EMPTY
            lines.append(
                f"{rows[0].number}-{rows[-1].number}\t{form}\t_\t_\t_\t{surface.features}\t_\t_\t_\t{misc}"
            )
        spelled.append(form if notes else f"{form} ")
        lines += map(_line, rows)
    return [f"# text = {''.join(spelled).rstrip(' ')}", *lines, ""]


def _line(row: _Row) -> str:
    head = row.head.number if row.head else 0 if row.relation else EMPTY
    word = f"{_field(row.form)}\t{_field(row.lemma or EMPTY)}\t{row.upos or EMPTY}\t{row.xpos or EMPTY}"
    notes = "|".join(row.notes) or EMPTY
    return f"{row.number}\t{word}\t{row.features}\t{head}\t{row.relation or EMPTY}\t_\t{notes}"


def _correct_form(standard: str) -> str:
    return "CorrectForm=" + _field(standard).replace("|", r"\p")


def _field(text: str) -> str:
    """The format requires composed accents, and has no room for a tab, a line end or two spaces."""
    if text.isascii() and (text.isalnum() or (text.isprintable() and " " not in text)):
        return text
    return composed(_BREAKS.sub(" ", text)).strip() or EMPTY
