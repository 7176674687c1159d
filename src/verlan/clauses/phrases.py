"""The words that stand for a predicate or an argument, with their standard spelling and their place."""

from collections.abc import Sequence

from verlan.clauses.frames import Frame, Frames
from verlan.clauses.graph import Node
from verlan.clauses.model import Constituent
from verlan.document import Sentence
from verlan.document.text import standard_words

_OF_A_WORD = ("fixed", "flat", "goeswith")
_OF_A_PHRASE = (*_OF_A_WORD, "compound", "det", "nummod", "amod", "nmod", "clf")
_INSIDE_A_PHRASE = (*_OF_A_PHRASE, "case", "cc", "conj", "advmod")
_QUOTES = frozenset('"«»“”')
_INNER_MARKS = _QUOTES | frozenset(",-/.")
_MOST_WORDS = 40
"""Many clauses may share one subject. With this bound, their size stays in proportion to the post."""


def argument_of(node: Node, sentence: Sentence, frames: Frames) -> Constituent:
    """A noun phrase without its preposition, and without the clauses and appositions that modify it."""
    conjuncts = [one for one in node.dependents("conj")[:_MOST_WORDS] if one not in frames]
    first, last = _extent(node, [*node.dependents(*_OF_A_PHRASE), *conjuncts], sentence, frames)
    return _constituent(node, first, last, sentence, tuple(map(_lemma, conjuncts)))


def predicate_of(frame: Frame, sentence: Sentence, frames: Frames) -> Constituent:
    """A verb without its auxiliaries, or the phrase after a copula with its preposition: ``en retard``."""
    node = frame.node
    parts = node.dependents(*_OF_A_PHRASE, "case") if frame.is_copular else node.dependents(*_OF_A_WORD)
    first, last = _extent(node, [*parts, *node.dependents("compound:prt")], sentence, frames)
    return _constituent(node, first, last, sentence, ())


def _constituent(
    node: Node, first: int, last: int, sentence: Sentence, conjuncts: tuple[str, ...]
) -> Constituent:
    words = sentence.ud_words
    text = standard_words(sentence, first, last + 1)
    return Constituent(text, _lemma(node), words[first].start, words[last].end, node.at, conjuncts)


def _extent(node: Node, parts: Sequence[Node], sentence: Sentence, frames: Frames) -> tuple[int, int]:
    """The first and last of the words that these dependents add to a head, as far as they are unbroken."""
    members = [one for one in parts[:_MOST_WORDS] if one not in frames]
    for member in members:
        if len(members) < _MOST_WORDS:
            members += [one for one in member.dependents(*_INSIDE_A_PHRASE) if one not in frames]
    inside, words = {one.at for one in members}, sentence.ud_words

    def edge(outwards: range) -> int:
        found = node.at
        for at in outwards[:_MOST_WORDS]:
            if at in inside:
                found = at
            elif words[at].text not in _INNER_MARKS:
                break
        return found

    first, last = edge(range(node.at - 1, -1, -1)), edge(range(node.at + 1, len(words)))
    if sum(word.text in _QUOTES for word in words[first : last + 1]) % 2:
        if last + 1 < len(words) and words[last + 1].text in _QUOTES:
            return first, last + 1
        if first and words[first - 1].text in _QUOTES:
            return first - 1, last
    return first, last


def _lemma(node: Node) -> str:
    """With the other words of a name, and the particle of a phrasal verb."""
    parts = [
        one
        for one in node.children[:_MOST_WORDS]
        if one.word.deprel == "compound:prt"
        or (one.relation in ("flat", "compound") and one.upos == node.upos == "PROPN")
    ]
    return " ".join(one.word.lemma for one in sorted([node, *parts], key=lambda one: one.at))
