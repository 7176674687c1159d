"""Check ``.posts`` treebanks: ``python -m recipes.check_treebank FILE_OR_FOLDER... --lang CODE``.

Prints every problem with its file and line, then counts. Exits 1 if there is a problem.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from verlan.annotate.scheme import Scheme
from verlan.document import Document
from verlan.errors import InputError
from verlan.formats.posts import Lines, parse_post, post_blocks
from verlan.languages import Language, load_language


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def check(paths: Iterable[Path], language: Language) -> Report:
    """Every problem in some files. A post is a duplicate if any of them has it earlier."""
    scheme = Scheme.of(language)
    report = Report()
    first_seen: dict[str, str] = {}
    for path in paths:
        try:
            blocks = list(post_blocks(path))
        except InputError as error:
            report.problems.append(str(error))
            continue
        if not blocks:
            report.problems.append(f"{path}: the file has no posts")
        for lines in blocks:
            try:
                post = parse_post(lines, str(path))
            except InputError as error:
                report.problems.append(str(error))
                continue
            place = f"{path}:{lines[0][0]}"
            first = first_seen.setdefault(" ".join(post.text.casefold().split()), place)
            if first != place:
                report.problems.append(f"{place}: the same post is at {first}")
            report.problems.extend(
                f"{path}:{line}: {cause}" for line, cause in _problems(post, lines, scheme)
            )
            _count(post, report.counts)
    return report


def _problems(post: Document, lines: Lines, scheme: Scheme) -> Iterator[tuple[int, str]]:
    for typed, standard in _corrections(post):
        if typed == standard:
            yield lines[0][0], f"the braces round {typed!r} change nothing"
    for (line, _), sentence in zip(lines[1:], post.sentences, strict=True):
        assert sentence.normalized_tree is not None
        for cause in dict.fromkeys(scheme.tree_problems(sentence.normalized_tree)):
            yield line, cause


def _corrections(post: Document) -> Iterator[tuple[str, str]]:
    """The typed and standard sides of every link that is not one token left as it is."""
    for sentence in post.sentences:
        for tokens, words in sentence.alignment:
            first, last = sentence.tokens[tokens[0]], sentence.tokens[tokens[-1]]
            if len(tokens) > 1 or len(words) > 1 or first.norm != first.text:
                yield post.text[first.start : last.end], first.norm or ""


def _count(post: Document, counts: Counter[str]) -> None:
    counts["posts"] += 1
    counts["trees"] += len(post.sentences)
    counts["tokens"] += sum(len(sentence.tokens) for sentence in post.sentences)
    counts["words"] += sum(len(sentence.words) for sentence in post.sentences)
    counts["corrections"] += sum(1 for _ in _corrections(post))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", metavar="FILE_OR_FOLDER")
    parser.add_argument("--lang", required=True)
    options = parser.parse_args()
    files = [
        file
        for path in options.paths
        for file in (sorted(path.rglob("*.posts")) if path.is_dir() else [path])
    ]
    try:
        report = check(files, load_language(options.lang))
    except (InputError, OSError) as error:
        parser.error(str(error))
    for problem in report.problems:
        print(problem)
    counts = [*report.counts.items(), ("problems", len(report.problems))]
    print(", ".join(f"{count:,} {name}" for name, count in counts))
    sys.exit(1 if report.problems else 0)


if __name__ == "__main__":
    main()
