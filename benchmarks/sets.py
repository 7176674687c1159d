"""The treebanks and posts that are measured, and how the benchmarks print their tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.tree import Tree
from verlan.treebank.clean import clean

TREEBANKS = {
    "fr": {"Sequoia": "fr/sequoia/{split}.mrg", "FSMB": "fr/fsmb/{split}/*.mrg"},
    "en": {"MASC web": "en/masc/web.{split}.mrg", "MASC tweets": "en/masc/tweets.{split}.mrg"},
}
TRAINING = {"fr": "fr/sequoia/train.mrg", "en": "en/masc/train.mrg.gz"}
UNIVERSAL = {"fr": "fr/ud/fr_sequoia-ud-{split}.conllu.gz", "en": "en/ewt/en_ewt-ud-{split}.conllu.gz"}
MASC_GENRES = {
    "MASC web": ("blog", "email-enron", "email-spam", "email-w3c", "ficlets", "jokes"),
    "MASC tweets": ("twitter",),
}
"""The folders of MASC that make up each set."""

SENTENCE = {"fr": "jsp pk sa marche pa ce matin", "en": "idk why its not workin today"}
HELD_OUT = 3000
"""The last tweets of each language, which no engine learns from."""
_POSTS = {
    "fr": ("tweets", "chat", "edited-tatoeba", "edited-parliament"),
    "en": ("social", "irc", "sms", "reddit"),
}
"""French has 39,000 short posts, so a larger sample goes on with sentences."""

Rows = Iterator[Sequence[object]]


def raw(data_dir: Path, lang: str, *names: str) -> Iterator[str]:
    """The lines of some raw corpora."""
    for name in names:
        yield from read_lines(data_dir / lang / f"raw/{name}.txt.gz")


def tweets(data_dir: Path, lang: str) -> Iterator[str]:
    return raw(data_dir, lang, _POSTS[lang][0])


def posts(data_dir: Path, lang: str, count: int) -> list[str]:
    """The last tweets, and for want of those the lines of other corpora. None is taken twice."""
    backwards = (line for name in _POSTS[lang] for line in reversed(list(raw(data_dir, lang, name))))
    if len(found := list(islice(backwards, count))) < count:
        raise SystemExit(f"there are only {len(found):,} posts in {lang}")
    return found[::-1]


def write_lines(path: Path, lines: Iterable[object]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def trees(data_dir: Path, pattern: str, split: str = "test") -> list[Tree]:
    """The trees of the files that a pattern names, without traces."""
    paths = sorted(data_dir.glob(pattern.format(split=split)))
    return [cleaned for path in paths for tree in read_trees(path) if (cleaned := clean(tree))]


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a Markdown table as its rows come, floats with two decimals."""
    print(f"\n### {title}\n" if title else "")
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    return (
        "–"
        if value is None
        else format(value, ".2f" if isinstance(value, float) else "," if isinstance(value, int) else "")
    )
