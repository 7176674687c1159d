"""Writing a project's annotations as a treebank."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from verlan.annotate import bracket_records, traces
from verlan.annotate.documents import Projector
from verlan.annotate.draft import FUNCTIONS, Draft
from verlan.annotate.project import Project
from verlan.annotate.versions import read_revision
from verlan.errors import InputError
from verlan.formats.files import STANDARD_STREAM, is_compressed
from verlan.formats.jsonl import json_line, to_json
from verlan.formats.output import open_output
from verlan.formats.writers import render
from verlan.treebank.clean import category

FORMATS = ("brackets", "conllu", "jsonl")


@dataclass(frozen=True, kw_only=True)
class ExportSettings:
    format: str = "brackets"
    dev: float = 0
    test: float = 0
    """In percent of the posts."""
    unfinished: bool = False
    """Whether to add the posts that are not final, each as its most advanced version."""
    annotator: str | None = None
    """Whose own versions to write, instead of the final ones."""
    subcorpus: str | None = None
    normalized: bool = False
    """Whether brackets are over the standard words rather than the tokens as typed."""

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise InputError(f"{self.format}: not an export format ({', '.join(FORMATS)})")
        if self.normalized and self.format != "brackets":
            raise InputError(f"--normalized is for brackets; {self.format} has the standard words already")
        if not (self.dev >= 0 and self.test >= 0 and self.dev + self.test <= 100):
            raise InputError("dev and test are percentages, and cannot add up to more than 100")

    def part(self, text: str) -> str:
        """By the text alone: a post never changes part as the project grows, and its copies go with it."""
        digest = hashlib.sha256(" ".join(text.casefold().split()).encode()).digest()
        place = 100 * int.from_bytes(digest[:6]) / 2**48
        return "test" if place < self.test else "dev" if place >= 100 - self.dev else "train"


class Exported(NamedTuple):
    post: int
    name: str
    subcorpus: str
    draft: Draft
    format: str | None
    record: str | None
    untouched: bool
    """Whether the record can be written back as it was read."""


def exported_posts(project: Project, settings: ExportSettings) -> Iterator[Exported]:
    own = "SELECT revision FROM versions WHERE post = posts.id"
    if settings.annotator:
        revision = f"({own} AND owner = :owner AND (:unfinished OR validated = {FUNCTIONS}))"
    elif settings.unfinished:
        revision = f"coalesce(final, ({own} ORDER BY owner > 0, validated DESC, revision DESC), start)"
    else:
        revision = "final"
    rows = project.scan(
        f"""SELECT posts.id, name, subcorpus, text, content, format, record, start, revisions.id
        FROM posts JOIN revisions ON revisions.id = {revision} LEFT JOIN sources ON sources.post = posts.id
        WHERE (:subcorpus IS NULL OR +subcorpus = :subcorpus)""",
        owner=settings.annotator and project.annotator(settings.annotator).id,
        unfinished=settings.unfinished,
        subcorpus=settings.subcorpus,
    )
    for post, name, subcorpus, text, content, format, record, start, current in rows:
        draft = Draft.load(text, content)
        untouched = start == current or bool(
            record and _still_says_all(format, read_revision(project, start).draft, draft)
        )
        yield Exported(post, name, subcorpus, draft, format, record, untouched)


def _still_says_all(format: str, imported: Draft, draft: Draft) -> bool:
    """Whether edits have left alone all that a format holds.

    CoNLL-U has no phrases, so its own dependencies and features outlive any edit to the tree.
    """

    def held(one: Draft) -> Draft:
        if format == "conllu":
            words = (word._replace(label=category(word.label)) for word in one.words)
            return replace(one, phrases=()).with_words(dict(enumerate(words)))
        return one.with_words(dict(enumerate(word._replace(lemma=None) for word in one.words)))

    return format != "jsonl" and held(imported).content == held(draft).content


def export(project: Project, output: Path, settings: ExportSettings) -> tuple[Counter[Path], list[str]]:
    """The number of posts in each file, and a line for each post that lacks something that it came with.

    A split makes ``a-train.mrg`` and its kin of ``a.mrg``.
    """
    if settings.subcorpus is not None and settings.subcorpus not in (known := project.subcorpora):
        cause = f"no subcorpus is called {settings.subcorpus}; there are {', '.join(known) or 'none'}"
        raise InputError.at(project.path, cause)
    shares = {"train": 100 - settings.dev - settings.test, "dev": settings.dev, "test": settings.test}
    paths = {"train": output}
    if settings.dev or settings.test:
        if str(output) == STANDARD_STREAM:
            raise InputError("a split makes several files; name them with -o")
        stem = Path(output.stem if is_compressed(output) else output).stem
        suffixes = output.name.removeprefix(stem)
        paths = {part: output.with_name(f"{stem}-{part}{suffixes}") for part in shares if shares[part]}
    counts, losses = Counter(dict.fromkeys(paths.values(), 0)), []
    with ExitStack() as stack:
        streams = {
            part: stack.enter_context(open_output(path, inputs=[project.path]))
            for part, path in paths.items()
        }
        for post in exported_posts(project, settings):
            part = settings.part(post.draft.text)
            text, lost = _written(post, project.projector, settings)
            streams[part].write(text)
            counts[paths[part]] += 1
            if lost:
                losses.append(f"Post {post.post} was edited, and lacks {', '.join(lost)}.")
        if not counts.total():
            raise InputError.at(project.path, "no post is final yet, or none was selected; see --unfinished")
    return counts, losses


def _written(post: Exported, projector: Projector, settings: ExportSettings) -> tuple[str, list[str]]:
    """The post's text in the file, and what it lacks of the record that it came from."""
    own = post.record if post.format == settings.format else None
    if own and post.untouched and not settings.normalized:
        return own, []
    if settings.format == "conllu":
        return render(projector(post.draft), "conllu", id=post.post), ["its own CoNLL-U columns"] * bool(own)
    trees = projector.trees(post.draft, typed=not settings.normalized)
    traced = traces.of_record(post.format, post.record)
    restored, lost = traced.restore(trees) if traced else (list(trees), [])
    if settings.format == "brackets":
        return "".join(
            bracket_records.written_like(own, tree) if own else f"{tree}\n" for tree in restored
        ), lost
    analysis = to_json(projector(post.draft))
    for sentence, tree in zip(analysis["sentences"], restored, strict=True):
        if str(tree) != sentence["tree"]:
            sentence[traces.KEY] = str(tree)
    extras = json.loads(own) if own else {}
    return json_line({"id": post.name, "subcorpus": post.subcorpus, **extras, **analysis}) + "\n", lost
