"""Posts with their standard spelling, as examples of what the normaliser leaves to correct."""

from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from rapidfuzz.distance import Levenshtein

from verlan.document import Document, Sentence, Token
from verlan.engine import Analysis, Correction
from verlan.engine.edits import KEEP, UNDO, edit_between
from verlan.languages.spelling import canonical
from verlan.neural.heads import Example
from verlan.normalize.orthography import bare
from verlan.pipeline import Pipeline
from verlan.projection.meta import whole
from verlan.tokenize import Tokenizer

_SHOUTING = 3
"""So many different words in capitals make a post one that shouts."""


def spelling_examples(pairs: Sequence[tuple[str, str]], reader: Pipeline) -> Iterator[Example]:
    """An example for each sentence of some posts, each given as typed and in standard spelling."""
    readings = reader.pipe((typed for typed, _ in pairs), until="normalize")
    for reading, (_, text) in zip(readings, pairs, strict=True):
        standard = reader.tokenizer(text)
        edits, rightly_typed = _edits(reading, standard, reader.tokenizer), _rightly_typed(reading, standard)
        for sentence in reading.sentences:
            own = list(islice(edits, len(sentence.words)))
            for word in _wrongly_changed(sentence, rightly_typed):
                own[word] = UNDO
            corrections = [Correction(at, edit) for at, edit in enumerate(own) if edit != KEEP]
            yield Example(whole(sentence, reader.projection).request, Analysis(corrections=corrections))


def _tokens(post: Document) -> list[Token]:
    return [token for sentence in post.sentences for token in sentence.tokens]


def _plain(text: str) -> str:
    return canonical(text).replace("_", " ")


def _rightly_typed(reading: Document, standard: Document) -> set[int]:
    """The offsets of the tokens that the standard spelling leaves as they are."""
    tokens = _tokens(reading)
    typed, wanted = ([_plain(token.text) for token in side] for side in (tokens, _tokens(standard)))
    blocks = SequenceMatcher(None, typed, wanted, autojunk=False).get_matching_blocks()
    return {token.start for start, _, size in blocks for token in tokens[start : start + size]}


def _wrongly_changed(sentence: Sentence, rightly_typed: Container[int]) -> Iterator[int]:
    """The words that should go back to what was typed. Labels leave shouting, so lowering it is no error."""
    for run, words in sentence.alignment:
        tokens = sentence.tokens[run.start : run.stop]
        change = tokens[0].change
        lowered = change and change.kind == "case" and tokens[0].text.isupper()
        if change and not lowered and all(token.start in rightly_typed for token in tokens):
            yield from words


def _edits(reading: Document, standard: Document, tokenizer: Tokenizer) -> Iterator[str]:
    """An edit for each word of a post. It is empty where words must be joined, or cannot be matched."""
    words = [_plain(word.text) for sentence in reading.sentences for word in sentence.words]
    shouted = {bare(_plain(token.text)) for token in _tokens(reading) if token.text.isupper()}
    # The standard spelling may make a compound of words that the reading holds apart.
    whole_words = {bare(word.lower()) for word in words}
    tokens = [
        part
        for token in _tokens(standard)
        for part in ([token] if bare(_plain(token.text).lower()) in whole_words else tokenizer.parts(token))
    ]
    lower = [word.lower() for word in words], [_plain(token.text).lower() for token in tokens]
    for _, start, end, first, last in SequenceMatcher(None, *lower, autojunk=False).get_opcodes():
        spellings = spellings_for(words[start:end], tokens[first:last], standard.text)
        for word, wanted in zip(words[start:end], spellings, strict=True):
            # Labels leave shouting as it was typed, so there they say nothing of case.
            is_shouted = wanted.isupper() and (bare(wanted) in shouted or len(shouted) >= _SHOUTING)
            yield edit_between(word.lower(), wanted.lower()) if is_shouted else edit_between(word, wanted)


def spellings_for(words: Sequence[str], tokens: Sequence[Token], text: str) -> list[str]:
    """The standard spelling of each word of a run, from as many tokens or from one more; else empty ones."""
    spellings = [_plain(token.text) for token in tokens]
    if len(tokens) == len(words):
        return spellings
    if not words or len(tokens) != len(words) + 1:
        return [""] * len(words)
    ways = (
        [*spellings[:at], _plain(text[tokens[at].start : tokens[at + 1].end]), *spellings[at + 2 :]]
        for at in range(len(words))
    )
    return min(ways, key=lambda way: sum(map(Levenshtein.distance, words, way)))
