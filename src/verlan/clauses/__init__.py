"""Who does what to whom: a clause for each predicate, read from a sentence's dependencies."""

from collections.abc import Iterator

from verlan.clauses.frames import Frame, find_predicates
from verlan.clauses.graph import Node, nodes_of
from verlan.clauses.model import Clause, Constituent
from verlan.clauses.negation import mark_negation
from verlan.clauses.phrases import argument_of, predicate_of
from verlan.clauses.questions import mark_questions
from verlan.clauses.roles import mark_roles
from verlan.clauses.tables import ClauseTables, clause_tables
from verlan.clauses.tenses import mark_tenses
from verlan.document import Document, Sentence
from verlan.errors import InputError

__all__ = ["Clause", "Constituent", "clauses_of"]


def clauses_of(document: Document, *, language: str | None = None) -> list[Clause]:
    """The clauses of a parsed post, in the order of their predicates.

    `language` is a code or a language folder. Name it for a document that was read from a file.
    """
    if not all(sentence.ud_words for sentence in document.sentences):
        raise InputError("clauses are read from dependencies: parse the post with that layer")
    if document.sentences and not (language or document.language):
        raise InputError("this document does not say its language; pass language=")
    clauses: list[Clause] = []
    for number, sentence in enumerate(document.sentences):
        clauses += _clauses(sentence, number, len(clauses), clause_tables(language or document.language))
    return clauses


def _clauses(sentence: Sentence, number: int, first_rank: int, tables: ClauseTables) -> Iterator[Clause]:
    nodes = nodes_of(sentence.ud_words)
    frames = find_predicates(nodes)
    mark_tenses(frames, nodes, tables.tenses)
    mark_roles(frames, nodes, tables.roles)
    mark_negation(frames, nodes, tables)
    mark_questions(frames, nodes, tables.questions)
    shown = sorted(
        (frame for frame in frames.values() if not frame.is_helper), key=lambda frame: frame.node.at
    )
    ranks: dict[Frame | None, int] = {frame: rank for rank, frame in enumerate(shown, first_rank)}
    # A helper has no clause: the one that completes it takes its place in the sentence.
    places = {frame: frame for frame in frames.values()}
    for frame in frames.values():
        if frame.is_complement and frame.parent and frame.parent.is_helper and frame.parent not in ranks:
            places[frame] = places[frame.parent]
            if frame in ranks:
                ranks[frame.parent] = ranks[places[frame]] = ranks[frame]

    def argument(node: Node | None) -> Constituent | None:
        return argument_of(node, sentence, frames) if node else None

    for frame in shown:
        yield Clause(
            sentence=number,
            subject=argument(frame.subject),
            predicate=predicate_of(frame, sentence, frames),
            object=argument(frame.object),
            recipient=argument(frame.recipient),
            negated=frame.negated,
            negation=" ".join(node.lemma for node in frame.negation) or None,
            voice="passive" if frame.is_passive else "active",
            tense=frame.tense,
            mood=frame.mood,
            question=frame.is_question,
            copular=frame.is_copular,
            governor=frame.governor,
            relation=places[frame].node.word.deprel,
            parent=ranks.get(places[frame].parent),
        )
