"""Raw text made fit to learn from: personal details are masked, and the posts of dev and test sets dropped.

The later steps read these copies, and never the data folder's.
"""

import gzip
import re
from collections.abc import Iterable, Iterator

from recipes.corpus import HeldOut, OriginalText
from recipes.job import Job
from recipes.labels import key_of, keys_in
from verlan.formats.files import read_lines
from verlan.languages.tables import Table

NEEDS = ()

_STAND_INS = {"email": "user@example.org", "handle": "@user", "number": "0100000000"}
_PERSONAL = re.compile(
    r"""
    (?P<masked> user@example\.org )
    | (?P<email> (?<![\w.+-]) [\w.+-]+ @ (?!user\b|example\.org) [\w-]+ (?:\.[\w-]+)+ )
    | (?P<handle> @ (?!example\.org) \w+ )
    # 10 to 14 digits, as telephone and account numbers have, unless they are part of something longer
    | (?P<number> (?<![\w/]) \+? (?: \d{10,14} | (?<!\d[ .-]) \d (?:[ .-]?\d){9,13} (?![ .-]\d) ) (?![\w/]) )
    """,
    re.VERBOSE,
)
_MAY_BE_PERSONAL = re.compile(r"@|\d[ .-]?\d[ .-]?\d")
# Each corpus has its own way to hide links and handles, and treebanks cut "don't" into "do n't".
_NOT_WORDS = re.compile(r"https?:\S*|(?:\brt )?@ ?\w+| (?=n['’]t\b)")
_WORD = re.compile(r"[^\W_]+")


class Options(Table):
    corpora: list[OriginalText]
    held_out: list[HeldOut]
    shared_words: int = 9
    """A post is dropped if it shares this many words in a row with a held-out text."""
    shortest_copy: int = 5
    """So is a whole copy of a shorter text, down to this many words. Anyone may write "thank you so much"."""


def masked(post: str) -> str:
    """With stand-ins for e-mail addresses, handles and long numbers.

    Masking a masked post changes nothing. Labels depend on that, since they find their post by its hash.
    """
    while _MAY_BE_PERSONAL.search(post):
        before, post = post, _PERSONAL.sub(_stand_in, post)
        if post == before:
            break
    return post


def _stand_in(match: re.Match[str]) -> str:
    if match["masked"] or (match["number"] and _STAND_INS["number"] in match[0]):
        return match[0]
    return _STAND_INS[match.lastgroup]


class Overlap:
    """Tells whether a post repeats any of some texts, whatever its capitals, punctuation and links."""

    def __init__(self, texts: Iterable[str], options: Options) -> None:
        self._options = options
        self._runs = {run for text in texts for run in self._runs_of(masked(text))}

    def __contains__(self, post: str) -> bool:
        return not self._runs.isdisjoint(self._runs_of(post))

    def _runs_of(self, text: str) -> Iterable[tuple[str, ...]]:
        words = _WORD.findall(_NOT_WORDS.sub("", text.lower()))
        if len(words) >= self._options.shared_words:
            return zip(*(words[start:] for start in range(self._options.shared_words)), strict=False)
        return [tuple(words)] if len(words) >= self._options.shortest_copy else []


def build(job: Job, options: Options) -> None:
    labels = [corpus for corpus in options.held_out if corpus.source.format == "labels"]
    keys = {key for corpus in labels for key in keys_in(corpus.files[0].parent, "test")}
    overlap = Overlap(_held_out_texts(options, labels, keys), options)
    for corpus in options.corpora:
        for path in corpus.files:
            posts = list(map(masked, read_lines(path)))
            kept = [post for post in posts if key_of(post) not in keys and post not in overlap]
            copy = job.folder / path.relative_to(corpus.folders.data)
            copy.parent.mkdir(parents=True, exist_ok=True)
            # With no date in the file, the same text has the same digest, and later steps are not redone.
            copy.write_bytes(gzip.compress("".join(f"{post}\n" for post in kept).encode(), 1, mtime=0))
            job.report(f"{corpus.key} keeps {len(kept):,} of {len(posts):,} lines")


def _held_out_texts(options: Options, labels: list[HeldOut], keys: set[str]) -> Iterator[str]:
    """Labels hold no text, so their posts are found in the raw text: a retweet of one must go too."""
    for corpus in options.held_out:
        if corpus not in labels:
            yield from corpus.texts()
    for corpus in options.corpora if keys else ():
        yield from (post for post in map(masked, corpus.lines()) if key_of(post) in keys)
