"""The lexicon: a dictionary's words, tags and lemmas, with a treebank's lemmas where the two differ."""

from collections.abc import Iterator
from typing import Literal

from recipes import agid, lefff
from recipes.corpus import Corpus
from recipes.job import Job
from recipes.ud_tags import word_tag
from verlan.languages.lexicon import PART, Entry, Lexicon
from verlan.languages.tables import Table

NEEDS = ()

_READERS = {"lefff": lefff.entries, "agid": agid.entries}


class Options(Table):
    reader: Literal["lefff", "agid"]
    dictionaries: list[Corpus]
    """Their files are the reader's arguments, in order."""
    lemmas: Corpus
    """A CoNLL-U treebank."""
    name_tags: list[str]
    """Words with these tags are their own lemmas."""
    skipped_tags: list[str] = []
    """The treebank's lemmas for these tags are not learned."""
    inverted: dict[str, list[str]] = {}
    """By tag, what may be written before a word. The lemma of ``elle`` holds for the rare ``-t-elle``."""


def build(job: Job, options: Options) -> None:
    entries = _READERS[options.reader](*(file for corpus in options.dictionaries for file in corpus.files))
    examples = [entry for entry in _examples(options.lemmas) if entry.tag not in options.skipped_tags]
    examples += [
        entry._replace(word=joint + entry.word)
        for entry in examples
        if entry.word.isalpha()
        for joint in options.inverted.get(entry.tag, ())
    ]
    lexicon = Lexicon.build(entries, examples=examples, name_tags=options.name_tags)
    job.write(PART, lexicon.to_arrays())
    job.report(f"{sum(1 for _ in lexicon):,} words")


def _examples(corpus: Corpus) -> Iterator[Entry]:
    for sentence in corpus.sentences():
        for row in sentence.rows:
            if row.lemma != "_":
                tag = word_tag(row, sentence.rows) if corpus.source.tags_from_features else row.xpos
                yield Entry(row.form, tag, row.lemma)
