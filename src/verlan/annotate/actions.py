"""What a key in the editor asks for, done to a draft and saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from verlan.annotate import edit_phrases, edit_words, versions
from verlan.annotate.differences import Difference, Located, differences, take
from verlan.annotate.draft import FUNCTIONS, TREES, WORDS, Draft
from verlan.annotate.edit_phrases import Selection, select
from verlan.annotate.project import Annotator, Project
from verlan.annotate.reparse import reparse, retag_new_words, with_lemmas
from verlan.annotate.scheme import Scheme
from verlan.errors import InputError
from verlan.pipeline import Pipeline

LAYER_NAMES = {WORDS: "words and tags", TREES: "trees", FUNCTIONS: "functions"}
_LONGEST_TEXT = 500
_FORCED = "The model has no tree with all your pins, so they were laid over its nearest one."

Action = Literal[
    "respell", "as_typed", "cut_tokens", "join_tokens", "split_sentence", "join_sentences",
    "relabel", "function", "add_phrase", "delete_phrase", "attach", "left", "up", "right", "pin",
    "reparse", "validate", "finish", "take", "undo", "redo",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Edit:
    """An action on a selection of words, or on a phrase. Each action reads only the fields that it needs."""

    revision: int
    """The one that the annotator was looking at."""
    action: Action
    start: int = 0
    end: int = 1
    phrase: int | None = None
    text: str = ""
    """A label, a function, a standard form, or tokens between spaces."""
    layer: Literal[1, 2, 3] = 2
    parent: int = 0
    """The phrase to attach to."""
    side: Literal[0, 1] = 0
    difference: int | None = None
    """Which one to take from `side`; with none, all those that are undecided."""


class Outcome(NamedTuple):
    draft: Draft
    action: str
    """For the history."""
    notice: str | None = None


class Dispute(NamedTuple):
    difference: Difference
    decision: int | Literal["own"] | None
    """The side that was taken, or ``own`` if the adjudicator gave a third answer."""


def perform(project: Project, user: Annotator, post: int, edit: Edit) -> str | None:
    """Apply an edit and save it. The result is anything that the annotator should be told."""
    base = versions.editable(project, user, post, edit.revision)
    if edit.action == "undo" or edit.action == "redo":
        versions.step(project, user, base, edit.action)
        return None
    if len(edit.text) > _LONGEST_TEXT:
        raise InputError(f"this is longer than the limit of {_LONGEST_TEXT} characters; select less")
    sides = [draft for _, draft in versions.sides(project, user, post)]
    nlp = project.nlp
    draft, action, notice = apply(base.draft, edit, project.scheme, nlp, sides)
    if draft != base.draft:
        versions.save(project, user, base, with_lemmas(draft, nlp, base.draft), action)
    return notice


def apply(draft: Draft, edit: Edit, scheme: Scheme, nlp: Pipeline, sides: Sequence[Draft] = ()) -> Outcome:
    """`sides` are the annotators' versions, in an adjudication."""
    if edit.action == "take":
        return _take(draft, edit, sides)
    if edit.action in ("validate", "finish"):
        return _validate(draft, FUNCTIONS if edit.action == "finish" else edit.layer, scheme, nlp, sides)
    chosen = select(draft, edit.start, edit.end, edit.phrase)
    if edit.action == "reparse":
        found = reparse(draft, nlp, word=chosen.start, functions_only=edit.layer == FUNCTIONS)
        same = "The model has nothing to change." if found.draft.content == draft.content else None
        return Outcome(found.draft, "re-parse", _FORCED if found.forced else same)
    edited = _edit_words(draft, chosen, edit, scheme, nlp) or _edit_phrases(draft, chosen, edit, scheme)
    words = [word.text for word in draft.words[chosen.start : chosen.end]]
    about = " ".join(words if len(words) < 5 else [*words[:2], "…", words[-1]])
    name = (
        f"attach {edit.action}" if edit.action in ("left", "up", "right") else edit.action.replace("_", " ")
    )
    action = f"{name} “{about}”" + (f" → {edit.text}" if edit.text else "")
    # A finished post may be corrected, but goes back to the queue if that breaks the scheme.
    old = {problem.message for problem in scheme.problems(draft)}
    sound = min(
        (new.layer - 1 for new in scheme.problems(edited) if new.message not in old), default=FUNCTIONS
    )
    return Outcome(replace(edited, validated=min(edited.validated, sound)), action)


def _edit_words(draft: Draft, chosen: Selection, edit: Edit, scheme: Scheme, nlp: Pipeline) -> Draft | None:
    def kind_of(token: str) -> str:
        return nlp.tokenizer.pretokenized("_".join(token.split())).sentences[0].tokens[0].kind

    match edit.action:
        case "respell":
            edited = edit_words.respell(draft, chosen, edit.text, nlp.tokenizer.cut)
        case "as_typed":
            edited = edit_words.as_typed(draft, chosen)
        case "cut_tokens":
            edited = edit_words.cut_tokens(draft, chosen, edit.text, kind_of)
        case "join_tokens":
            edited = edit_words.join_tokens(draft, chosen, kind_of)
        case "split_sentence":
            return edit_words.split_sentence(draft, chosen.start)
        case "join_sentences":
            return edit_words.join_sentences(draft, chosen.start, scheme.top)
        case _:
            return None
    return retag_new_words(draft, edited, nlp)


def _edit_phrases(draft: Draft, chosen: Selection, edit: Edit, scheme: Scheme) -> Draft:
    match edit.action:
        case "relabel":
            scheme.check("tag" if chosen.phrase is None else "phrase", edit.text)
            return edit_phrases.relabel(draft, chosen, edit.text)
        case "function":
            scheme.check_function(edit.text)
            return edit_phrases.set_function(draft, chosen, edit.text)
        case "add_phrase":
            scheme.check("phrase", edit.text)
            return edit_phrases.add_phrase(draft, chosen, edit.text, scheme.top)
        case "delete_phrase":
            return edit_phrases.delete_phrase(draft, chosen)
        case "attach":
            return edit_phrases.attach(draft, chosen, edit.parent)
        case "left" | "up" | "right":
            return edit_phrases.attach(draft, chosen, edit_phrases.neighbour(draft, chosen, edit.action))
        case _:
            return edit_phrases.toggle_pins(draft, chosen, edit.layer)


def _validate(draft: Draft, layer: int, scheme: Scheme, nlp: Pipeline, sides: Sequence[Draft]) -> Outcome:
    """As in the paper, the next layer is then pre-annotated from the validated ones."""
    for problem in scheme.problems(draft):
        if problem.layer <= layer:
            raise InputError(problem.message)
    if layer == FUNCTIONS and (left := sum(one.decision is None for one in disputes(draft, sides))):
        raise InputError(f"{left} of the differences are not decided yet")
    validated, notice = edit_phrases.validate(draft, layer), None
    if draft.validated < layer < FUNCTIONS:
        validated, _, forced = reparse(validated, nlp, functions_only=layer == TREES)
        notice = _FORCED if forced and layer == WORDS else None
    return Outcome(validated, f"validate {LAYER_NAMES[layer]}", notice)


def disputes(draft: Draft, sides: Sequence[Draft]) -> list[Dispute]:
    """The annotators' differences, and what the adjudicated draft makes of each."""
    if len(sides) != 2:
        return []
    found, located = [], [Located(one) for one in (draft, *sides)]
    for number, difference in enumerate(differences(*sides)):
        own, *answers = (one.answer(difference) for one in located)
        followed = answers.index(own) if own in answers else None
        # The draft starts as the first side, so to follow that one is no decision in itself.
        undecided = followed == 0 and number not in draft.settled and draft.validated < FUNCTIONS
        found.append(Dispute(difference, "own" if followed is None else None if undecided else followed))
    return found


def _take(draft: Draft, edit: Edit, sides: Sequence[Draft]) -> Outcome:
    found = disputes(draft, sides)
    if edit.difference is None:
        numbers = [number for number, one in enumerate(found) if one.decision is None]
    elif 0 <= edit.difference < len(found):
        numbers = [edit.difference]
    else:
        raise InputError("there is no such difference")
    for number in numbers:
        draft = take(draft, found[number].difference, sides[edit.side])
    which = ", ".join(str(number + 1) for number in numbers)
    return Outcome(
        replace(draft, settled=draft.settled.union(numbers)), f"take {'AB'[edit.side]} for {which}"
    )
