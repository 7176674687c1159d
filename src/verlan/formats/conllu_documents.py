"""CoNLL-U as documents: the reverse of `conllu_writer`, with its marks of spelling and its entity tags."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from verlan.document import Change, Document, Sentence, Token, UdWord, Word
from verlan.document.text import standard_text
from verlan.formats.conllu import EMPTY, ConlluSentence, Row
from verlan.formats.iob import OUTSIDE, tagged_entities
from verlan.formats.layout import lay_out
from verlan.formats.tagged import joined
from verlan.ud.nodes import folded

_KIND_OF_MARK = {"Abbr=Yes": "abbreviation", "Style=Expr": "stretching", "Typo=Yes": "typo"}


class _TypedToken(NamedTuple):
    """A token: the row that says how it was typed, and the indices of its syntactic words."""

    row: Row
    words: range
    space_after: bool


def conllu_documents(sentences: Iterable[ConlluSentence]) -> Iterator[Document]:
    return map(conllu_document, conllu_posts(sentences))


def conllu_posts(sentences: Iterable[ConlluSentence]) -> Iterator[list[ConlluSentence]]:
    """Each sentence is a post, but for those that are numbered after a ``newdoc`` as Verlan numbers them."""
    post: list[ConlluSentence] = []
    for sentence in sentences:
        if post and not _continues(post, sentence):
            yield post
            post = []
        post.append(sentence)
    if post:
        yield post


def _continues(post: Sequence[ConlluSentence], sentence: ConlluSentence) -> bool:
    if any(comment.startswith("newdoc") for comment in sentence.comments):
        return False
    if name := post[0].comment("newdoc id"):
        return sentence.comment("sent_id") == f"{name}-{len(post) + 1}"
    return post[0].comment("newdoc") == "" and sentence.comment("sent_id") is None


def conllu_document(sentences: Sequence[ConlluSentence]) -> Document:
    """One post. Its text is what the tokens spell."""
    typed = [list(_typed_tokens(sentence)) for sentence in sentences]
    text, tokens = lay_out((one.row.form, one.space_after) for own in typed for one in own)
    document = Document(text)
    for sentence, own, end in zip(sentences, typed, accumulate(map(len, typed)), strict=True):
        document.sentences.append(_sentence(sentence, own, tokens[end - len(own) : end], text))
    document.normalized = standard_text(tokens)
    return document


def _typed_tokens(sentence: ConlluSentence) -> Iterator[_TypedToken]:
    """The words of a multiword token are tokens if they are its slices, as in ``don't`` but not in ``du``."""
    for row, words in sentence.tokens:
        if "".join(sentence.rows[word].form for word in words) == row.form:
            for word in words:
                yield _TypedToken(
                    sentence.rows[word], range(word, word + 1), row.space_after and word == words[-1]
                )
        else:
            yield _TypedToken(row, words, row.space_after)


def _sentence(
    source: ConlluSentence, typed: Sequence[_TypedToken], tokens: list[Token], text: str
) -> Sentence:
    rows, sentence = source.rows, Sentence(tokens)
    tags = [None if tag == EMPTY else tag for tag in source.tree().tags]
    for token, one in zip(tokens, typed, strict=True):
        token.tag = "+".join(filter(None, (tags[word] for word in one.words))) or None
    read: list[tuple[Row, str]] = []
    numbers = [0]
    for run in _runs(typed):
        first = typed[run.start]
        standard, mark = _respell(first.row, tokens[run.start : run.stop])
        for at in first.words:
            row = rows[at]
            form = standard if row is first.row else _correct_form(row) or row.form
            sentence.words.append(Word(form, run, tags[at], None if row.lemma == EMPTY else row.lemma))
            read.append((row, "|".join(pair for pair in row.feats.split("|") if pair not in (EMPTY, mark))))
            numbers.append(len(read))
        numbers += [len(read)] * (len(run) - 1)
    if source.has_tree():
        for at, (word, (row, features)) in enumerate(zip(sentence.words, read, strict=True)):
            start, end = tokens[word.tokens[0]].start, tokens[word.tokens[-1]].end
            arc = numbers[int(row.head)], joined(row.deprel)
            sentence.ud_words.append(
                UdWord(word.text, row.lemma, joined(row.upos), features, *arc, word.tokens, at, start, end)
            )
    if any("NER" in row.notes for row in rows):
        named = ([rows[word].notes.get("NER") or OUTSIDE for word in one.words] for one in typed)
        outermost = [next((tag for tag in own if tag != OUTSIDE), OUTSIDE) for own in named]
        sentence.entities = tagged_entities(outermost, tokens, text)
        for entity in sentence.entities:
            entity.normalized = standard_text(tokens[entity.tokens.start : entity.tokens.stop]) or entity.text
    return sentence


def _runs(typed: Sequence[_TypedToken]) -> Iterator[range]:
    """The tokens that are read together: a word that was typed with spaces inside is one standard word."""
    start = 0
    for at, (row, _, _) in enumerate(typed):
        if at and not (row.deprel == "goeswith" and row.head == typed[start].row.id):
            yield range(start, at)
            start = at
    yield range(start, len(typed))


def _respell(row: Row, tokens: Sequence[Token]) -> tuple[str, str | None]:
    """Give a run of tokens its standard spelling. Returns that, and the feature that marked the change."""
    first, *others = tokens
    standard = _correct_form(row) or "".join(token.text for token in tokens)
    first.norm = standard + " " * (row.notes.get("CorrectSpaceAfter") == "Yes")
    for token in others:
        token.norm = ""
    marks = [mark for mark in _KIND_OF_MARK if mark in (*row.feats.split("|"), *row.misc.split("|"))]
    if not marks or (not others and folded(standard) == folded(first.text)):
        return standard, None
    first.change = Change("join" if others else _KIND_OF_MARK[marks[0]], 1.0)
    return standard, marks[0]


def _correct_form(row: Row) -> str:
    """Empty if there is none. ``_`` marks a word that should not have been typed, which is kept."""
    form = row.notes.get("CorrectForm", "").strip()
    return "" if form == EMPTY else form.replace(r"\p", "|")
