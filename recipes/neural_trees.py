"""The examples that teach tags and trees: treebanks, their misspelt copies, and very short sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from recipes import grammar, tagger
from recipes.corpus import Corpus
from recipes.labels import rewritten
from recipes.short_sentences import short_sentences
from recipes.writing_errors import WritingErrors
from verlan.neural.heads import Example
from verlan.pipeline import Pipeline
from verlan.training.examples import Typed, read_examples

_CARELESSNESS = 5
"""A misspelt copy of a tree has so many times the errors of a real post."""


class Sources(grammar.Treebanks, kw_only=True):
    tags: list[Corpus]
    """The treebanks whose tags the model follows. The tags of any other only help an auxiliary head."""
    short_patterns: list[str] = []
    short_sentences: int = 0
    """How many are made from those patterns; see `recipes.short_sentences`."""


def groups(
    sources: Sources, reader: Pipeline, errors: WritingErrors, raw: Iterable[Corpus]
) -> Iterator[tuple[str, list[Example]]]:
    """Examples, by the name of their group. `raw` text tells which words are common."""
    followed = [corpus.key for corpus in sources.tags]
    for corpus in {own.key: own for own in (*sources.tags, *sources.treebanks)}.values():
        sentences, foreign = _typed(corpus, sources, reader), corpus.key not in followed
        yield corpus.key, read_examples(sentences, reader, foreign_tags=foreign)
        copies = [
            one._replace(tokens=[_misspelt(token, errors) for token in one.tokens]) for one in sentences
        ]
        yield "misspelt-trees", read_examples(copies, reader, foreign_tags=foreign)
    posts = (post for corpus in raw for post in islice(corpus.lines(), 50_000))
    counts = Counter(word for post in posts for word in re.findall(r"\w+", post))
    trees = short_sentences(sources.short_patterns, reader.lexicon, counts, Random(0))
    yield "short", read_examples(list(map(Typed.plain, islice(trees, sources.short_sentences))), reader)


def _typed(corpus: Corpus, sources: Sources, reader: Pipeline) -> list[Typed]:
    if corpus.source.format == "posts":
        return [
            Typed(sentence.normalized_tree, [token.text for token in sentence.tokens], sentence.alignment)
            for post in corpus.posts()
            for sentence in post.sentences
        ]
    if corpus in sources.treebanks:
        own = grammar.Treebanks(treebanks=[corpus], rarest_label=sources.rarest_label)
        return list(map(Typed.plain, own.trees(reader.language)))
    return list(map(Typed.plain, tagger.tagged_sentences([corpus], []).sentences))


def _misspelt(token: str, errors: WritingErrors) -> str:
    """An error that would make several tokens is not made."""
    typed = rewritten(token, errors(token, _CARELESSNESS))
    return token if " " in typed else typed
