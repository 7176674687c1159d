"""A post for a terminal: changes and tags under the tokens as typed, then each further layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from verlan.document import Document, Entity, Sentence, Token, UdWord
from verlan.runtime.terminal import escaped
from verlan.tree import Tree, split_label

_GAP = 2
_DEEPEST_INDENT = 20
"""Deeper phrases are indented no further, so that output stays linear in the size of the tree."""


@dataclass(frozen=True)
class Pretty:
    """A Rich renderable: ``Console().print(Pretty(document))``. The post's text is never read as markup."""

    document: Document
    id: str | int | None = None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.id is not None:
            yield plain(str(self.id), "bold dim")
        for sentence in self.document.sentences:
            yield from _aligned(sentence, options.max_width)
            if tree := sentence.tree or sentence.normalized_tree:
                yield from _indented(tree)
            yield from _dependencies(sentence.ud_words)
            yield from map(_entity, sentence.entities or ())
            if sentence.fallback:
                yield plain(f"fallback: {sentence.fallback}", "yellow")
            yield Text()


def plain(text: str, style: str = "") -> Text:
    """Text that a terminal shows and does not obey: a control character appears as its escape."""
    return Text(escaped(text), style, overflow="fold")


def _aligned(sentence: Sentence, width: int) -> Iterator[Text]:
    """A column for each run of tokens read together, in as many bands as the width requires."""
    runs: list[list[Token]] = []
    for token in sentence.tokens:
        if token.norm == "" and runs:
            runs[-1].append(token)
        else:
            runs.append([token])
    band: list[list[Text]] = []
    used = 0
    for column in map(_column, runs):
        needed = max(cell.cell_len for cell in column)
        if band and used + needed > width:
            yield from _band(band)
            yield Text()
            band, used = [], 0
        band.append(column)
        used += needed + _GAP
    yield from _band(band)


def _column(run: Sequence[Token]) -> list[Text]:
    typed = " ".join(token.text for token in run)
    standard = run[0].norm if run[0].norm not in (None, typed) else ""
    return [
        plain(typed, "bold yellow" if standard else "bold"),
        plain(standard or "", "green"),
        plain(" ".join(token.tag for token in run if token.tag), "cyan"),
    ]


def _band(columns: Sequence[Sequence[Text]]) -> Iterator[Text]:
    widths = [max(cell.cell_len for cell in column) + _GAP for column in columns]
    for row in zip(*columns, strict=True):
        line = Text(overflow="fold")
        for cell, width in zip(row, widths, strict=True):
            line.append(cell).append(" " * (width - cell.cell_len))
        line.rstrip()
        if line:
            yield line


def _indented(tree: Tree) -> Iterator[Text]:
    """A line for each phrase. One that holds only leaves has them on its own line."""
    of_brackets, of_leaves = tree.parents()
    children: dict[int, list[tuple[int, int | None]]] = {parent: [] for parent in range(-1, len(of_brackets))}
    for index, parent in enumerate(of_brackets):
        children[parent].append((tree.brackets[index].start, index))
    for position, parent in enumerate(of_leaves):
        children[parent].append((position, None))

    def rows_under(parent: int) -> list[int | list[int]]:
        """Phrases by their index, and runs of leaves by their positions."""
        rows: list[int | list[int]] = []
        for phrase, run in groupby(sorted(children[parent]), key=lambda child: child[1]):
            rows.append([position for position, _ in run] if phrase is None else phrase)
        return rows

    pending = [(row, "", "") for row in reversed(rows_under(-1))]
    while pending:
        row, branch, indent = pending.pop()
        line = Text(overflow="fold").append(branch, "dim")
        if isinstance(row, list):
            yield line.append(_leaves(tree, row))
            continue
        name, function = split_label(tree.brackets[row].label)
        line.append(plain(name, "bold magenta")).append(plain(f"-{function}" if function else "", "magenta"))
        rows = rows_under(row)
        if len(rows) == 1 and isinstance(rows[0], list):
            yield line.append(" " * _GAP).append(_leaves(tree, rows[0]))
            continue
        yield line
        indent = indent[: 3 * _DEEPEST_INDENT]
        pending.append((rows[-1], f"{indent}└─ ", f"{indent}   "))
        pending += [(child, f"{indent}├─ ", f"{indent}│  ") for child in reversed(rows[:-1])]


def _dependencies(words: Sequence[UdWord]) -> Iterator[Text]:
    """A line for each word that has dependents: ``dort/VERB  nsubj→chat``, from the root down."""
    dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for number, word in enumerate(words, 1):
        dependents[word.head].append(number)
    pending = [(number, 0) for number in dependents[0]]
    while pending:
        number, depth = pending.pop()
        head = words[number - 1]
        line = Text("  " * min(depth, _DEEPEST_INDENT), overflow="fold")
        line.append(plain(head.text, "bold")).append(plain(f"/{head.upos}", "cyan"))
        for word in (words[one - 1] for one in dependents[number]):
            line.append(" " * _GAP).append(plain(f"{word.deprel}→", "blue")).append(plain(word.text))
        yield line
        pending += [(one, depth + 1) for one in reversed(dependents[number]) if dependents[one]]


def _entity(entity: Entity) -> Text:
    standard = f" ({entity.normalized})" if entity.normalized != entity.text else ""
    return Text.assemble(
        plain(entity.label, "bold red"), " " * _GAP, plain(entity.text), plain(standard, "green")
    )


def _leaves(tree: Tree, positions: Sequence[int]) -> Text:
    return Text(" ").join(
        Text.assemble(plain(tree.leaves[position]), plain(f"/{tree.tags[position]}", "cyan"))
        for position in positions
    )
