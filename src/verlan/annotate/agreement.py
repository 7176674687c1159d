"""Agreement between annotators: Table 5 of Seddah et al. (2012).

Each version is turned into facts about the characters of its post, and a figure is the F-measure of the facts
that both state. Neither version is the gold one, so no figure depends on which comes first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from verlan.annotate.draft import FUNCTIONS, Draft
from verlan.annotate.project import Project
from verlan.annotate.reports import ALL, Table
from verlan.evaluate.conventions import Conventions
from verlan.evaluate.scores import LabelCounts, percent
from verlan.tree import Tree, join_label
from verlan.treebank.clean import category

MEASURES = ("Tokens", "Standard forms", "Tags", "Brackets", "With functions", "Functions")

Fact = tuple[str, *tuple[object, ...]]
"""A label, then where it is."""
Counts = defaultdict[str, LabelCounts]
"""By measure."""


def agreement(project: Project) -> list[Table]:
    """Between the two versions of each post that both annotators have finished, as they left them."""
    conventions = Conventions.of(project.language)
    parts: dict[str, Counts] = defaultdict(lambda: Counts(LabelCounts))
    posts, same = Counter[str](), Counter[str]()
    for subcorpus, first, second in _pairs(project):
        posts[subcorpus] += 1
        same[subcorpus] += first.content == second.content
        for measure, counts in zip(MEASURES, _compare(project, conventions, first, second), strict=True):
            parts[subcorpus][measure] += counts
    if not parts:
        return []
    whole = Counts(
        LabelCounts, {name: sum((own[name] for own in parts.values()), LabelCounts()) for name in MEASURES}
    )

    def row(name: str, counts: Counts, total: int, identical: int) -> list[Any]:
        return [name, total, *(counts[measure].total.f1 for measure in MEASURES), percent(identical, total)]

    rows = [row(name, parts[name], posts[name], same[name]) for name in sorted(parts)]
    rows.append(row(ALL, whole, posts.total(), same.total()))
    note = "F-measures in percent, over the tokens as typed; brackets are scored by Parseval."
    return [
        Table("Agreement", ["Subcorpus", "Posts", *MEASURES, "Identical"], rows, note),
        _by_label("Phrase", whole["Brackets"]),
        _by_label(
            "Function",
            whole["Functions"],
            "Of the phrases and clitics on whose category and span both agree.",
        ),
        _by_label("Tag", whole["Tags"]),
    ]


def _pairs(project: Project) -> Iterator[tuple[str, Draft, Draft]]:
    finished = f"owner > 0 AND validated = {FUNCTIONS}"
    query = f"""SELECT posts.id, subcorpus, text FROM posts
        WHERE (SELECT count(*) FROM versions WHERE post = posts.id AND {finished}) = 2"""
    both = f"""SELECT (SELECT content FROM revisions WHERE id = revision) FROM versions
        WHERE post = ? AND {finished} ORDER BY owner"""
    for post, subcorpus, text in project.scan(query):
        drafts = [Draft.load(text, content) for (content,) in project.rows(both, post)]
        if len(drafts) == 2:
            yield subcorpus, drafts[0], drafts[1]


def _compare(project: Project, conventions: Conventions, *drafts: Draft) -> list[LabelCounts]:
    """The counts of one post, for each of `MEASURES`."""
    typed = [list(project.projector.trees(draft, typed=True)) for draft in drafts]
    tags = [list(_tags(trees)) for trees in typed]
    # As in Parseval, punctuation takes no room in a span: here, whatever either annotator tags as such.
    counted = [not character.isspace() for character in drafts[0].text]
    for tag, start, end in tags[0] + tags[1]:
        if category(tag) in conventions.ignored_tags:
            counted[start:end] = [False] * (end - start)
    ruler = list(accumulate(counted, initial=0))
    phrases = [list(_phrases(trees, ruler, conventions)) for trees in typed]
    # Functions are read over the standard words, where each clitic of a contraction has its own.
    standard = [list(project.projector.trees(draft, typed=False)) for draft in drafts]
    nodes = [[*_phrases(trees, ruler, conventions), *_tags(trees)] for trees in standard]
    return [
        _counts([[("", *token[:2]) for run in draft.runs for token in run.tokens] for draft in drafts]),
        _counts([[("", run.start, run.end, run.norm) for run in draft.runs] for draft in drafts]),
        _counts([[(category(tag), *span) for tag, *span in own] for own in tags]),
        _counts([[(category(label), *span) for label, *span in own] for own in phrases]),
        _counts(phrases),
        _counts(_functions(nodes, conventions)),
    ]


def _tags(trees: Sequence[Tree]) -> Iterator[tuple[str, int, int]]:
    for tree in trees:
        yield from ((tag, *span) for tag, span in zip(tree.tags, tree.offsets or (), strict=True))


def _phrases(
    trees: Sequence[Tree], ruler: Sequence[int], conventions: Conventions
) -> Iterator[tuple[str, int, int]]:
    """The brackets that count, with their labels as they are scored, placed on the ruler."""
    for tree in trees:
        assert tree.offsets
        for label, first, last in tree.brackets:
            start, end = ruler[tree.offsets[first][0]], ruler[tree.offsets[last - 1][1]]
            if start < end and (name := conventions.label(label)):
                yield join_label(name, conventions.function(label)), start, end


def _functions(sides: Sequence[Sequence[tuple[str, int, int]]], conventions: Conventions) -> list[list[Fact]]:
    """Each side's function labels, on the nodes that both sides have."""
    one, other = ({(category(label), start, end) for label, start, end in nodes} for nodes in sides)
    shared = one & other
    return [
        [
            (function, category(label), start, end)
            for label, start, end in nodes
            if (category(label), start, end) in shared and (function := conventions.function(label))
        ]
        for nodes in sides
    ]


def _counts(sides: Sequence[Sequence[Fact]]) -> LabelCounts:
    one, other = map(Counter, sides)
    return LabelCounts(
        *(Counter(fact[0] for fact in facts.elements()) for facts in (one, other, one & other))
    )


def _by_label(kind: str, counts: LabelCounts, note: str = "") -> Table:
    rows: list[list[Any]] = [[label, *matches, matches.f1] for label, matches in counts.by_label.items()]
    rows.sort(key=lambda row: (-row[1] - row[2], row[0]))
    return Table(f"Agreement by {kind.lower()}", [kind, "A", "B", "Both", "F"], rows, note)
