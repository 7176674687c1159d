"""Which clauses ask something. People leave out the question mark, so words and their order count too."""

from collections.abc import Sequence

from verlan.clauses.frames import Frame, Frames, frames_by_verb
from verlan.clauses.graph import Node, matches
from verlan.clauses.tables import Questions

_QUESTION_MARKS = frozenset("?？؟")
_FINAL_MARKS = frozenset(".!…")


def mark_questions(frames: Frames, nodes: Sequence[Node], tables: Questions) -> None:
    by_verb = frames_by_verb(frames)
    main: set[Frame] = set()
    for frame in frames.values():
        is_free = not frame.parent and frame.node.relation not in ("acl", "advcl")
        if is_free or frame.node.relation == "parataxis" or frame.under("conj") in main:
            main.add(frame)
    excepted = {node for run in matches(tables.exceptions, nodes) for node in run}
    inverted = {run[0] for run in matches(tables.inverted, nodes)} - excepted
    for frame in main:
        frame.is_question = _is_inverted(frame, inverted) or _has_question_word(frame, excepted, tables)
    _follow_marks(main, nodes, frames)
    _follow_openers(nodes, by_verb, tables)
    for frame in frames.values():
        above = frame.under("xcomp") or (None if frame.has_own_subject else frame.under("conj"))
        frame.is_question |= bool(above and above.is_question)


def _is_inverted(frame: Frame, inverted: set[Node]) -> bool:
    node, verb = frame.node, frame.finite_verb
    if verb is None or verb not in inverted:
        return False
    subjects = node.dependents("nsubj", "csubj", "expl")
    is_fronted = node.at < verb.at and not node.has("PronType=Int")  # "Attached is a draft."
    is_equation = any(one.word.deprel.endswith(":outer") for one in subjects)  # "The point is that we won."
    return not (is_fronted or is_equation) and any(one.at > verb.at for one in subjects)


def _has_question_word(frame: Frame, excepted: set[Node], tables: Questions) -> bool:
    parts = frame.node.dependents("nsubj", "obj", "obl", "advmod")
    words = [frame.node, *parts, *(one for part in (frame.node, *parts) for one in part.dependents("det"))]
    return bool(frame.finite_verb) and any(
        word.lemma in tables.words and word.has("PronType=Int") and word not in excepted for word in words
    )


def _follow_marks(main: set[Frame], nodes: Sequence[Node], frames: Frames) -> None:
    """A question mark belongs to the last main clause before it, and to those that share its subject."""
    last = None
    for node in nodes:
        if (frame := frames.get(node)) and frame in main:
            last = frame if frame.has_own_subject else frame.under("conj") or frame
        elif last and node.upos in ("PUNCT", "SYM") and not _QUESTION_MARKS.isdisjoint(node.form):
            last.is_question = True
        elif _FINAL_MARKS.issuperset(node.form):
            last = None


def _follow_openers(nodes: Sequence[Node], by_verb: Frames, tables: Questions) -> None:
    ends = set()
    for run in matches(tables.openers, nodes):
        ends.add(run[-1])
        for node in run:
            if node in by_verb and (by_verb[node].node.at <= run[-1].at):
                by_verb[node].is_helper = True
    is_open = False
    for node in nodes if ends else ():
        if is_open and node in by_verb:
            by_verb[node].is_question, is_open = True, False
        is_open |= node in ends
