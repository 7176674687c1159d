"""From tagged sentences to the features that a tagger knows and their weights."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.errors import InputError
from verlan.languages.lexicon import Lexicon, without_accents
from verlan.store import Arrays, pack_strings
from verlan.tagger.features import SENTENCE_COLUMNS, FeatureIndex, Keys, describe_contexts, describe_words
from verlan.tagger.gradients import Batch, Optimiser
from verlan.tagger.network import SLOTS, Numbers, Weights, number_chosen, starts_of, whole_blocks
from verlan.tagger.settings import TaggerSettings
from verlan.tree import Tree, split_label

if TYPE_CHECKING:
    from verlan.clusters import Clusters

_TAG_BITS = 10
MOST_TAGS = 1 << _TAG_BITS
"""Every word is scored against every tag, so far beyond real tag sets training would seem to hang."""

_SMALLEST_WEIGHT = 0.08  # Dropping the sparse weights below this halves their number, at no cost in accuracy.


class _Sentence(NamedTuple):
    words: Numbers
    tags: Numbers
    corpus: int


def train_arrays(
    corpora: Sequence[Sequence[Tree]],
    lexicon: Lexicon,
    clusters: Clusters | None,
    settings: TaggerSettings,
    seed: int,
) -> Arrays:
    """A trained tagger, as it is stored. It follows the conventions of the first corpus."""
    random = np.random.default_rng(seed)
    trees = [(tree, number) for number, corpus in enumerate(corpora) for tree in corpus if len(tree)]
    labels = {label: split_label(label)[0] for label in {tag for tree, _ in trees for tag in tree.tags}}
    tags = sorted(set(labels.values()))
    if not 0 < len(tags) <= MOST_TAGS:
        raise InputError(f"a tagger needs sentences with 1 to {MOST_TAGS} different tags, not {len(tags)}")
    tag_numbers = {label: tags.index(tag) for label, tag in labels.items()}
    vocabulary, clean, epochs = _read(trees, tag_numbers, settings, random)
    word_keys = describe_words(vocabulary, lexicon, clusters)
    index, weights = _choose_features(clean, epochs[0], word_keys, len(tags), settings, random)
    word_features = index(word_keys)
    optimiser = Optimiser(weights, settings, random)
    batches = [batch for epoch in epochs for batch in _in_batches(epoch, settings.batch_words)]
    for step, sentences in enumerate(batches):
        words, gold, starts, contexts = _join(sentences, word_keys)
        optimiser.step(Batch(word_features[words], index(contexts), starts, gold), 1 - step / len(batches))
    keys, weights = _prune(index.keys, _for_tagging(weights, settings))
    return {
        "tags": pack_strings(tags),
        "key_gaps": np.diff(keys, prepend=np.uint32(0)),
        **weights.to_arrays(),
    }


def _read(
    trees: list[tuple[Tree, int]],
    tag_numbers: dict[str, int],
    settings: TaggerSettings,
    random: np.random.Generator,
) -> tuple[list[str], list[_Sentence], list[list[_Sentence]]]:
    """Number the words of (tree, corpus) pairs, and plan the epochs.

    Returns the vocabulary, the sentences as they are, and the sentences of each epoch, which are shuffled and
    sometimes retyped carelessly.
    """
    vocabulary: dict[str, int] = defaultdict(count().__next__)

    def encode(words: Sequence[str], tree: Tree, corpus: int) -> _Sentence:
        numbers = [vocabulary[word] for word in words], [tag_numbers[tag] for tag in tree.tags[: len(words)]]
        return _Sentence(np.array(numbers[0], np.int32), np.array(numbers[1], np.int32), corpus)

    clean = [encode(tree.leaves, tree, corpus) for tree, corpus in trees]
    auxiliary = np.array([sentence.corpus > 0 for sentence in clean])
    epochs = []
    for share in _auxiliary_shares(clean, settings):
        read = np.flatnonzero(~auxiliary | (random.random(len(clean)) < share))
        careless = random.random(len(read)) < settings.careless_share
        epochs.append(
            [
                encode(retype_carelessly(trees[i][0].leaves, random), *trees[i]) if retyped else clean[i]
                for i, retyped in zip(random.permutation(read), careless, strict=True)
            ]
        )
    return list(vocabulary), clean, epochs


def retype_carelessly(words: Sequence[str], random: np.random.Generator) -> list[str]:
    """The sentence in one letter case, without accents or without its last punctuation mark, at random."""
    case, accents, ending = random.random(3)
    retyped = list(words)
    if case < 0.7:
        retyped = [word.lower() for word in retyped]
    elif case < 0.8:
        retyped = [word.upper() for word in retyped]
    if accents < 0.3:
        retyped = [without_accents(word) for word in retyped]
    if ending < 0.6 and len(retyped) > 1 and retyped[-1] in (".", "!", "?"):
        retyped.pop()
    return retyped


def _auxiliary_shares(sentences: list[_Sentence], settings: TaggerSettings) -> list[float]:
    """For each pass, the share of auxiliary sentences that it reads: all at first, then fewer and fewer."""
    mean_share = (1 + settings.last_auxiliary_share) / 2
    words = sum(len(sentence.words) * (mean_share if sentence.corpus else 1) for sentence in sentences)
    fewest = settings.fewest_steps // math.ceil(words / settings.batch_words)
    epochs = max(min(settings.epochs, round(settings.most_words / words)), fewest, 1)
    return np.linspace(1, settings.last_auxiliary_share, epochs).tolist()


def _in_batches(sentences: list[_Sentence], batch_words: int) -> Iterator[list[_Sentence]]:
    batch_numbers = starts_of([len(sentence.words) for sentence in sentences])[:-1] // batch_words
    cuts = [0, *np.flatnonzero(np.diff(batch_numbers)) + 1, len(sentences)]
    return (sentences[start:end] for start, end in pairwise(cuts))


def _join(sentences: list[_Sentence], word_keys: Keys) -> tuple[Numbers, Numbers, NDArray[np.int64], Keys]:
    """The words, tags, starts and context keys of sentences laid end to end."""
    word_lists, tag_lists, corpora = zip(*sentences, strict=True)
    words, starts = np.concatenate(word_lists), starts_of([len(words) for words in word_lists])
    return (
        words,
        np.concatenate(tag_lists),
        starts,
        describe_contexts(word_keys, words, starts, np.array(corpora)),
    )


def _choose_features(
    clean: list[_Sentence],
    retyped: list[_Sentence],
    word_keys: Keys,
    tag_count: int,
    settings: TaggerSettings,
    random: np.random.Generator,
) -> tuple[FeatureIndex, Weights]:
    """Untrained weights for the features seen often enough, and for the tags that each was seen with."""
    words, tags, _, contexts = _join(retyped, word_keys)
    pairs, embedded = [], []
    for column, keys in enumerate(contexts.T):
        seen = np.sort(_pair(keys, tags))
        _, counts = np.unique(seen >> _TAG_BITS, return_counts=True)
        pairs.append(_distinct(seen[np.repeat(counts >= settings.context_count, counts)]))
        if column < SENTENCE_COLUMNS:
            embedded.append(pairs[-1] >> _TAG_BITS)
    uses = _distinct(np.concatenate([_pair(sentence.words, sentence.tags) for sentence in clean + retyped]))
    pairs += [_distinct(_pair(keys[uses >> _TAG_BITS], uses % MOST_TAGS)) for keys in word_keys.T]
    occurrences = np.bincount(words, minlength=len(word_keys))
    distinct_keys, places = np.unique(word_keys, return_inverse=True)
    totals = np.bincount(places.ravel(), np.repeat(occurrences, word_keys.shape[1]))
    embedded.append(distinct_keys[totals >= settings.embedding_count].astype(np.int64))
    seen = _distinct(np.concatenate(pairs))
    seen = seen[seen >> _TAG_BITS != 0]
    known, sizes = np.unique(seen >> _TAG_BITS, return_counts=True)
    chosen = np.isin(known, np.concatenate(embedded))

    def noise(rows: int, columns: int, deviation: float) -> NDArray[np.float32]:
        return random.standard_normal((rows, columns), np.float32) * np.float32(deviation)

    inputs = SLOTS * settings.embedding_size
    return FeatureIndex(known.astype(np.uint32)), Weights(
        sparse_starts=starts_of(sizes).astype(np.int32),
        sparse_tags=(seen % MOST_TAGS).astype(np.uint16),
        sparse=np.zeros(len(seen), np.float32),
        embedding_rows=number_chosen(chosen),
        embeddings=noise(int(chosen.sum()), settings.embedding_size, 0.01),
        hidden=noise(inputs, settings.hidden_size, inputs**-0.5),
        hidden_bias=np.zeros(settings.hidden_size, np.float32),
        output=noise(settings.hidden_size, whole_blocks(tag_count), settings.hidden_size**-0.5),
        transitions=np.zeros((tag_count + 1, tag_count + 1), np.float32),
    )


def _pair(numbers: NDArray[np.integer], tags: NDArray[np.integer]) -> NDArray[np.int64]:
    return numbers.astype(np.int64) << _TAG_BITS | tags


def _distinct(values: NDArray[np.int64]) -> NDArray[np.int64]:
    # np.unique hashes when it is not asked for counts, which is many times slower than sorting here.
    return np.unique(values, return_counts=True)[0]


def _for_tagging(weights: Weights, settings: TaggerSettings) -> Weights:
    """Scale the weights for use without dropout, and by the temperature."""
    features, units = 1 - settings.feature_dropout, 1 - settings.hidden_dropout
    return weights._replace(
        sparse=weights.sparse * (features / settings.temperature),
        embeddings=weights.embeddings * features,
        output=weights.output * (units / settings.temperature),
        transitions=weights.transitions / settings.temperature,
    )


def _prune(keys: Keys, weights: Weights) -> tuple[Keys, Weights]:
    """Drop the negligible sparse weights, and the features left with nothing."""
    kept = np.abs(weights.sparse) >= _SMALLEST_WEIGHT
    sizes = np.diff(starts_of(kept.astype(np.int64))[weights.sparse_starts])
    useful = (sizes > 0) | (weights.embedding_rows >= 0)
    return keys[useful], weights._replace(
        sparse_starts=starts_of(sizes[useful]).astype(np.int32),
        sparse_tags=weights.sparse_tags[kept],
        sparse=weights.sparse[kept],
        embedding_rows=weights.embedding_rows[useful],
    )
