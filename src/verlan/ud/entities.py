"""An engine's entities, which are brackets over standard words, as spans of the post."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from verlan.document import Entity, Sentence
from verlan.document.text import read_together, standard_text
from verlan.tree import Bracket
from verlan.ud.places import Place, places_of

_NEVER_IN_A_NAME = frozenset({"mention", "hashtag", "url", "email", "smiley", "emoji", "meta"})


def entities_of(
    sentence: Sentence, text: str, brackets: Sequence[Bracket], confidences: Sequence[float] = ()
) -> list[Entity]:
    """In order, and never overlapping. A mention, a link or the like is left out, and cuts a name in two."""
    words, tokens = sentence.words, sentence.tokens

    def is_left_out(word: int) -> bool:
        return tokens[words[word].tokens[0]].kind in _NEVER_IN_A_NAME

    entities: list[Entity] = []
    for (label, start, end), confidence in sorted(
        zip_longest(brackets, confidences), key=lambda one: one[0].start
    ):
        for left_out, group in groupby(range(start, end), key=is_left_out):
            run = list(group)
            if left_out or not any(one.isalnum() for word in run for one in words[word].text):
                continue
            entity = _entity(sentence, text, label, run[0], run[-1])
            entity.confidence = confidence
            if not entities or entities[-1].end <= entity.start:
                entities.append(entity)
    return entities


def _entity(sentence: Sentence, text: str, label: str, first: int, last: int) -> Entity:
    words = sentence.words
    start, end = _place(sentence, first)[0], _place(sentence, last)[1]
    indices = range(words[first].tokens.start, words[last].tokens.stop)
    tokens = sentence.tokens[indices.start : indices.stop]
    if first == read_together(sentence, first)[0] and last == read_together(sentence, last)[-1]:
        normalized = standard_text(tokens)
    else:  # It starts or ends inside a token, as in "dparis".
        normalized = " ".join(word.text for word in words[first : last + 1]).replace("' ", "'")
    return Entity(label, start, end, text[start:end], normalized, indices)


def _place(sentence: Sentence, word: int) -> Place:
    sharing, run = read_together(sentence, word), sentence.words[word].tokens
    texts = [sentence.words[at].text for at in sharing]
    return places_of(texts, sentence.tokens[run.start : run.stop])[word - sharing.start]
