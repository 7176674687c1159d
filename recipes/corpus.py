"""A source as a recipe names it: its files of one use, and the ways to read them.

A step reaches data only through the `Corpus` values of its options. So the recipe file lists all that a part
learns from, the part's card credits exactly that, and no step can open a test set.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from recipes import masc
from recipes.sources import IN_PROJECT, PROJECT, table
from verlan.document import Document
from verlan.errors import InputError
from verlan.formats import multilexnorm
from verlan.formats.conllu import ConlluSentence, read_conllu
from verlan.formats.files import read_lines
from verlan.formats.iob import read_iob
from verlan.formats.posts import read_posts
from verlan.training import read_training_trees
from verlan.tree import Tree

_MASC_SPLITS = {"train": "train", "tune": "dev", "score": "test"}


class Folders(NamedTuple):
    """Where the files of sources are."""

    data: Path
    project: Path = PROJECT
    cleaned: Path | None = None
    """The raw text as the step `raw_text` left it, laid out like `data`."""


class Corpus:
    """``"ewt"`` is the files of that source that may be learned from; ``"ewt:tune"`` is its dev set."""

    def __init__(self, name: str, folders: Folders) -> None:
        self.name, self.folders = name, folders
        self.key, _, use = name.partition(":")
        if self.key not in table().sources:
            raise ValueError(f"sources.toml has no source {self.key!r}")
        self.source = table().sources[self.key]
        self.use = use or ("unlabelled" if self.source.unlabelled else "train")
        if (use or self.source.files) and self.use not in self.source.files:
            raise ValueError(f"the source {self.key} has no files to {self.use} on")
        self._check_use()

    def _check_use(self) -> None:
        if self.use == "score":
            raise ValueError(f"{self.name} is only ever scored")
        if not all(licence.commercial for licence in self.source.terms):
            raise ValueError(f"{self.key} forbids commercial use, so no model may learn from it")

    def __repr__(self) -> str:
        return self.name

    @property
    def is_cleaned(self) -> bool:
        """Whether its files are those that the step `raw_text` writes."""
        return self.use == "unlabelled" and self.folders.cleaned is not None

    @property
    def files(self) -> list[Path]:
        """In the order of the table."""
        if missing := self.missing():
            raise InputError(missing[0])
        return [path for folder, pattern in self._patterns() for path in sorted(folder.glob(pattern))]

    def missing(self) -> list[str]:
        """A line for each file that is not there, which says where to get it."""
        remedy = f"get {self.source.name} ({self.source.version}) from {self.source.address}"
        if self.is_cleaned:
            remedy = f"list {self.key} under [raw_text] in the recipe, and run that step"
        return [
            f"{folder / pattern}: missing; {remedy}"
            for folder, pattern in self._patterns()
            if not any(folder.glob(pattern))
        ]

    def _patterns(self) -> Iterator[tuple[Path, str]]:
        root = self.folders.cleaned if self.is_cleaned else self.folders.data
        for pattern in self.source.files.get(self.use, ()):
            folder = self.folders.project if pattern.startswith(IN_PROJECT) else root
            yield folder, pattern.removeprefix(IN_PROJECT)

    def lines(self) -> Iterator[str]:
        return (line for path in self.files for line in read_lines(path))

    def sentences(self) -> Iterator[ConlluSentence]:
        """Those of a CoNLL-U source."""
        return (sentence for path in self.files for sentence in read_conllu(path))

    def posts(self) -> Iterator[Document]:
        """Those of a ``.posts`` treebank, or of an IOB2 source with their entities."""
        read = read_iob if self.source.format == "iob2" else read_posts
        return (post for path in self.files for post in read(path))

    def trees(self, genres: Collection[str] = ()) -> list[Tree]:
        """The trees of a treebank, over standard words and without traces. Only MASC has `genres`."""
        if self.source.format == "masc":
            return masc.read_split(*self.files, _MASC_SPLITS[self.use], genres)
        return read_training_trees(self.files)

    def texts(self) -> Iterator[str]:
        """Each post or sentence as typed, or else as its tokens between spaces."""
        match self.source.format:
            case "conllu":
                return (sentence.text for sentence in self.sentences())
            case "posts" | "iob2":
                return (post.text for post in self.posts())
            case "brackets" | "masc":
                return (" ".join(tree.leaves) for tree in self.trees())
            case "multilexnorm":
                posts = (post for path in self.files for post in multilexnorm.read(path))
                return (" ".join(pair.typed for pair in post) for post in posts)
            case "pairs":
                return (text for line in self.lines() for text in line.split("\t"))
        return self.lines()


class OriginalText(Corpus):
    """Raw text as it is in the data folder. Only the step `raw_text` reads it."""

    def __init__(self, name: str, folders: Folders) -> None:
        super().__init__(name, folders._replace(cleaned=None))


class HeldOut(Corpus):
    """A dev or test set, which is read only to keep its text out of training, and is not credited."""

    def _check_use(self) -> None:
        if self.use not in ("tune", "score"):
            raise ValueError(f"write {self.key}:tune or {self.key}:score for a set to hold out")
