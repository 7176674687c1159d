"""spaCy and NLTK doing our jobs. Each is imported only by the process that is timed."""

from collections.abc import Iterable
from pathlib import Path

from benchmarks.timing import PYTHON, seconds

_UNUSED = ["ner", "lemmatizer"]

SPACY_PARSE = (
    *PYTHON,
    f"""
import spacy, sys
nlp = spacy.load(sys.argv[1], exclude={_UNUSED})
for doc in nlp.pipe(line.rstrip() for line in open(sys.argv[2], encoding="utf-8")):
    print(*(f"{{token}}/{{token.tag_}}/{{token.head.i}}" for token in doc))
""",
)
"""Takes a model and a file of posts."""

NLTK_CONVERT = (
    *PYTHON,
    """
import nltk, sys
for line in open(sys.argv[1], encoding="utf-8"):
    print(*map(nltk.tag.tuple2str, nltk.Tree.fromstring(line).pos()))
""",
)
"""Takes a file of trees, and writes their tagged words."""

NLTK_SEARCH = (
    *PYTHON,
    """
import nltk.tgrep, sys
accepts = nltk.tgrep.tgrep_compile(sys.argv[1])
trees = map(nltk.ParentedTree.fromstring, open(sys.argv[2], encoding="utf-8"))
print(sum(1 for tree in trees for _ in tree.subtrees(accepts)))
""",
)
"""Takes a pattern and a file of trees, and counts the matches."""


def spacy_seconds(model: Path, texts: Iterable[str], *, whole: bool = False) -> float:
    """The time of a spaCy pipeline, after a warm-up: of its tagger and parser, unless it runs `whole`."""
    import spacy

    nlp = spacy.load(model, exclude=[] if whole else _UNUSED)
    nlp("Warm up.")
    return seconds(lambda: sum(1 for _ in nlp.pipe(texts)))
