"""More text to distil on than there is: copies of sentences in which words give way to others of their kind.

The teacher reads the copies afresh, so they need not mean anything (Tang et al. 2019).
"""

import numpy as np
from numpy.typing import NDArray

from verlan.languages.lexicon import Lexicon
from verlan.languages.spelling import canonical
from verlan.neural.sentences import Sentences

_REPLACED = 0.45
"""The share of the words that may change which do."""
_FIXED = 300
"""So many of the commonest spellings carry the grammar, and stay."""
_FLATTENING = 0.6
"""A word is drawn as its count to this power, so that rare ones are met more often."""


def with_variations(
    text: Sentences, chosen: NDArray[np.int64], lexicon: Lexicon, random: np.random.Generator
) -> Sentences:
    """All of `text`, then a varied copy of each `chosen` sentence."""
    lengths = text.lengths[chosen]
    ends = lengths.cumsum()
    numbers = text.numbers[
        np.repeat(text.starts[chosen] - ends + lengths, lengths) + np.arange(lengths.sum())
    ]
    counts = np.bincount(text.numbers)
    kinds = _kinds(text, counts, lexicon)
    # Each kind is a stretch of one ruler, on which each spelling takes room by its weight.
    order, weights = np.argsort(kinds, kind="stable"), counts**_FLATTENING
    ruler, rooms = weights[order].cumsum(), np.bincount(kinds, weights)
    changed = np.flatnonzero(random.random(len(numbers)) < _REPLACED)
    own = kinds[numbers[changed]]
    marks = rooms.cumsum()[own] - rooms[own] * random.uniform(0.001, 0.999, len(own))
    numbers[changed] = order[np.searchsorted(ruler, marks)]
    return Sentences(text.spellings, np.r_[text.numbers, numbers], np.r_[text.starts, text.starts[-1] + ends])


def _kinds(text: Sentences, counts: NDArray[np.int64], lexicon: Lexicon) -> NDArray[np.int64]:
    """Words of a kind have the same lexicon readings and capitals. Of unlisted words, only names vary."""
    fixed = set(np.argsort(-counts)[:_FIXED].tolist())
    known: dict[object, int] = {}
    kinds = []
    for number, (word, _, tag) in enumerate(text.spellings):
        readings = lexicon.spellings(canonical(word)).get(word.lower())
        free = (readings or word.istitle()) and word.isalpha() and not tag and number not in fixed
        kinds.append(
            known.setdefault((readings, word.istitle(), word.isupper()) if free else number, len(known))
        )
    return np.array(kinds)
