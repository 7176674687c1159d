"""Re-parse under an annotator's corrections: what is pinned stays, and the model fills in the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

from verlan.annotate.documents import sentences_of
from verlan.annotate.draft import FUNCTIONS, WHOLE, Draft, Leaf, Node
from verlan.annotate.edit_phrases import Selection, ancestors, validate
from verlan.engine import Request
from verlan.languages.shapes import LabelScheme
from verlan.pipeline import Pipeline
from verlan.projection.meta import Framed, with_meta
from verlan.tree import Bracket, Tree
from verlan.treebank.clean import category

Labelled = TypeVar("Labelled", Leaf, Node)


class Reparsed(NamedTuple):
    draft: Draft
    confidence: float
    """That of the least sure sentence."""
    forced: bool
    """Whether the model had no tree that fits, so that the pins were laid over its nearest one."""


def reparse(
    draft: Draft, nlp: Pipeline, *, word: int | None = None, functions_only: bool = False
) -> Reparsed:
    """Parse again the sentence that holds a word, or every sentence."""
    scheme = nlp.language.read("scheme", LabelScheme)
    chosen = [
        (span, sentence)
        for span, sentence in zip(draft.sentences, sentences_of(draft), strict=True)
        if word is None or span[0] <= word < span[1]
    ]
    framed = nlp.frame([sentence for _, sentence in chosen])
    requests = [
        _request(draft, span[0], one, scheme.phrases, functions_only)
        for (span, _), one in zip(chosen, framed, strict=True)
    ]
    analyses = nlp.engine.parse(requests)
    for (span, sentence), one, analysis in zip(chosen, framed, analyses, strict=True):
        tree = with_meta(one, analysis, [word.text for word in sentence.words], nlp.projection.meta).tagged
        draft = overlay(draft, span[0], tree, top=scheme.top, functions_only=functions_only)
    forced = any("dropped" in (analysis.fallback or "") for analysis in analyses)
    return Reparsed(draft, min(float(analysis.confidence) for analysis in analyses), forced)


def _request(draft: Draft, first: int, framed: Framed, known: Sequence[str] | None, whole: bool) -> Request:
    """Pins on meta-text, and labels that the language lacks, would only make the engine drop the others."""
    start, end = first + framed.start, first + framed.end
    words = enumerate(draft.words[start:end])
    tags = {at: category(word.label) for at, word in words if word.pin or whole}
    brackets = [
        Bracket(category(node.label), node.start - start, node.end - start)
        for node in draft.phrases
        if (node.pin or whole) and start <= node.start and node.end <= end
    ]
    request = framed.request
    usable = [bracket for bracket in dict.fromkeys(brackets) if not known or bracket.label in known]
    return request._replace(tags={**(request.tags or {}), **tags}, brackets=usable)


def overlay(draft: Draft, first: int, tree: Tree, *, top: str | None, functions_only: bool = False) -> Draft:
    """Take a proposed tree for the sentence that starts at `first`, wherever it does not go against a pin."""
    last = first + len(tree)
    words = {
        at: _merged(word, tag) if word.pin or functions_only else word.tagged(tag)
        for at, (word, tag) in enumerate(zip(draft.words[first:last], tree.tags, strict=True), first)
    }
    kept = [node for node in draft.phrases if first <= node.start < last and (node.pin or functions_only)]
    offered = (Node(label, first + start, first + end) for label, start, end in tree.brackets)
    pinned = chains(kept)
    proposed = chains(
        node
        for node in offered
        if node.bare not in draft.rejected and not any(node.crosses(*span) for span in pinned)
    )
    phrases = [node for node in draft.phrases if not first <= node.start < last]
    for span in pinned.keys() | proposed.keys():
        phrases += _chain(pinned.get(span, []), proposed.get(span, []), top, functions_only)
    merged = draft.with_words(words).with_phrases(phrases)
    if functions_only:
        return merged
    # The model may not put a phrase between what the annotator attached and its parent.
    between = {
        at
        for child in draft.attached
        if first <= child.start < last and (old := _above(draft, child)) and draft.phrases[old[0]].pin
        for at in takewhile(lambda at: not merged.phrases[at].pin, _above(merged, child))
    }
    return merged.with_phrases(node for at, node in enumerate(merged.phrases) if at not in between)


def _above(draft: Draft, child: Bracket) -> list[int]:
    """The phrases above some words or a phrase, from its parent up; none if the phrase is gone."""
    own = [at for at, node in enumerate(draft.phrases) if node.bare == child]
    if child.label and not own:
        return []
    phrase = max(own, key=lambda at: draft.phrases[at].pin, default=None)
    return ancestors(draft, Selection(child.start, child.end, phrase))[::-1]


def chains(phrases: Iterable[Node]) -> dict[tuple[int, int], list[Node]]:
    """The phrases over each span, from the top down."""
    found = defaultdict(list)
    for node in phrases:
        found[node.start, node.end].append(node)
    return found


def _chain(pinned: list[Node], proposed: list[Node], top: str | None, functions_only: bool) -> list[Node]:
    """The model's phrases over a span if they include the pinned ones in order; else those alone."""
    waiting, merged = list(pinned), []
    for node in proposed:
        fits = waiting and waiting[0].bare == node.bare
        merged.append(_merged(waiting.pop(0), node.label) if fits else node)
    if not waiting and not functions_only:
        return merged
    labels = {node.bare: node.label for node in proposed}
    own = [_merged(node, labels.get(node.bare, node.label)) for node in pinned]
    lacks_top = not functions_only and all(category(node.label) != top for node in pinned)
    return [node for node in proposed if lacks_top and category(node.label) == top] + own


def _merged(kept: Labelled, proposed: str) -> Labelled:
    """A pinned category takes the model's function, unless that is pinned too."""
    agrees = kept.pin < WHOLE and category(proposed) == category(kept.label)
    return kept._replace(label=proposed) if agrees else kept


def retag_new_words(before: Draft, draft: Draft, nlp: Pipeline) -> Draft:
    """After an edit to the words of one sentence, tag those that are new and not pinned."""
    known = {(run.start, word.text) for run in before.runs for word in run.words}
    placed = enumerate((run.start, word) for run in draft.runs for word in run.words)
    new = [at for at, (start, word) in placed if (start, word.text) not in known and not word.pin]
    if not new:
        return draft
    start, end = draft.sentence_of(new[0])
    sentence = sentences_of(draft)[draft.sentences.index((start, end))]
    nlp.tag([sentence])
    tags = {at: sentence.words[at - start].tag or "" for at in new}
    changed = {at: tag for at, tag in tags.items() if tag != category(draft.words[at].label)}
    return draft.with_words({at: draft.words[at].tagged(tag) for at, tag in changed.items()})


def rebracket(draft: Draft, word: int, nlp: Pipeline) -> Draft:
    """Add the model's phrases over and beside a word that was made of several. No other phrase changes."""
    proposed = reparse(validate(draft, FUNCTIONS), nlp, word=word).draft
    old = iter(draft.phrases)  # They were all pinned for the parse, so they come back in their order.
    near = (node for node in proposed.phrases if node.pin or node.start - 1 <= word <= node.end)
    return draft.with_phrases([next(old) if node.pin else node for node in near])


def with_lemmas(draft: Draft, nlp: Pipeline) -> Draft:
    """Look up the lemma of each word that has none."""
    return draft.with_words(
        {
            at: word._replace(lemma=nlp.lexicon.lemma(word.text, category(word.label)))
            for at, word in enumerate(draft.words)
            if word.lemma is None
        }
    )
