"""Edits to tokens, standard forms and sentence breaks. The phrases above them stretch or shrink to fit."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile
from typing import TypeVar

import regex

from verlan.annotate.documents import run_of
from verlan.annotate.draft import FREE, Draft, Leaf, Node, Run, Slice
from verlan.annotate.edit_phrases import Selection
from verlan.errors import InputError
from verlan.tree import Bracket
from verlan.treebank.clean import category

_UNTAGGED = ""

Span = TypeVar("Span", Bracket, Node)


def splice(draft: Draft, old: slice, runs: Sequence[Run]) -> Draft:
    """Put other runs over the same characters. An untagged word takes the label of the word it replaces.

    A phrase that started or ended between words that are now one has lost its edge, and is dropped.
    """
    first, last = draft.firsts[old.start], draft.firsts[old.stop]
    before, after = draft.words[first:last], [word for run in runs for word in run.words]
    widths = [
        width for parts in side_by_side(draft.runs[old], runs) for width in _widths(*map(_texts, parts))
    ]
    places = list(accumulate([1] * first + widths + [1] * (len(draft.words) - last), initial=0))
    closed = {at + 1 for at, width in enumerate(widths, first) if width == 0}
    heirs: list[Leaf] = []
    for at, (word, width) in enumerate(zip(before, widths, strict=True), first):
        if width == 1 and at not in closed:
            heirs.append(word)
        elif width:  # The tag of a word that was split or joined is only a guess.
            heirs += [Leaf(word.text, category(word.label))] * (width - 1) + [Leaf(word.text, word.label)]
    labelled = {
        at: heir if heir.text == word.text else heir._replace(text=word.text, lemma=None)
        for at, (word, heir) in enumerate(zip(after, heirs, strict=True), first)
        if word.label == _UNTAGGED
    }

    def moved(spans: Iterable[Span]) -> Iterator[Span]:
        whole = (span for span in spans if closed.isdisjoint((span.start, span.end)))
        return (span._replace(start=places[span.start], end=places[span.end]) for span in whole)

    spliced = replace(
        draft,
        runs=(*draft.runs[: old.start], *runs, *draft.runs[old.stop :]),
        breaks=tuple(places[at] for at in draft.breaks),
        rejected=frozenset(moved(draft.rejected)),
        attached=frozenset(moved(draft.attached)),
    )
    return spliced.with_words(labelled).with_phrases(moved(draft.phrases))


def side_by_side(one: Sequence[Run], other: Sequence[Run]) -> Iterator[tuple[Sequence[Run], Sequence[Run]]]:
    """Two readings of the same characters, cut wherever both start a run."""
    starts = {run.start: at for at, run in enumerate(other)}
    cuts = [(at, starts[run.start]) for at, run in enumerate(one) if at and run.start in starts]
    for (i, j), (next_i, next_j) in pairwise([(0, 0), *cuts, (len(one), len(other))]):
        yield one[i:next_i], other[j:next_j]


def _texts(runs: Sequence[Run]) -> list[str]:
    return [word.text for run in runs for word in run.words]


def _widths(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """How many new words each old word becomes. Words that stay at either end keep their places."""

    def shared(one: Sequence[str], other: Sequence[str], most: int) -> int:
        return min(most, len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))))

    most = min(len(old), len(new)) - 1
    right = shared(old[::-1], new[::-1], most)
    left = shared(old, new, most - right)
    pairs = most + 1 - left - right
    middle = [0] * (len(old) - most - 1) + [1] * pairs
    middle[-1] += len(new) - most - 1
    return [1] * left + middle + [1] * right


def respell(draft: Draft, chosen: Selection, standard: str, cut: Callable[[str], list[str]]) -> Draft:
    """Read the selected tokens together as `standard`. In it ``_`` joins words and ``|`` parts them."""
    old = draft.runs_over(chosen.start, chosen.end)
    tokens = tuple(token for run in draft.runs[old] for token in run.tokens)
    typed = draft.text[tokens[0].start : tokens[-1].end]
    if standard == typed and re.search("[_|]", typed):
        return splice(draft, old, [_run(draft, tokens, typed, [typed])])
    parts = [" ".join(part.split()) for part in re.split(r"\||(?<!\S)(\S+_\S+)", standard) if part]
    words = [
        word for part in parts for word in ([part.replace("_", " ").strip()] if "_" in part else cut(part))
    ]
    if not words or not all(words):
        raise InputError("a standard form needs at least one word")
    norm = " ".join(standard.replace("|", "").replace("_", " ").split())
    return splice(draft, old, [_run(draft, tokens, norm, words)])


def as_typed(draft: Draft, chosen: Selection) -> Draft:
    """Take back the normalisation: each token is one word, spelled as it was typed."""
    old = draft.runs_over(chosen.start, chosen.end)
    return splice(draft, old, [_plain(draft, token) for run in draft.runs[old] for token in run.tokens])


def join_tokens(draft: Draft, chosen: Selection, kind_of: Callable[[str], str]) -> Draft:
    """Make one token and one word of the selection. Corrections of its parts are kept."""
    old = draft.runs_over(chosen.start, chosen.end)
    runs = draft.runs[old]
    if sum(len(run.tokens) for run in runs) < 2:
        raise InputError("select at least two tokens to join")
    start, end = runs[0].start, runs[-1].end
    norm = runs[0].norm + "".join(draft.text[a.end : b.start] + b.norm for a, b in pairwise(runs))
    words = [word.text for word in runs[0].words] if len(runs) == 1 else [norm]
    return splice(
        draft, old, [_run(draft, (Slice(start, end, kind_of(draft.text[start:end])),), norm, words)]
    )


def cut_tokens(draft: Draft, chosen: Selection, spaced: str, kind_of: Callable[[str], str]) -> Draft:
    """Cut the selected characters as `spaced` shows: a space between tokens, ``_`` for one inside a token."""
    old = draft.runs_over(chosen.start, chosen.end)
    runs = draft.runs[old]
    spans = _spans(draft.text, runs[0].start, runs[-1].end, spaced)
    tokens = [Slice(start, end, kind_of(draft.text[start:end])) for start, end in spans]
    if len(runs) == 1 and len(runs[0].words) == len(tokens) > 1:  # "qil" read qu' il, cut as "q il"
        pairs = zip(tokens, runs[0].words, strict=True)
        return splice(draft, old, [_run(draft, (token,), word.text, [word.text]) for token, word in pairs])
    whole = {run.tokens[0][:2]: run for run in runs if len(run.tokens) == 1}
    return splice(draft, old, [whole.get(token[:2]) or _plain(draft, token) for token in tokens])


def _spans(text: str, start: int, end: int, spaced: str) -> list[tuple[int, int]]:
    parts = [r"\s*".join(map(re.escape, part)) for part in spaced.split()]
    pattern = r"\s*".join(f"({part})" for part in parts)
    found = re.compile(pattern.replace(r"\s*_\s*", r"(?:\s*+_\s*+|\s++)")).fullmatch(text, start, end)
    if not found:
        raise InputError("only spaces may change here: the characters of a post are never altered")
    spans = [found.span(group) for group in range(1, len(parts) + 1)]
    edges = {start + grapheme.start() for grapheme in regex.finditer(r"\X", text[start:end])}
    if any(first not in edges and not text[first - 1].isspace() for first, _ in spans):
        raise InputError("that would cut an emoji or an accented letter in two")
    return spans


def _run(draft: Draft, tokens: tuple[Slice, ...], norm: str, words: Sequence[str]) -> Run:
    return run_of(draft.text, tokens, norm, tuple(Leaf(word, _UNTAGGED) for word in words))


def _plain(draft: Draft, token: Slice) -> Run:
    typed = draft.text[token.start : token.end]
    return _run(draft, (token,), typed, [typed])


def split_sentence(draft: Draft, at: int) -> Draft:
    """Start a sentence at a word. Each phrase over the break leaves a half on both sides, unpinned."""
    if at not in draft.firsts[1:-1] or at in draft.breaks:
        raise InputError("a sentence can only be split between two of its tokens")
    present = {node.bare for node in draft.phrases}
    phrases: list[Node] = []
    for node in draft.phrases:
        if node.start < at < node.end:
            halves = Node(node.label, node.start, at, FREE), Node(node.label, at, node.end, FREE)
            phrases += [half for half in halves if half.bare not in present]
            present.update(half.bare for half in halves)
        else:
            phrases.append(node)
    return replace(draft, breaks=tuple(sorted([*draft.breaks, at]))).with_phrases(phrases)


def join_sentences(draft: Draft, at: int, top: str | None) -> Draft:
    """Join the sentence that starts at a word to the one before. Two `top` phrases become one."""
    if at not in draft.breaks:
        raise InputError("no sentence ends before this word")
    left, right = draft.sentence_of(at - 1), draft.sentence_of(at)
    tops = [node for node in draft.phrases if node[1:3] in (left, right)]
    merged = [node for node in tops if category(node.label) == top]
    over = [Node(node.label, left[0], right[1]) for node in (merged or tops)[:1]]
    joined = replace(draft, breaks=tuple(other for other in draft.breaks if other != at))
    return joined.with_phrases([*over, *(node for node in draft.phrases if node not in merged)])
