"""Learns the ``tokenizer`` part of a model."""

from collections.abc import Iterable, Sequence

from verlan.languages import Language
from verlan.store import Arrays
from verlan.tokenize.compounds import learn_compounds
from verlan.tokenize.sentences import learn_sentences
from verlan.tokenize.tokenizer import Tokenizer
from verlan.tokenize.weights import pack_weights


def train_tokenizer(
    language: Language, *, words: Iterable[Sequence[str]] = (), texts: Iterable[tuple[str, set[int]]] = ()
) -> Arrays:
    """The arrays of the part.

    `words` are the leaves of a treebank's trees, and teach compounds. `texts` are lines of raw text, each
    with the characters at which its sentences start, and teach where sentences end.
    """
    compounds = pack_weights("compound", learn_compounds(words, Tokenizer(language).tables))
    tokenizer = Tokenizer(language, learned={**compounds, **pack_weights("sentence", {})})
    lines = [(tokenizer.tokens(text, 0, len(text)), starts) for text, starts in texts]
    return {**compounds, **pack_weights("sentence", learn_sentences(lines, tokenizer.tables))}
