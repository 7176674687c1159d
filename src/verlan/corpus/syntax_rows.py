"""The rows that a post gives in the tables of phrases, words and clauses."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from verlan.clauses import Constituent, clauses_of
from verlan.document import Document, Entity, Sentence
from verlan.document.text import standard_text
from verlan.formats.json_objects import DIGITS
from verlan.formats.tagged import joined
from verlan.tree.phrase import Nodes, Phrase
from verlan.ud.places import Place, places_of


def _columns(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


PHRASE_COLUMNS = {
    **_columns("int64", "sentence phrase parent start end"),
    **_columns("string", "label function text normalized head head_tag head_lemma"),
}
WORD_COLUMNS = {
    **_columns("int64", "sentence word token start end"),
    **_columns("string", "text normalized lemma upos feats"),
    "head": "int64",
    "deprel": "string",
    "confidence": "double",
    **_columns("string", "head_normalized head_lemma head_upos"),
}
WORD_ENTITY_COLUMNS = {"entity": "int64"} | _columns("string", "entity_label entity_normalized")

_ROLES = ("subject", "predicate", "object", "recipient")
_OF_A_CLAUSE = {
    "negated": "bool",
    **_columns("string", "negation voice tense mood"),
    **_columns("bool", "question copular"),
    **_columns("string", "governor relation"),
    "parent": "int64",
}
CLAUSE_COLUMNS = {
    **_columns("int64", "sentence clause"),
    **dict.fromkeys(_ROLES, "string"),
    **{f"{role}_lemma": "string" for role in _ROLES},
    **_OF_A_CLAUSE,
    **_columns("string", "subject_conjuncts object_conjuncts"),
    **{f"{role}_{edge}": "int64" for role in _ROLES for edge in ("start", "end")},
}


def phrase_rows(document: Document) -> Iterator[list[Any]]:
    """From the trees over the tokens as typed."""
    for number, sentence in enumerate(document.sentences):
        lemmas = token_lemmas(sentence)
        for rank, parent, phrase in _ranked(sentence.tree.phrases() if sentence.tree else []):
            tokens, head = sentence.tokens[phrase.start : phrase.end], phrase.head
            start, end = tokens[0].start, tokens[-1].end
            yield [
                *(number, rank, parent, start, end),
                *(phrase.label, phrase.function or None, document.text[start:end], standard_text(tokens)),
                *(head.leaves[0], head.label, lemmas[head.start]),
            ]


def normalized_phrase_rows(document: Document) -> Iterator[list[Any]]:
    """From the trees over the standard words. A word with a function of its own, like a clitic, has a row."""
    for number, sentence in enumerate(document.sentences):
        if not sentence.normalized_tree:
            continue
        nodes, places = Nodes(sentence.normalized_tree), _places(sentence)
        every = (Phrase(nodes, index) for index in range(1, len(nodes.brackets)))
        for rank, parent, phrase in _ranked([one for one in every if one.children or one.function]):
            start, end, head = places[phrase.start][0], places[phrase.end - 1][1], phrase.head
            yield [
                *(number, rank, parent, start, end),
                *(phrase.label, phrase.function or None, document.text[start:end], phrase.text),
                *(head.leaves[0], head.label, sentence.words[head.start].lemma),
            ]


def word_rows(document: Document, *, with_entities: bool) -> Iterator[list[Any]]:
    """Words count from 1 here, so that `head` is the `word` of another row."""
    for number, sentence in enumerate(document.sentences):
        words = sentence.ud_words
        for rank, (word, name) in enumerate(zip(words, _entity_of_each_word(sentence), strict=True), 1):
            head = words[word.head - 1] if word.head else None
            cells = [
                *(number, rank, word.tokens.start, word.start, word.end),
                *(document.text[word.start : word.end], word.text, word.lemma, word.upos, word.feats or None),
                *(word.head, word.deprel, word.confidence and round(float(word.confidence), DIGITS)),
                *((head.text, head.lemma, head.upos) if head else [None] * 3),
            ]
            if with_entities:
                cells += [name[0], name[1].label, name[1].normalized] if name else [None] * 3
            yield cells


def clause_rows(document: Document) -> Iterator[list[Any]]:
    parts_of, facts_of = attrgetter(*_ROLES), attrgetter(*_OF_A_CLAUSE)
    for rank, clause in enumerate(clauses_of(document)):
        parts: Sequence[Constituent | None] = parts_of(clause)
        yield [
            *(clause.sentence, rank),
            *(part and part.text for part in parts),
            *(part and part.lemma for part in parts),
            *facts_of(clause),
            *((part and "\n".join(part.conjuncts)) or None for part in (clause.subject, clause.object)),
            *(edge for part in parts for edge in ((part.start, part.end) if part else (None, None))),
        ]


def token_lemmas(sentence: Sentence) -> list[str | None]:
    """For each token, the lemmas of the words that its run is read as."""
    lemmas: list[str | None] = [None] * len(sentence.tokens)
    for link in sentence.alignment:
        lemma = " ".join([joined(sentence.words[index].lemma or "") for index in link.words]).strip()
        lemmas[link.tokens.start : link.tokens.stop] = [lemma or None] * len(link.tokens)
    return lemmas


def _ranked(phrases: Sequence[Phrase]) -> Iterator[tuple[int, int | None, Phrase]]:
    """Each phrase with its rank and that of its parent."""
    ranks = {phrase.index: rank for rank, phrase in enumerate(phrases)}
    for rank, phrase in enumerate(phrases):
        yield rank, ranks.get(phrase.nodes.parents[phrase.index]), phrase


def _places(sentence: Sentence) -> list[Place]:
    """What was typed for each of `words`."""
    places: list[Place] = []
    for run, words in sentence.alignment:
        texts = [word.text for word in sentence.words[words.start : words.stop]]
        places += places_of(texts, sentence.tokens[run.start : run.stop])
    return places


def _entity_of_each_word(sentence: Sentence) -> Iterator[tuple[int, Entity] | None]:
    """With its rank in the sentence. Words and entities are both in the order of the text."""
    entities = enumerate(sentence.entities or ())
    current = next(entities, None)
    for word in sentence.ud_words:
        while current and current[1].end <= word.start:
            current = next(entities, None)
        yield current if current and current[1].start < word.end else None
