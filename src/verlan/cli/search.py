"""``verlan search``."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from verlan.cli.options import UTF_8, Encoding
from verlan.errors import InputError


def search(
    pattern: Annotated[
        str, typer.Argument(help="In Tregex notation. NP is that exact label; @NP is NP with any function.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Treebanks, outputs of parse, or folders. With none, standard input."
        ),
    ] = None,
    count: Annotated[bool, typer.Option("--count", "-c", help="Print only the number of matches.")] = False,
    words: Annotated[bool, typer.Option("--words", "-w", help="Print words, not brackets.")] = False,
    node: Annotated[
        list[str] | None, typer.Option("--node", "-n", help="Print this named node; repeat for more columns.")
    ] = None,
    tally: Annotated[
        bool, typer.Option("--tally", help="Print each distinct result after its count, most frequent first.")
    ] = False,
    where: Annotated[bool, typer.Option("--where", help="Start each line with file:tree number.")] = False,
    lang: Annotated[str | None, typer.Option(help="Whose head rules to use. Default: by the labels.")] = None,
    encoding: Encoding = UTF_8,
) -> None:
    """Find the phrases that match a tree pattern, such as '@NP < (PP <# (P < de))'."""
    from dataclasses import replace

    from verlan.corpus.trees import tree_files, trees_in
    from verlan.formats.files import STANDARD_STREAM, source_name
    from verlan.formats.output import refuse_overwriting
    from verlan.languages import load_language
    from verlan.treebank.search import Pattern

    compiled = Pattern(pattern)
    for name in node or []:
        if name not in compiled.names:
            raise InputError(f"the pattern names no node {name}; write it as in NP={name}")
    language = load_language(lang).name if lang else None
    total = 0
    results: Counter[str] = Counter()
    files = tree_files(files or [Path(STANDARD_STREAM)])
    refuse_overwriting(files, STANDARD_STREAM)
    for file in files:
        for number, tree in enumerate(trees_in(file, encoding=encoding), 1):
            for match in compiled.matches(replace(tree, language=language) if language else tree):
                total += 1
                if count:
                    continue
                shown = [match.named.get(name) for name in node] if node else [match.phrase]
                cells = [f"{source_name(file)}:{number}"] if where else []
                cells += [" ".join((one.text if words else str(one)).split()) if one else "" for one in shown]
                if tally:
                    results["\t".join(cells)] += 1
                else:
                    print("\t".join(cells))
    if count:
        print(total)
    for result, times in results.most_common():
        print(f"{times}\t{result}")
