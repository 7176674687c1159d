"""The tense and mood of each predicate, from its whole group of verbs."""

from collections.abc import Sequence
from itertools import pairwise

from verlan.clauses.frames import Frame, Frames
from verlan.clauses.graph import Node, matches
from verlan.clauses.model import Mood, Tense
from verlan.clauses.tables import Tenses

_TENSES: dict[str, Tense] = {"Past": "past", "Imp": "past", "Pqp": "past", "Fut": "future"}
_MOODS: dict[str, Mood] = {"Cnd": "conditional", "Imp": "imperative", "Sub": "subjunctive"}


def mark_tenses(frames: Frames, nodes: Sequence[Node], tables: Tenses) -> None:
    given: dict[Node, Tense] = {run[0]: "future" for run in matches(tables.future_verbs, nodes)}
    given.update((run[0], "past") for run in matches(tables.past_verbs, nodes))
    for frame in frames.values():
        if finite := frame.finite_verb:
            frame.tense, frame.mood = _of_finite(frame, finite, tables)
        elif above := frame.under("xcomp") or frame.first_conjunct:
            frame.tense, frame.mood = above.tense, above.mood
        if _is_perfect(frame, tables) and frame.tense != "future":
            frame.tense = "past"
        # Without a subject it is a verb of motion in the imperative: "va voir".
        if frame.node in given and frame.mood != "imperative" and _has_infinitive(frame.node):
            frame.tense, frame.is_helper = given[frame.node], True


def _of_finite(frame: Frame, finite: Node, tables: Tenses) -> tuple[Tense, Mood]:
    features = finite.word.features
    auxiliaries = {verb.lemma for verb in frame.verbs if verb.upos == "AUX"}
    tense = "future" if auxiliaries & tables.future_auxiliaries else _TENSES.get(features.get("Tense", ""))
    is_conditional = auxiliaries & tables.conditional_auxiliaries
    mood = "conditional" if is_conditional else _MOODS.get(features.get("Mood", ""))
    return tense or "present", mood or "indicative"


def _is_perfect(frame: Frame, tables: Tenses) -> bool:
    return any(
        verb.lemma in tables.perfect_auxiliaries
        and verb.relation == "aux"
        and verb.word.deprel != "aux:pass"
        and not after.has("Tense=Pres")
        for verb, after in pairwise(frame.verbs)
    )


def _has_infinitive(node: Node) -> bool:
    return any(
        verb.has("VerbForm=Inf")
        for complement in node.dependents("xcomp")
        for verb in (complement, *complement.dependents("aux", "cop"))
    )
