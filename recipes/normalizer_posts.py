"""Posts with a standard spelling for each token, as the ranker needs them, and the pairs seen in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from recipes.labels import LabelledPost, Span, rewritten
from verlan.document import Token
from verlan.normalize.orthography import lookup_key
from verlan.normalize.rules import Rules
from verlan.normalize.vocabulary import STANDARD, Vocabulary
from verlan.tokenize import Tokenizer
from verlan.training.spelling import spellings_for

_FEWEST_FOR_PHRASE = 2
"""A change to two tokens at once is only looked for again if it was seen so often."""
_FEWEST_FOR_HABIT = 2
"""A reading that was seen less often may be a slip of the labels."""


class Labelled(NamedTuple):
    """A token and its standard spelling: empty if it is read with the token before, `None` if not known."""

    typed: str
    kind: str
    standard: str | None


Post = list[Labelled]


def as_post(post: LabelledPost, tokenizer: Tokenizer) -> Post:
    """Edits are tied to characters; each is shared out among the tokens that it touches."""
    tokens = _glued([token for sentence in tokenizer(post.text).sentences for token in sentence.tokens])
    standards = [token.text for token in tokens]
    for first, last in _edited_runs(tokens, post.edits):
        start, end = tokens[first].start, tokens[last].end
        edits = [Span(one.start - start, one.end - start, one.label) for one in post.edits]
        text = rewritten(post.text[start:end], [one for one in edits if 0 <= one.start < end - start])
        typed = standards[first : last + 1]
        each = spellings_for(typed, tokenizer.tokens(text, 0, len(text)), text)
        is_whole = not all(each) or len(typed) == 1
        standards[first : last + 1] = [text, *[""] * (last - first)] if is_whole else each
    return [
        Labelled(token.text, token.kind, standard and lookup_key(standard).replace("_", " "))
        for token, standard in zip(tokens, standards, strict=True)
    ]


def _glued(tokens: Sequence[Token]) -> list[Token]:
    """What the tokenizer cut from one run of letters (``do`` ``nt``) is one token to the normaliser."""
    glued: list[Token] = []
    for token in tokens:
        if glued and glued[-1].end == token.start and (glued[-1].text + token.text).isalpha():
            glued[-1] = replace(glued[-1], text=glued[-1].text + token.text, end=token.end)
        else:
            glued.append(token)
    return glued


def _edited_runs(tokens: Sequence[Token], edits: Sequence[Span]) -> list[tuple[int, int]]:
    """The first and the last token of each run that edits touch. Edits that share a token share a run."""
    found: list[tuple[int, int]] = []
    for start, end, _ in edits:
        touched = [at for at, token in enumerate(tokens) if token.start < end and start < token.end]
        if touched:
            found.append(
                (found.pop()[0] if found and found[-1][1] == touched[0] else touched[0], touched[-1])
            )
    return found


def as_labelled_post(post: Post) -> LabelledPost:
    """Its tokens between spaces, with an edit for each run that is misspelt."""
    edits, start = [], 0
    for tokens in _linked(post):
        typed, standard = " ".join(token.typed for token in tokens), tokens[0].standard
        if standard and standard != lookup_key(typed).replace("_", " "):
            edits.append(Span(start, start + len(typed), standard))
        start += len(typed) + 1
    return LabelledPost(" ".join(token.typed for token in post).replace("_", " "), "", edits, [])


def _linked(post: Post) -> Iterator[Post]:
    """The runs of tokens that are read as a whole."""
    numbers = [0]
    for token in post:
        numbers.append(numbers[-1] + (token.standard != ""))
    for _, group in groupby(zip(numbers[1:], post, strict=True), key=lambda pair: pair[0]):
        yield [token for _, token in group]


def _readings(post: Post) -> Iterator[tuple[str, str]]:
    """The key of each labelled word or pair of words, and its standard spelling."""
    for tokens in _linked(post):
        typed = " ".join([lookup_key(token.typed) for token in tokens])
        if (
            tokens[0].standard
            and tokens[0].kind in ("word", "number")
            and len(tokens) <= 2
            and "_" not in typed
        ):
            yield typed, tokens[0].standard


def reconciled(first: Sequence[Post], second: Sequence[Post]) -> tuple[list[Post], list[Post]]:
    """Two sets of posts, without one's labels for each spelling that they usually read in different ways.

    The set that corrects the spelling keeps its labels, and the first set does if both correct it.
    """
    of_first, of_second = _usual_readings(first), _usual_readings(second)
    disputed = {typed for typed, standard in of_first.items() if of_second.get(typed, standard) != standard}
    left_as_typed = {typed for typed in disputed if of_first[typed] == typed}
    return _unlabelled(first, left_as_typed), _unlabelled(second, disputed - left_as_typed)


def _unlabelled(posts: Sequence[Post], keys: set[str]) -> list[Post]:
    return [
        [token._replace(standard=None) if lookup_key(token.typed) in keys else token for token in post]
        for post in posts
    ]


def _usual_readings(posts: Sequence[Post]) -> dict[str, str]:
    counts = Counter(reading for post in posts for reading in _readings(post))
    return dict(reading for reading, count in reversed(counts.most_common()) if count >= _FEWEST_FOR_HABIT)


def seen_pairs(posts: Sequence[Post], vocabulary: Vocabulary, rules: Rules) -> dict[str, dict[str, int]]:
    """How often each spelling was read each way, if it was ever changed, has a rule or is no common word."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    readings = [list(_readings(post)) for post in posts]
    for typed, standard in (reading for own in readings for reading in own):
        counts[typed][standard] += 1
    counts = {
        typed: own for typed, own in counts.items() if " " not in typed or own.total() >= _FEWEST_FOR_PHRASE
    }
    for before, after in (pair for own in readings for pair in pairwise(own)):
        if (typed := f"{before[0]} {after[0]}") in counts:
            counts[typed][typed] += 1
    return {
        typed: dict(own.most_common())
        for typed, own in counts.items()
        if set(own) != {typed}
        or (typed,) in rules.readings
        or (typed.isalpha() and not vocabulary.facts(typed).status & STANDARD)
    }
