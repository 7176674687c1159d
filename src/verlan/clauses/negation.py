"""Which predicates are negated, and by which words."""

from collections.abc import Sequence

from verlan.clauses.frames import Frame, Frames, frames_by_verb
from verlan.clauses.graph import Node, matches
from verlan.clauses.tables import ClauseTables, Negation

_REACH = 4
"""The most words that stand between a verb and its negation: ``ne le lui a``, ``vient-il vraiment pas``."""
_MAIN_PARTS = ("nsubj", "obj", "iobj", "advmod", "mark", "cc")


def mark_negation(frames: Frames, nodes: Sequence[Node], tables: ClauseTables) -> None:
    _find_words(frames, nodes, tables.negation)
    for frame in frames.values():
        frame.negated = bool(frame.negation)
        if above := frame.under("xcomp"):
            if above.is_helper or frame.is_copular or above.node.lemma in tables.roles.modals:
                frame.negated ^= above.negated
            if above.is_helper:
                frame.negation = above.negation + frame.negation
        elif (first := frame.first_conjunct) and not frame.negated:
            links = {one.lemma for one in frame.node.dependents("cc")}
            frame.negated = first.negated and bool(
                links & tables.negation.shared_across or not first.negation
            )


def _find_words(frames: Frames, nodes: Sequence[Node], tables: Negation) -> None:
    adverbs = {run[0] for run in matches(tables.adverbs, nodes)}
    others = {run[0] for run in matches(tables.words, nodes)}
    particles = [node for node in nodes if node.lemma in tables.particles]
    if not (adverbs or others or particles):
        return
    excepted = {node for run in matches(tables.exceptions, nodes) for node in run}
    by_verb, doubtful = frames_by_verb(frames), {}
    with_particle = {frame: node for node in particles if (frame := _next_verb(node, nodes, by_verb))}
    for node in sorted(adverbs | others, key=lambda one: one.at):
        frame = _verb_before(node, nodes, by_verb, tables) if node in adverbs else None
        frame = frame or _by_dependencies(node, frames, with_particle, is_adverb=node in adverbs)
        if frame and node in excepted:
            doubtful[frame] = node
        elif frame:
            frame.negation.append(node)
    for frame, particle in with_particle.items():
        if particle in excepted:
            continue
        # A particle settles the doubt: "plus de dix" is "more than ten", but "n'a plus de…" is negative.
        if not frame.negation and frame in doubtful:
            frame.negation.append(doubtful[frame])
        if frame.negation or frame.node.lemma in tables.particle_suffices:
            frame.negation = sorted([particle, *frame.negation], key=lambda one: one.at)


def _next_verb(particle: Node, nodes: Sequence[Node], by_verb: Frames) -> Frame | None:
    following = nodes[particle.at + 1 : particle.at + 2 + _REACH]
    return next((by_verb[node] for node in following if node in by_verb), None)


def _verb_before(adverb: Node, nodes: Sequence[Node], by_verb: Frames, tables: Negation) -> Frame | None:
    """The predicate of the finite verb that the adverb follows, past other adverbs and joined pronouns."""
    for node in reversed(nodes[max(adverb.at - 1 - _REACH, 0) : adverb.at]):
        if node in by_verb and node.upos in tables.adverbs_follow and node.has("VerbForm=Fin"):
            return by_verb[node]
        is_passed = node.upos == "ADV" or (node.upos == "PRON" and node.form.startswith("-"))
        if node.lemma in tables.particles or not is_passed:
            break
    return None


def _by_dependencies(
    word: Node, frames: Frames, with_particle: dict[Frame, Node], *, is_adverb: bool
) -> Frame | None:
    """The predicate on which the word depends, itself or as a part of an argument: ``no one``."""
    part = word
    if word.head and word.head not in frames and (not is_adverb or word.head.relation == "advmod"):
        part = word.head
    frame = frames.get(part.head) if part.head else None
    if frame is None:
        return None
    if frame in with_particle:
        return frame
    if is_adverb:  # One far after its verb starts a verbless remark: "I want tea, not coffee".
        return frame if word.at <= frame.node.at + 2 else None
    is_main = part.relation in _MAIN_PARTS or part.word.deprel == "obl:arg"
    return frame if is_main or (part is word and word.relation == "det") else None
