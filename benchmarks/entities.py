"""Named entities from raw text, which are right only with their exact characters and their type.

python -m benchmarks.entities DATA_DIR [--split dev] [--model-fr FOLDER] [--model-en FOLDER]

Mentions, hashtags and links count on neither side, since the sources disagree on them. The last sets are
model-labelled: the project's own test posts, and `fr/entities/tweets.dev.labels` if the data folder has it.
`--spacy-fr` and `--spacy-en` score spaCy instead.
"""

import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.arguments import analyser_of, parser_for
from benchmarks.sets import Rows, table, tweets
from recipes.labels import LABELS, SKIP, labelled_posts, located_marks
from verlan.evaluate.scores import LabelCounts, percent
from verlan.formats.files import read_lines
from verlan.formats.iob import read_iob
from verlan.formats.layout import lay_out

SETS = {"fr": {"Sequoia": "sequoia"}, "en": {"WNUT 17": "wnut17", "Tweebank": "tweebank"}}
TYPES = ("PER", "LOC", "ORG", "MISC")
_NO_NAME = re.compile(r"[@#] ?\w+|https?://\S+|URL\d+")

Span = tuple[int, int, str]
Post = tuple[str, list[Span]]


def gold_sets(options: Namespace, lang: str) -> Iterator[tuple[str, list[Post]]]:
    folder = options.data_dir / lang
    for name, stem in SETS[lang].items():
        yield name, list(_of_tokens(folder / f"entities/{stem}.{options.split}.iob2.gz"))
    if (path := folder / "entities/tweets.dev.labels").exists():
        yield "French tweets dev", list(_of_lines(path, list(tweets(options.data_dir, lang))))
    if options.split == "test":
        posts = labelled_posts(sorted(folder.glob("raw/*")), LABELS / lang, "test")
        yield f"Labelled posts, {lang}", [(post.text, post.entities) for post in posts]


def _of_tokens(path: Path) -> Iterator[Post]:
    """The text is the tokens between spaces, with none after an elided word."""
    for (sentence,) in (post.sentences for post in read_iob(path)):
        text, tokens = lay_out((one.text, not re.search(r"\w'$", one.text)) for one in sentence.tokens)
        yield (
            text,
            [
                (tokens[one.tokens[0]].start, tokens[one.tokens[-1]].end, one.label)
                for one in sentence.entities
            ],
        )


def _of_lines(path: Path, posts: list[str]) -> Iterator[Post]:
    """Each line has the index of a post, then ``TYPE:text`` for each of its entities."""
    for number, *marks in (line.split("\t") for line in read_lines(path)):
        if marks != [SKIP]:
            post = posts[int(number)]
            yield post, list(located_marks(post, (mark.partition(":")[::-2] for mark in marks)))


def _counted(text: str, spans: Iterable[Span]) -> set[Span]:
    aside = [match.span() for match in _NO_NAME.finditer(text)]
    return {
        tuple(span) for span in spans if not any(span[0] < end and start < span[1] for start, end in aside)
    }


def rows(options: Namespace, lang: str) -> Rows:
    for name, posts in gold_sets(options, lang):
        counts, claimed = LabelCounts(), 0.0
        found = analyser_of(options, lang).pipe((text for text, _ in posts), layers="entities")
        for (text, spans), document in zip(posts, found, strict=True):
            entities = (one for sentence in document.sentences for one in sentence.entities)
            sure = {(one.start, one.end, one.label): one.confidence or 0.0 for one in entities}
            gold, given = _counted(text, spans), _counted(text, sure)
            for span in gold | given:
                counts.count(span[2] if span in gold else None, span[2] if span in given else None, 1)
            claimed += sum(map(sure.get, given))
        total, by_type = counts.total, (counts.by_label.get(label) for label in TYPES)
        figures = total.precision, total.recall, total.f1, *(one and one.f1 for one in by_type)
        yield name, *figures, percent(claimed, total.predicted) or None


def main() -> None:
    options = parser_for(
        __doc__, "lang", "split", "model-fr", "model-en", "spacy-fr", "spacy-en"
    ).parse_args()
    header = ["Entities", "Precision", "Recall", "F1", *TYPES, "Precision claimed"]
    table(header, (row for lang in options.languages for row in rows(options, lang)))


if __name__ == "__main__":
    main()
