"""Gold and predicted sentences, placed on one ruler: the characters of gold, less white space."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from verlan.errors import InputError

Span = tuple[int, int]

MOST_ALIGNED_CHARACTERS = 50_000
"""In a sentence or post that the two sides spell differently. Aligning takes a bit for each pair."""


class Stretch(NamedTuple):
    """The indices of some gold sentences, and of the predicted ones that stand for them."""

    gold: range
    predicted: range


def squeezed(text: str) -> str:
    return "".join(text.split())


def stretches(gold: Sequence[str], predicted: Sequence[str], source: str) -> Iterator[Stretch]:
    """The shortest runs of sentences that spell the same text; or, if the texts differ, each in turn."""
    if "".join(gold) == "".join(predicted):
        counts = {end: count for count, end in enumerate(accumulate(map(len, predicted)), 1)}
        gold_done = done = 0
        for count, end in enumerate(accumulate(map(len, gold)), 1):
            if end in counts:
                yield Stretch(range(gold_done, count), range(done, counts[end]))
                gold_done, done = count, counts[end]
    elif len(gold) == len(predicted):
        yield from (Stretch(range(at, at + 1), range(at, at + 1)) for at in range(len(gold)))
    else:
        pairs = enumerate(zip(gold, predicted, strict=False))
        agreeing = next((at for at, (one, other) in pairs if other and one != other), None)
        number = (min(len(gold), len(predicted)) if agreeing is None else agreeing) + 1
        cause = f"{len(predicted):,} sentences for {len(gold):,} in gold; they part at number {number:,}"
        raise InputError.at(source, cause)


def moved(spans: Iterable[Span], predicted: str, gold: str) -> list[Span]:
    """Spans of the predicted text, on the same characters of gold."""
    if gold == predicted:
        return list(spans)
    if min(len(gold), len(predicted)) > MOST_ALIGNED_CHARACTERS:
        raise InputError(
            f"the gold text that starts {gold[:40]!r} and its prediction differ, and are over the limit of "
            f"{MOST_ALIGNED_CHARACTERS:,} characters for aligning them"
        )
    places = [len(gold)] * (len(predicted) + 1)
    for _, start, end, first, last in reversed(Indel.opcodes(predicted, gold).as_list()):
        places[start:end] = [min(first + step, last) for step in range(end - start)]
    return [(places[start], min(places[max(start, end - 1)] + 1, len(gold))) for start, end in spans]
