"""The subject, object and recipient of each predicate, also where the sentence gives them only once."""

from collections.abc import Sequence
from itertools import pairwise

from verlan.clauses.frames import Frame, Frames
from verlan.clauses.graph import NOMINAL, Node, matches
from verlan.clauses.tables import Roles

_RELATIVE_CLAUSES = ("acl:relcl", "advcl:cleft")
_FARTHEST_RELATIVE = 4
"""How many predicates may lie between a relative pronoun and its noun: ``que je veux aller voir``."""


def mark_roles(frames: Frames, nodes: Sequence[Node], tables: Roles) -> None:
    expletives = {run[0] for run in matches(tables.impersonal, nodes)}
    for frame in frames.values():
        node = frame.node
        subjects = [one for one in node.dependents("nsubj") if one.word.deprel != "nsubj:outer"]
        subject = _nearest([one for one in subjects if one not in expletives], node)
        direct = node.dependent("obj") or _shared_object(frame)
        subject, direct = _undislocated(node, subject, direct)
        subject, direct = (one and _antecedent(one, frame, nodes, tables) for one in (subject, direct))
        frame.is_passive = _is_passive(frame)
        if not frame.has_own_subject:
            subject = _understood_subject(frame, tables)
        if (above := frame.under("xcomp")) and not direct:
            if above.node.lemma in tables.object_raising:
                subject, direct = None, subject
            elif above.node.lemma in tables.modals and _is_fronted(above):
                direct, above.object, subject = above.object, None, above.grammatical_subject
        if not (direct or frame.is_passive):
            direct = _bare_relative_object(frame, frames, tables)
        recipient = _recipient(node, tables)
        frame.recipient = recipient and _antecedent(recipient, frame, nodes, tables)
        frame.grammatical_subject, frame.subject, frame.object = subject, subject, direct
        if frame.is_passive:
            frame.subject, frame.object = _agent(node, tables), direct or subject
            if direct:  # "She was given a book."
                frame.recipient = frame.recipient or subject
        frame.governor = _governor(frame, tables)


def _nearest(candidates: Sequence[Node], node: Node) -> Node | None:
    return min(candidates, key=lambda one: abs(one.at - node.at), default=None)


def _is_passive(frame: Frame) -> bool:
    node = frame.node
    if node.upos != "VERB":
        return False
    if node.dependent("aux:pass"):
        return True
    is_participle = node.has("VerbForm=Part") and node.has("Tense=Past")
    if not is_participle or node.dependent("aux"):
        return False
    if first := frame.first_conjunct:
        return first.is_passive or (first.is_copular and node.has("Voice=Pass"))
    # A participle with its own subject or object and no auxiliary is most often a misspelt active verb.
    return bool(node.dependent("obl:agent", "nsubj:pass")) or (
        node.has("Voice=Pass") and not node.dependent("nsubj", "obj")
    )


def _understood_subject(frame: Frame, tables: Roles) -> Node | None:
    node, finite = frame.node, frame.finite_verb
    if finite and finite.has("Mood=Imp"):
        return None
    if above := frame.under("conj"):
        return above.grammatical_subject
    if above := frame.under("xcomp"):
        controls = above.node.lemma in tables.subject_control
        return (None if controls else above.object or above.recipient) or above.grammatical_subject
    if not finite and (above := frame.under("advcl")):
        subject = above.grammatical_subject
        return None if subject and subject.has("PronType=Dem") else subject  # "c'est dur pour dormir"
    if node.relation == "acl" and not any(verb.has("VerbForm=Inf") for verb in frame.verbs):
        return None if node.dependent("mark") else node.head
    return None


def _shared_object(frame: Frame) -> Node | None:
    """``buys and sells cars``: the object hangs from the first verb, and comes after the second."""
    first = frame.under("conj")
    shared = first and first.node.dependent("obj")
    return shared if shared and shared.at > frame.node.at and not frame.is_copular else None


def _is_fronted(frame: Frame) -> bool:
    """An object before a modal verb is that of the infinitive: ``le film que je veux voir``."""
    subject = frame.grammatical_subject
    return bool(frame.object and subject and frame.object.at < subject.at and not frame.is_passive)


def _undislocated(node: Node, subject: Node | None, direct: Node | None) -> tuple[Node | None, Node | None]:
    """``mon frère il dort``: a noun set apart from the clause replaces the pronoun that repeats it."""
    noun = next((one for one in node.dependents("dislocated") if one.upos in ("NOUN", "PROPN")), None)
    if noun and not noun.dependent("case"):
        if subject and _may_repeat(subject, noun):
            return noun, direct
        if direct and _may_repeat(direct, noun):
            return subject, noun
    return subject, direct


def _may_repeat(pronoun: Node, noun: Node) -> bool:
    if pronoun.upos != "PRON" or pronoun.has("Reflex=Yes"):
        return False
    agrees = pronoun.has("Number=Plur") == (noun.has("Number=Plur") or bool(noun.dependent("conj")))
    return pronoun.has("PronType=Dem") or (agrees and pronoun.has("PronType=Prs") and pronoun.has("Person=3"))


def _antecedent(node: Node, frame: Frame, nodes: Sequence[Node], tables: Roles) -> Node:
    """The noun that a relative pronoun stands for; any other word is its own."""
    is_relative = node.has("PronType=Rel")
    if node.upos != "PRON" or not (is_relative or node.lemma in tables.relative_pronouns):
        return node
    clause = _relative_clause(frame)
    noun = clause.node.head if clause else None
    # One after the clause's verb is an ordinary pronoun: "the man who said that".
    if clause and noun and noun.upos in NOMINAL and noun.at < node.at < clause.node.at:
        return noun
    if is_relative:  # The parser hung the clause elsewhere. Its noun is most often the last one.
        before = reversed(nodes[max(node.at - 3, 0) : node.at])
        return next((_whole_name(one) for one in before if one.upos in NOMINAL), node)
    return node


def _whole_name(node: Node) -> Node:
    return node.head if node.head and node.relation == "flat" else node


def _relative_clause(frame: Frame | None) -> Frame | None:
    for _ in range(_FARTHEST_RELATIVE):
        if frame is None or frame.node.word.deprel in _RELATIVE_CLAUSES:
            return frame
        frame = frame.under("conj", "xcomp", "ccomp")
    return None


def _bare_relative_object(frame: Frame, frames: Frames, tables: Roles) -> Node | None:
    """``the film I saw``, ``the film I want to see``: the noun is the object that the last verb lacks."""
    clause = frame.under("xcomp") or frame
    noun, subject = clause.node.head, clause.node.dependent("nsubj")
    if not (tables.bare_relatives and clause.node.word.deprel == "acl:relcl" and noun and subject):
        return None
    if frame.is_copular or noun.lemma in tables.adverbial_nouns or clause.grammatical_subject is noun:
        return None
    has_pronoun = any(
        one.has("PronType=Rel") or one.has("PronType=Int")
        for child in clause.node.children
        if child.at <= subject.at
        for one in (child, *child.children)
    )
    is_filled = any(one.upos == "ADP" and one.relation == "obl" for one in frame.node.children) or any(
        one in frames and one.upos == "VERB" for one in frame.node.dependents("xcomp", "ccomp")
    )
    return None if has_pronoun or is_filled or clause.object is noun else noun


def _introduced_by(node: Node, prepositions: frozenset[str]) -> Node | None:
    """The first oblique dependent that one of these prepositions introduces."""
    obliques = (one for one in node.dependents("obl") if one.upos != "NUM")
    return next(
        (one for one in obliques if any(case.lemma in prepositions for case in one.dependents("case"))), None
    )


def _agent(node: Node, tables: Roles) -> Node | None:
    return node.dependent("obl:agent") or _introduced_by(node, tables.agent_prepositions)


def _recipient(node: Node, tables: Roles) -> Node | None:
    indirect = (one for one in node.dependents("iobj") if one.lemma not in tables.not_recipients)
    prepositions = tables.recipient_prepositions if node.lemma in tables.recipient_verbs else frozenset()
    return next(indirect, None) or _introduced_by(node, prepositions)


def _governor(frame: Frame, tables: Roles) -> str | None:
    for verb, after in pairwise(frame.verbs):
        if verb.lemma in tables.modals and after.has("VerbForm=Inf"):
            return verb.lemma
    if above := frame.under("xcomp"):
        return above.governor if above.is_helper else above.node.lemma
    return first.governor if (first := frame.first_conjunct) else None
