"""Gold that is tied to characters (dependencies and entities), moved onto the words that the pipeline reads.

The pipeline cuts text in its own way, so the two are matched by their characters. A word that matches no gold
word teaches nothing, and neither does an arc that leads to a gold word with no match.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verlan.document import Sentence
from verlan.engine import Analysis, Dependencies, Morphology
from verlan.formats.conllu import EMPTY, ConlluSentence, Row
from verlan.formats.tagged import joined
from verlan.neural.heads import Example
from verlan.pipeline import Pipeline
from verlan.projection.meta import whole
from verlan.tree import Bracket, Tree

_NO_NAMES = ("mention", "hashtag", "url", "email")
_OF_SPELLING = ("Abbr", "Style", "Typo")
"""Features that say how a word was typed. They come from the normaliser, and not from the engine."""


Span = tuple[int, int, str]
"""Some characters of a post, and their label."""


class _Place(NamedTuple):
    start: int
    end: int


def entity_examples(posts: Sequence[tuple[str, Sequence[Span]]], reader: Pipeline) -> Iterator[Example]:
    """An example for each sentence that the pipeline finds in some posts, each given with its entities."""
    readings = reader.pipe((text for text, _ in posts), until="normalize")
    for (_, entities), reading in zip(posts, readings, strict=True):
        for sentence in reading.sentences:
            places, brackets = _word_places(sentence), list[Bracket]()
            for start, end, label in entities:
                free = range(brackets[-1].end if brackets else 0, len(places))
                inside = [at for at in free if places[at].start < end and start < places[at].end]
                kinds = (sentence.tokens[sentence.words[at].tokens[0]].kind for at in inside)
                if inside and not any(kind in _NO_NAMES for kind in kinds):
                    brackets.append(Bracket(label, inside[0], inside[-1] + 1))
            yield Example(whole(sentence, reader.projection).request, Analysis(entities=brackets))


def universal_examples(
    sentences: Sequence[ConlluSentence], reader: Pipeline, *, upos_as_tags: bool = False
) -> Iterator[Example]:
    """An example for each sentence of a CoNLL-U file, with the layers whose columns are filled.

    XPOS teaches the tags. If `upos_as_tags`, UPOS does so in a sentence that has no XPOS.
    """
    texts, gold_places = zip(*map(_laid_out, sentences), strict=True) if sentences else ((), ())
    readings = list(map(reader.tokenizer, texts))
    for reading in readings:
        reading.sentences = [Sentence([token for one in reading.sentences for token in one.tokens])]
    reader.analyse(readings, until="normalize")
    for gold, places, (sentence,) in zip(
        sentences, gold_places, (one.sentences for one in readings), strict=True
    ):
        request = whole(sentence, reader.projection).request
        yield Example(request, _analysis(gold.rows, _matches(sentence, places), request.words, upos_as_tags))


def _laid_out(sentence: ConlluSentence) -> tuple[str, list[_Place]]:
    """The text that a sentence's tokens spell, and each word's place. Fused words share their token's."""
    text, places = "", []
    for token, words in sentence.tokens:
        forms, start = [sentence.rows[word].form for word in words], len(text)
        for form in forms:
            if "".join(forms) == token.form:
                places.append(_Place(start, start := start + len(form)))
            else:
                places.append(_Place(start, start + len(token.form)))
        text += token.form + " " * token.space_after
    return text, places


def _word_places(sentence: Sentence) -> list[_Place]:
    tokens = sentence.tokens
    return [_Place(tokens[word.tokens[0]].start, tokens[word.tokens[-1]].end) for word in sentence.words]


def _matches(sentence: Sentence, gold: Sequence[_Place]) -> list[range]:
    """For each word, the gold words that it stands for: those that start within its tokens."""
    matches, end = list[range](), 0
    for tokens, words in sentence.alignment:
        start, last_character = end, sentence.tokens[tokens[-1]].end
        while end < len(gold) and gold[end].start < last_character:
            end += 1
        if end - start == len(words):
            matches += [range(at, at + 1) for at in range(start, end)]
        else:
            matches += [*[range(0)] * (len(words) - 1), range(start, end)]
    return matches


def _analysis(
    rows: Sequence[Row], matches: Sequence[range], words: Sequence[str], upos_as_tags: bool
) -> Analysis:
    """A word takes the labels of the first of its gold words whose head is not among them."""
    numbers = {"0": 0} | {rows[at].id: word for word, own in enumerate(matches, 1) for at in own}
    chosen = [
        next((rows[at] for at in own if numbers.get(rows[at].head) != word), Row("", ""))
        for word, own in enumerate(matches, 1)
    ]
    upos, xpos = [_filled(row.upos) for row in chosen], [_filled(row.xpos) for row in chosen]
    tags = xpos if any(xpos) or not upos_as_tags else upos
    relations = [_filled(row.deprel) if row.head in numbers else "" for row in chosen]
    analysis = Analysis(Tree(tuple(words), tuple(map(joined, tags))) if any(tags) else None)
    if not any(relations):
        return analysis
    return analysis._replace(
        morphology=Morphology(upos, list(map(_features, chosen))),
        dependencies=Dependencies([numbers.get(row.head, 0) for row in chosen], relations),
    )


def _filled(column: str) -> str:
    return "" if column == EMPTY else column


def _features(row: Row) -> str:
    return "|".join(f"{name}={value}" for name, value in row.features.items() if name not in _OF_SPELLING)
