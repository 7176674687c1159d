"""What a key in the editor asks for, done to a draft and saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from verlan.annotate import edit_phrases, edit_words, traces, versions
from verlan.annotate.adjudication import Comparison
from verlan.annotate.draft import FUNCTIONS, TREES, WORDS, Draft
from verlan.annotate.edit_phrases import Selection, select
from verlan.annotate.project import Annotator, Project
from verlan.annotate.reparse import rebracket, reparse, retag_new_words, with_lemmas
from verlan.annotate.scheme import Scheme
from verlan.annotate.versions import Request
from verlan.errors import InputError
from verlan.pipeline import Pipeline

LAYER_NAMES = {WORDS: "words and tags", TREES: "trees", FUNCTIONS: "functions"}
_LONGEST_TEXT = 500
_FORCED = "The model has no tree with all your pins, so they were laid over its nearest one."
_UNFINISHED = "This post is no longer finished, so exports leave it out until you finish it again."

Action = Literal[
    "respell", "as_typed", "cut_tokens", "join_tokens", "split_sentence", "join_sentences",
    "relabel", "function", "lemma", "add_phrase", "delete_phrase", "attach", "left", "up", "right", "pin",
    "reparse", "validate", "finish", "take", "undo", "redo",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Edit:
    """An action on a selection of words, or on a phrase. Each action reads only the fields that it needs."""

    revision: int
    """The revision of the post that the annotator was looking at."""
    action: Action
    request: Request = None
    start: int = 0
    end: int = 1
    phrase: int | None = None
    text: str = ""
    """A label, a function, a lemma, a standard form, or tokens between spaces."""
    layer: Literal[1, 2, 3] = 2
    parent: int = 0
    """The phrase to attach to."""
    side: Literal[0, 1] = 0
    difference: int | None = None
    """Which one to take from `side`; with none, all those that are undecided."""


class Outcome(NamedTuple):
    draft: Draft
    action: str
    """How the history of the post lists the edit."""
    notice: str | None = None


def perform(project: Project, user: Annotator, post: int, edit: Edit) -> str | None:
    """Apply an edit and save it. The result is anything that the annotator should be told."""
    if versions.has_saved(project, user, post, edit.request):
        return None
    base, notice = versions.editable(project, user, post, edit.revision), None
    if edit.action == "undo" or edit.action == "redo":
        draft = versions.step(project, user, base, edit.action, edit.request)
    elif len(edit.text) > _LONGEST_TEXT:
        raise InputError(f"this is longer than the limit of {_LONGEST_TEXT} characters; select less")
    else:
        nlp, sides = project.nlp, [draft for _, draft in versions.sides(project, user, post)]
        draft, action, notice = apply(base.draft, edit, project.scheme, nlp, sides)
        if draft != base.draft:
            versions.save(project, user, base, with_lemmas(draft, nlp), action, edit.request)
    unfinished = _UNFINISHED if draft.validated < base.draft.validated == FUNCTIONS else None
    return " ".join(filter(None, (notice, _traces_lost(project, base, draft), unfinished))) or None


def _traces_lost(project: Project, base: versions.Version, draft: Draft) -> str | None:
    """A warning if the edit loses traces of an imported tree. It comes now, while it is easy to undo."""
    traced = traces.of_post(project, base.post)
    before, after = (
        Counter(traced.restore(project.projector.trees(one, typed=True)).lost if traced else ())
        for one in (base.draft, draft)
    )
    lost = list((after - before).elements())
    return f"The export will lack {', '.join(lost)} of the imported tree." if lost else None


def apply(draft: Draft, edit: Edit, scheme: Scheme, nlp: Pipeline, sides: Sequence[Draft] = ()) -> Outcome:
    """`sides` are the annotators' versions, in an adjudication."""
    if edit.action in ("take", "validate", "finish"):
        comparison = Comparison(sides[0], sides[1], scheme.top) if len(sides) == 2 else None
        if edit.action == "take":
            return _take(draft, edit, comparison)
        return _validate(draft, FUNCTIONS if edit.action == "finish" else edit.layer, scheme, nlp, comparison)
    chosen = select(draft, edit.start, edit.end, edit.phrase)
    if edit.action == "reparse":
        found = reparse(draft, nlp, word=chosen.start, functions_only=edit.layer == FUNCTIONS)
        same = "The model has nothing to change." if found.draft.content == draft.content else None
        return Outcome(found.draft, "re-parse", _FORCED if found.forced else same)
    edited, notice = _edit_words(draft, chosen, edit, scheme, nlp), None
    if edited is None:
        edited = _edit_phrases(draft, chosen, edit, scheme)
    elif len(edited.words) < len(draft.words) and (cut := _labels(draft) - _labels(edited)):
        edited = rebracket(edited, edited.firsts[draft.runs_over(chosen.start, chosen.end).start], nlp)
        notice = f"Joining these words took out {', '.join(cut.elements())}. Check the tree around them."
    # A finished post may be corrected, but goes back to the queue if that breaks the scheme.
    old = {problem.message for problem in scheme.problems(draft)}
    sound = min(
        (new.layer - 1 for new in scheme.problems(edited) if new.message not in old), default=FUNCTIONS
    )
    return Outcome(
        replace(edited, validated=min(edited.validated, sound)), _told(draft, chosen, edit), notice
    )


def _labels(draft: Draft) -> Counter[str]:
    return Counter(node.label for node in draft.phrases)


def _told(draft: Draft, chosen: Selection, edit: Edit) -> str:
    """An edit as the history lists it."""
    words = [word.text for word in draft.words[chosen.start : chosen.end]]
    about = " ".join(words if len(words) < 5 else [*words[:2], "…", words[-1]])
    name = (
        f"attach {edit.action}" if edit.action in ("left", "up", "right") else edit.action.replace("_", " ")
    )
    return f"{name} “{about}”" + (f" → {edit.text}" if edit.text else "")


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
        case "lemma":
            return edit_phrases.set_lemma(draft, chosen, edit.text)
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


def _validate(
    draft: Draft, layer: int, scheme: Scheme, nlp: Pipeline, comparison: Comparison | None
) -> Outcome:
    """As in the paper, the next layer is then pre-annotated from the validated ones."""
    for problem in scheme.problems(draft):
        if problem.layer <= layer:
            raise InputError(problem.message)
    if layer == FUNCTIONS and comparison and (left := len(comparison.undecided(draft))):
        raise InputError(f"{left} of the differences are not decided yet")
    validated, notice = edit_phrases.validate(draft, layer), None
    if draft.validated < layer < FUNCTIONS:
        validated, _, forced = reparse(validated, nlp, functions_only=layer == TREES)
        notice = _FORCED if forced and layer == WORDS else None
    return Outcome(validated, f"validate {LAYER_NAMES[layer]}", notice)


def _take(draft: Draft, edit: Edit, comparison: Comparison | None) -> Outcome:
    if comparison is None:
        raise InputError("there is no such difference")
    numbers = comparison.undecided(draft) if edit.difference is None else [edit.difference]
    for number in numbers:
        draft = comparison.decide(draft, number, edit.side)
    return Outcome(draft, f"take {'AB'[edit.side]} for {', '.join(str(number + 1) for number in numbers)}")
